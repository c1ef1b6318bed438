// Editing the picture by mouse, touch and keyboard.
/** @import { Plane } from "./plane.js" */
import { MOST } from "./address.js";
import { INSIDE } from "./plane.js";
import { add, clamp, toHundredths } from "./vectors.js";

/** @type {Record<string, number[]>} */
const ARROWS = { arrowleft: [-1, 0], arrowright: [1, 0], arrowup: [0, 1], arrowdown: [0, -1] };

/** The nearest position that a point may have. @type {(plane: Plane, position: number[], whole: boolean) => number[]} */
function snap(plane, position, whole) {
  const edge = Math.min(INSIDE * plane.reach, MOST.feature);
  const most = whole ? Math.floor(edge) : edge;
  return position.map((v) => toHundredths(clamp(whole ? Math.round(v) : v, -most, most)));
}

/** @param {Plane} plane @param {() => void} picked called after a step is chosen by hand */
export function listenToPointer(plane, picked) {
  const { svg, store } = plane;
  /** @type {{down: PointerEvent, kind: string, row: number, whole: boolean, moved: boolean} | null} */
  let press = null;

  /** @param {PointerEvent} event */
  function positionOf({ clientX, clientY }) {
    const { left, top, width } = svg.getBoundingClientRect();
    return [2 * (clientX - left) / width - 1, 1 - 2 * (clientY - top) / width]
      .map((share) => share * plane.reach);
  }

  /** @param {PointerEvent} event */
  function targetOf(event) {
    const [x, y] = positionOf(event);
    const pixels = Math.max(plane.size / 40, event.pointerType === "touch" ? 16 : 10);
    const near = 2 * pixels * plane.reach / plane.size;
    const distances = [...store.points, ...plane.grips].map(([a, b]) => Math.hypot(a - x, b - y));
    const row = distances.indexOf(Math.min(near, ...distances));
    if (row >= 0) return { kind: ["arrow", "grip"][row - store.points.length] ?? "point", row };
    const [a, b, c] = store.state.start;
    const onLine = plane.grips.length && Math.abs(a * x + b * y + c) < near * Math.hypot(a, b);
    return { kind: onLine ? "line" : "empty", row };
  }

  svg.addEventListener("pointerdown", (down) => {
    if (!down.isPrimary || down.button) return;
    press = { down, ...targetOf(down), whole: store.onGrid, moved: false };
    svg.setPointerCapture(down.pointerId);
  });

  // A swipe up or down scrolls the page, unless it starts on a grip or on the selected point.
  svg.addEventListener("touchstart", (event) => {
    const held = press && press.row >= 0 &&
      (press.kind !== "point" || press.row === store.selected);
    if (held && event.cancelable) event.preventDefault();
  }, { passive: false });

  svg.addEventListener("pointermove", (event) => {
    if (!press) return svg.setAttribute("data-over", targetOf(event).kind);
    const { down, kind, row, whole } = press;
    if (event.pointerId !== down.pointerId) return;
    const travel = Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY);
    press.moved ||= travel > (event.pointerType === "touch" ? 10 : 4);
    if (!press.moved) return;
    const [x, y] = snap(plane, positionOf(event), whole && !event.shiftKey);
    const [a, b, c] = store.state.start;
    if (kind === "point") {
      store.selected = row;
      store.move([x, y], press);
    }
    if (kind === "arrow") store.startFrom([x, y, c], press);
    if (kind === "line" || kind === "grip") {
      store.startFrom([a, b, toHundredths(-a * x - b * y)], press);
    }
  });

  svg.addEventListener("pointerup", (event) => {
    if (event.pointerId !== press?.down.pointerId) return;
    const { kind, row, whole, moved } = press;
    press = null;
    if (moved) return;
    const position = snap(plane, positionOf(event), whole && !event.shiftKey);
    const taken = store.points.findIndex(([x, y]) => x === position[0] && y === position[1]);
    if (kind !== "point" && taken < 0) return store.add(position);
    store.set({ selected: kind === "point" ? row : taken });
    if (store.state.order === "hand") picked();
  });

  // A key may remove the point in hand, or renumber it.
  svg.addEventListener("keydown", ({ key }) => {
    if (key !== "Shift") press = null;
  });

  svg.addEventListener("pointercancel", () => {
    if (press && store.gesture === press) store.undo(); // it turned out to be a scroll
    press = null;
  });
}

/** @param {Plane} plane @param {() => void} picked */
export function listenToKeys(plane, picked) {
  const { svg, store } = plane;

  /** @param {number} by */
  function select(by) {
    const n = store.points.length;
    if (n) store.set({ selected: (Math.max(store.selected, by > 0 ? -1 : 0) + by + n) % n });
  }

  /** @type {Record<string, () => void>} */
  const actions = {
    n: () => select(1),
    p: () => select(-1),
    a: () => store.add([0, 0]),
    l: () => store.relabel(),
    u: () => store.undo(),
    delete: () => store.remove(),
    backspace: () => store.remove(),
    escape: () => store.set({ selected: -1 }),
    enter: picked,
  };

  svg.addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    const point = store.points[store.selected];
    if (event.ctrlKey || event.metaKey || event.altKey) {
      if (key !== "z" || event.shiftKey) return;
      store.undo();
    } else if (key in ARROWS && point) {
      const stride = event.shiftKey ? 0.01 : store.onGrid ? 1 : 0.1;
      const position = add(point.slice(0, 2), ARROWS[key], stride) // the view grows to follow
        .map((v) => toHundredths(clamp(v, -MOST.feature, MOST.feature)));
      store.move(position, `arrows on ${store.selected}`);
    } else if (key in ARROWS) select(1);
    else if (key in actions) actions[key]();
    else return;
    event.preventDefault();
  });
}
