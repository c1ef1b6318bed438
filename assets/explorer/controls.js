// What each button, menu and slider does.
/** @import { Player } from "./player.js" */
import { MOST, read } from "./address.js";
import { SPREADS } from "./data.js";
import { part } from "./dom.js";
import { toHundredths } from "./vectors.js";

export const PANELS = ["data", "training", "margin", "curves"];

/** @param {HTMLElement} host @param {Player} player */
export function listenToControls(host, player) {
  const { store } = player;
  const zero = [0, 0, 0];

  /** @type {Record<string, () => void>} */
  const buttons = {
    play: () => player.toggle(),
    back: () => store.goTo(store.step - 1),
    forward: () => player.advanceTo(store.step + 1),
    update: () => player.advanceTo(store.nextUpdate),
    circle: () => store.set({ label: 0 }),
    triangle: () => store.set({ label: 1 }),
    relabel: () => store.relabel(),
    remove: () => store.remove(),
    undo: () => store.undo(),
    draw: () => store.replace({ seed: store.state.seed % MOST.seed + 1 }),
    clear: () => store.replace({ points: [] }),
    zero: () => store.startFrom(zero),
    "from-zero": () => store.startFrom(zero),
    force: () => store.change({ start: zero, order: "hand", picks: [], step: 0 }),
    enlarge:
      () => (document.fullscreenElement ? document.exitFullscreen() : host.requestFullscreen()),
  };
  for (const panel of PANELS) {
    buttons[`show-${panel}`] = () => {
      player.aside(() =>
        store.set({ state: { ...store.state, show: store.state.show === panel ? "" : panel } })
      );
      part(host, `panel-${panel}`).scrollIntoView({ block: "nearest" });
    };
  }
  for (const [name, action] of Object.entries(buttons)) {
    const button = part(host, name);
    button.onclick = () => button.getAttribute("aria-disabled") !== "true" && action();
  }

  /** @type {Record<string, (value: string) => void>} */
  const fields = {
    data: (data) => {
      const byHand = data === "four" && { start: zero, order: "listed", k: 1, alpha: 1 };
      if (data === "own") store.replace({ points: [] });
      else store.replace({ data, margin: null, noise: null, seed: 0, ...byHand });
    },
    order: (order) => store.change({ order, picks: [], step: 0 }),
    k: (k) => store.change({ k: read(`k=${k}`).k, step: 0 }),
    alpha: (alpha) => store.change({ alpha: +alpha, step: 0 }),
  };
  for (const i of [0, 1, 2]) {
    fields[`w${i}`] = (weight) => store.startFrom(store.state.start.with(i, toHundredths(+weight)));
  }
  for (const [name, action] of Object.entries(fields)) {
    const field = part(host, name);
    field.onchange = () => action(field.value);
    field.onfocus = () => player.pause(); // each step would overwrite what is being typed
  }

  const [step, spread] = [part(host, "step"), part(host, "spread")];
  step.oninput = () => store.goTo(+step.value);
  spread.oninput = () => {
    const setting = SPREADS[store.state.data];
    if (setting) store.change({ [setting[0]]: +spread.value }, spread);
  };
}
