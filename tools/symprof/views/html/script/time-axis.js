// Times as text, and the ruler above the tracks and the flame chart.
import { element, fill } from "./dom.js";
import { formatDuration } from "./format.js";
import { MICROSECONDS } from "./timeline.js";

/** @typedef {import("./timeline.js").Span} Span */

const PIXELS_BETWEEN_TICKS = 80;

/**
 * @param {number} time
 * @param {number} resolution The least difference that must show.
 * @returns {string}
 */
export function formatTime(time, resolution) {
  const decimals = Math.ceil(Math.log10(MICROSECONDS / resolution) - 1e-9);
  return `${(Math.max(time, 0) / MICROSECONDS).toFixed(Math.max(0, Math.min(decimals, 6)))} s`;
}

/**
 * @param {Span} span
 * @returns {string}
 */
export function describeSpan({ from, to }) {
  const resolution = Math.min(to - from, 1000);
  return `${formatDuration(to - from)}, from ${formatTime(from, resolution)} to ${formatTime(to, resolution)}`;
}

/**
 * @param {number} time
 * @param {Span} span
 * @returns {string} Where it lies, for a style.
 */
export function placeInSpan(time, { from, to }) {
  return `${100 * Math.max(0, Math.min((time - from) / (to - from), 1))}%`;
}

/**
 * @param {HTMLElement} axis
 * @param {Span} span
 * @param {number} width
 */
export function showAxis(axis, span, width) {
  const least = Math.max(((span.to - span.from) * PIXELS_BETWEEN_TICKS) / Math.max(width, 1), 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const ticks = [];
  for (let time = Math.ceil(span.from / step) * step; time < span.to - least / 2; time += step) {
    const tick = element("span", {}, formatTime(time, step));
    tick.style.left = placeInSpan(time, span);
    ticks.push(tick);
  }
  fill(axis, ticks);
}
