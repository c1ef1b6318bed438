// The training loop around the rule.
/** @import { Frame, Point, State } from "./types.d.ts" */
import { randomNumbers } from "./data.js";
import { rule } from "./rule.js";
import { add, scale } from "./vectors.js";

/** Inputs are hundredths, so anything this small is rounding: a tie on paper stays a tie.
 * @param {number} value */
const exact = (value) => (Math.abs(value) < 1e-10 ? 0 : value);

/** @type {(w: number[], point: Point) => number} */
export const score = (w, point) => exact(w[0] * point[0] + w[1] * point[1] + w[2]);

/** Zero unless the point is a mistake. @type {(w: number[], point: Point) => number} */
export const coefficient = (w, point) => rule(score(w, point), point[2]);

/** @type {(state: State, n: number) => number} */
export const batchSize = (
  { order, k },
  n,
) => (order === "hand" ? 1 : k === "n" ? n : Math.min(k, n));

/** @param {State} state @param {number} n */
function* batches(state, n) {
  if (state.order === "hand") return yield* state.picks.map((row) => [row]);
  const k = batchSize(state, n);
  const random = randomNumbers(state.seed);
  const deck = [...Array(n).keys()];
  for (let step = 0; step < state.limit; step++) {
    if (k === n) yield deck;
    else if (state.order === "listed") yield deck.slice(0, k).map((i) => (step * k + i) % n);
    else {
      for (let i = 0; i < k; i++) {
        const j = i + Math.floor(random() * (n - i));
        [deck[i], deck[j]] = [deck[j], deck[i]];
      }
      yield deck.slice(0, k);
    }
  }
}

/** Step until no point is a mistake and `fewestSteps` are done, or the batches run out.
 * @param {Point[]} points @param {State} state @returns {Frame[]} */
export function simulate(points, state, fewestSteps = 0) {
  let w = state.start;
  const countMistakes = () => points.filter((point) => coefficient(w, point)).length;
  let mistakes = countMistakes();
  let updates = 0;
  /** @type {Frame[]} */
  const frames = [{ rows: [], wrong: 0, change: null, w, updates, mistakes }];
  if (!points.length) return frames;

  for (const rows of batches(state, points.length)) {
    if (!mistakes && frames.length > fewestSteps && state.order !== "hand") break;
    let sum = [0, 0, 0];
    let wrong = 0;
    for (const row of rows) {
      const times = coefficient(w, points[row]);
      if (!times) continue;
      sum = add(sum, [points[row][0], points[row][1], 1], times);
      wrong++;
    }
    const change = sum.some(exact) ? scale(sum.map(exact), state.alpha / rows.length) : null;
    if (change) {
      w = add(w, change).map(exact);
      if (!(Math.hypot(...w) < 1e12)) break; // an edited rule may diverge
      mistakes = countMistakes();
      updates++;
    }
    frames.push({ rows, wrong, change, w, updates, mistakes });
  }
  return frames;
}
