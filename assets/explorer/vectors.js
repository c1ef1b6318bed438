/** @type {(a: number[], b: number[]) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** a + times × b. @type {(a: number[], b: number[], times?: number) => number[]} */
export const add = (a, b, times = 1) => a.map((value, i) => value + times * b[i]);

/** @type {(a: number[], times: number) => number[]} */
export const scale = (a, times) => a.map((value) => value * times);

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** @param {number} value */
export const toHundredths = (value) => Math.round(value * 100) / 100 + 0;
