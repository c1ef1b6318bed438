// The state, the run that follows from it, and every way to change them.
/** @import { Point, State } from "./types.d.ts" */
import { DEFAULTS, MOST } from "./address.js";
import { pointsOf } from "./data.js";
import { measure } from "./geometry.js";
import { simulate } from "./simulate.js";
import { clamp } from "./vectors.js";

/** Fires "change" after every change. */
export class Store extends EventTarget {
  /** @type {{state: State, edition: number}[]} */
  past = [];
  /** Changes that share a gesture, such as one drag, are undone together. @type {unknown} */
  gesture = null;
  selected = -1;
  /** The label that new points get. */
  label = 1;
  /** Why the last request was refused, if it was. */
  refusal = "";
  /** Counts the times that the points were replaced, and not merely edited. */
  edition = 0;

  /** @param {State} state */
  constructor(state) {
    super();
    this.state = state;
    this.points = pointsOf(state);
    this.geometry = measure(this.points);
    this.frames = simulate(this.points, state);
  }

  get last() {
    return this.frames.length - 1;
  }

  get step() {
    return Math.min(this.state.step, this.last);
  }

  /** The step of the next update, or of the run's end if there is none. */
  get nextUpdate() {
    const found = this.frames.findIndex((frame, step) => step > this.step && frame.change);
    return found < 0 ? this.last : found;
  }

  /** Whether the run was cut short of a line that exists, and may go on. */
  get canContinue() {
    const { order, limit } = this.state;
    const unfinished = this.step === this.last && this.frames[this.last].mistakes > 0;
    return unfinished && this.geometry.separable && order !== "hand" && limit < MOST.steps;
  }

  /** A few points at whole numbers are there to be followed by hand, so edits keep them whole. */
  get onGrid() {
    return this.points.length > 1 && this.points.flat().every(Number.isInteger);
  }

  /** Change what leaves the run as it is. @param {Partial<Store>} changes */
  set(changes) {
    Object.assign(this, { refusal: "" }, changes);
    this.dispatchEvent(new Event("change"));
  }

  /** @param {State} state */
  #run(state, fewestSteps = 0) {
    const points = pointsOf(state);

    const frames = simulate(points, state, fewestSteps);
    const selected = this.selected < points.length ? this.selected : -1;
    return { state, points, frames, selected, geometry: measure(points) };
  }

  /** Show an address. Its step is reached even if the run separates sooner. @param {State} state */
  open(state) {
    Object.assign(this, this.#run(state, state.step < Infinity ? state.step : 0));
    Object.assign(this, { past: [], selected: -1, edition: this.edition + 1 });
    this.goTo(state.step);
  }

  /** @param {number} wanted */
  goTo(wanted) {
    const step = wanted > 0 && wanted >= this.last ? Infinity : Math.max(0, wanted);
    this.set({ state: { ...this.state, step }, gesture: null });
  }

  /** @param {Partial<State>} changes @param {unknown} gesture */
  change(changes, gesture = null, edition = this.edition) {
    if (!gesture || gesture !== this.gesture) {
      this.past = [...this.past.slice(-199), { state: this.state, edition: this.edition }];
    }
    this.set({ ...this.#run({ ...this.state, ...changes }), gesture, edition });
  }

  /** Begin again with other points. @param {Partial<State>} changes */
  replace(changes) {
    this.selected = -1;
    const afresh = { points: null, picks: [], step: 0, limit: DEFAULTS.limit };
    this.change({ ...afresh, ...changes }, null, this.edition + 1);
  }

  undo() {
    const earlier = this.past.pop();
    if (!earlier) return;
    const { state, edition } = earlier;
    if (pointsOf(state).length !== this.points.length) this.selected = -1;
    this.set({ ...this.#run({ ...state, show: this.state.show }), gesture: null, edition });
  }

  /** @param {number[]} position */
  add(position) {
    if (this.points.length >= MOST.points) {
      return this.set({ refusal: `The plane holds at most ${MOST.points} points.` });
    }
    this.selected = this.points.length;
    this.change({ points: [...this.points, [...position, this.label]] });
  }

  /** @param {Point} point @param {unknown} gesture */
  #edit(point, gesture = null) {
    if (`${point}` === `${this.points[this.selected]}`) return;
    this.change({ points: this.points.with(this.selected, point) }, gesture);
  }

  /** @param {number[]} position @param {unknown} gesture */
  move(position, gesture) {
    const point = this.points[this.selected];
    if (point) this.#edit([...position, point[2]], gesture);
  }

  relabel() {
    const point = this.points[this.selected];
    if (point) this.#edit(point.with(2, 1 - point[2]));
  }

  remove() {
    const gone = this.selected;
    if (gone < 0) return;
    this.selected = -1;
    this.change({
      points: this.points.toSpliced(gone, 1),
      picks: this.state.picks.filter((row) => row !== gone).map((row) => row - +(row > gone)),
    });
  }

  /** @param {number[]} weights @param {unknown} gesture */
  startFrom(weights, gesture = null) {
    const start = weights.map((weight) => clamp(weight, -MOST.weight, MOST.weight));
    this.change({ start, step: 0 }, gesture);
  }

  /** Make the selected point the next step, in place of any that followed. True if it did. */
  pick() {
    if (this.selected < 0 || this.state.order !== "hand") return false;
    const picks = [...this.state.picks.slice(0, this.step), this.selected];
    if (picks.length <= MOST.picks) this.change({ picks, step: Infinity });
    else this.set({ refusal: `A run by hand has at most ${MOST.picks} steps.` });
    return !this.refusal;
  }

  /** Give a slow run twice as many steps. */
  extend() {
    const limit = Math.min(2 * this.state.limit, MOST.steps);
    this.set(this.#run({ ...this.state, limit, step: this.step }));
  }
}
