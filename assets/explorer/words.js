// What the explorer says, as plain text.
/** @import { Point, Scene } from "./types.d.ts" */
import { batchSize, coefficient, score } from "./simulate.js";
import { scale } from "./vectors.js";

export const SHAPES = ["circle", "triangle"];

/** @type {(n: number, noun: string) => string} */
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

/** The fewest decimals that are exact, or else enough to show the smallest of the vectors.
 * @param {number[][]} vectors */
function decimalsFor(...vectors) {
  const sizes = vectors.map((vector) => Math.max(...vector.map(Math.abs)) || 1);
  const enough = Math.min(8, Math.max(3, 2 - Math.floor(Math.log10(Math.min(...sizes)))));
  for (let decimals = 0; decimals < enough; decimals++) {
    const exact = (/** @type {number} */ v) => Math.abs(+v.toFixed(decimals) - v) < 1e-11;
    if (vectors.flat().every(exact)) return decimals;
  }
  return enough;
}

/** @param {number} value */
export const number = (value, decimals = decimalsFor([value])) =>
  (+value.toFixed(decimals) + 0).toFixed(decimals).replace("-", "−");

/** @param {number[]} values */
const vector = (values) => `(${values.map((value) => number(value)).join(",\u00a0")})`;

/** @type {(points: Point[], row: number) => string} */
export const describePoint = (points, row) =>
  `Point ${row + 1} of ${points.length}: a ${SHAPES[points[row][2]]} at ${
    vector(points[row].slice(0, 2))
  }.`;

/** @param {Scene} scene */
function opening({ state, points }) {
  if (!points.length) return { lead: "The plane is empty.", detail: "Click it to add points." };
  const weights = state.start.some(Boolean)
    ? `Three weights, w = ${vector(state.start)}, set the line.`
    : "The weights w start at zero: there is no line yet.";
  if (state.order === "hand") {
    return {
      lead: "Click a point to train on it. How many updates can you force?",
      detail: weights,
    };
  }
  return {
    lead: "The goal: every triangle on the line's orange side, every circle on its blue side.",
    detail: "Press Play. The perceptron looks at point after point, and each mistake moves the " +
      `line.\n${weights} You can drag the points and the square grips.`,
  };
}

/** @param {Scene} scene */
function onePoint({ points, frames, step }) {
  const before = frames[step - 1].w;
  const point = points[frames[step].rows[0]];
  const [x, y, label] = point;
  const [scored, times] = [score(before, point), coefficient(before, point)];
  const side = !scored
    ? "on neither side"
    : `on the ${scored > 0 === !!label ? "correct" : "wrong"} side`;
  const action = times > 0 ? "Add it to" : "Subtract it from";
  const outcome = times ? `: a mistake. ${action} the weights w.` : ", so nothing changes.";
  return {
    lead: `The ringed ${SHAPES[label]} was ${side}${outcome}`,
    detail: `Its position and a constant 1 make x = ${vector([x, y, 1])}. Its score w·x was ${
      number(scored)
    }; a ${SHAPES[label]} must score ${label ? "above" : "below"}\u00a00.`,
  };
}

/** @param {Scene} scene */
function batch({ state: { alpha }, frames, step }) {
  const { rows: { length: k }, wrong, change } = frames[step];
  const lead = `This batch of ${k} points held ${count(wrong, "mistake")}`;
  if (!change) {
    return { lead: `${lead}, ${wrong ? "which cancel:" : "so"} nothing changes.`, detail: "" };
  }
  return {
    lead: `${lead}, so the weights w change.`,
    detail: `Add each mistake's x (its position and a constant 1), or subtract it for a circle: ${
      vector(scale(change, k / alpha))
    }. The change is ${alpha}/${k} × that.`,
  };
}

/** The step's sum, as rows of a name and three weights. @param {Scene} scene */
function arithmetic({ state, points, frames, step }) {
  const { rows, change, w } = frames[step];
  if (!step) return [];
  const before = frames[step - 1].w;
  /** @type {[string, number[]][]} */
  let lines = [["w stays", w]];
  if (change) {
    const times = rows.length > 1 ? 1 : coefficient(before, points[rows[0]]);
    const factor = Math.abs(state.alpha * times);
    const term = rows.length > 1 ? "change" : `${factor === 1 ? "" : number(factor)}x`;
    const shown = scale(change, Math.sign(times));
    lines = [["w", before], [`${times > 0 ? "+" : "−"} ${term}`, shown], ["new w", w]];
  }
  const decimals = decimalsFor(...lines.map(([, values]) => values));
  return lines.map(([name, values]) => [name, ...values.map((value) => number(value, decimals))]);
}

/** @param {Scene} scene */
export function explain(scene) {
  const { rows } = scene.frames[scene.step];
  const tell = !rows.length ? opening : rows.length === 1 ? onePoint : batch;
  return { ...tell(scene), table: arithmetic(scene) };
}

/** The most updates that the run can make, or 0 if the bound does not apply. @param {Scene} scene */
function mostUpdates({ state, points, geometry: { best } }) {
  if (!best || state.start.some(Boolean)) return 0;
  // A bound that is a whole number may be computed just under it.
  return Math.floor(batchSize(state, points.length) * best.bound * (1 + 1e-12));
}

/** Whether a line exists and, at the end of a run, how it ended. @param {Scene} scene */
export function verdict(scene) {
  const { state, points, frames, geometry: { separable }, step } = scene;
  if (!points.length) return { ending: "", text: "" };
  const { mistakes, updates } = frames[step];
  const most = mostUpdates(scene);
  const made = count(updates, "update") + (most ? ` of at most ${most.toLocaleString("en")}` : "");
  if (!mistakes) return { ending: "Separated", text: `after ${made}. No mistakes are left.` };
  if (step === frames.length - 1 && state.order !== "hand") {
    return separable
      ? { ending: "Too slow:", text: `a line exists, but was not found in ${count(step, "step")}.` }
      : {
        ending: "Impossible:",
        text: "the outlines of the two classes meet, so no line can separate them.",
      };
  }
  const tally = `${count(mistakes, "mistake")} in ${count(points.length, "point")}`;
  const exists = separable
    ? "A separating line exists."
    : "No line can work: the classes' outlines meet.";
  return { ending: "", text: `${tally}${step ? `, after ${made}` : ""}. ${exists}` };
}

/** The margin, and the updates against their bound if it applies. @param {Scene} scene */
export function margin(scene) {
  const { state, points, frames, geometry: { best }, step } = scene;
  if (!best) {
    const text = "There is no margin and no bound. A line that keeps two classes apart must keep " +
      "their outlines (convex hulls) apart too, and these meet.";
    return { text: points.length ? text : "Add points to see their margin.", tally: "", most: 0 };
  }
  const text =
    `The best line runs along the green band. Counting the constant 1, its margin is γ\u00a0=\u00a0${
      number(best.margin)
    } and the longest x has length R\u00a0=\u00a0${number(best.radius)}.`;
  const most = mostUpdates(scene);
  const k = batchSize(state, points.length);
  const tally = most
    ? `Updates: ${frames[step].updates}. The bound ${k > 1 ? `${k} × ` : ""}(R/γ)² allows ${
      most.toLocaleString("en")
    }.`
    : "The bound (R/γ)² on updates needs a start from zero.";
  return { text, tally, most };
}
