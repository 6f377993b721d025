// Values and shares as text.
import { data } from "./profile.js";

/** @typedef {import("./cost.js").Cost} Cost */

/** @type {[string, number][]} */
const TIME_UNITS = [
  ["s", 1e9],
  ["ms", 1e6],
  ["µs", 1e3],
  ["ns", 1],
];
/** @type {[string, number][]} */
const SIZE_UNITS = [
  ["TB", 2 ** 40],
  ["GB", 2 ** 30],
  ["MB", 2 ** 20],
  ["kB", 2 ** 10],
  ["B", 1],
];
/** @type {Map<string, [size: number, units: [string, number][]]>} */
const SCALES = new Map([
  ["nanoseconds", [1, TIME_UNITS]],
  ["microseconds", [1e3, TIME_UNITS]],
  ["milliseconds", [1e6, TIME_UNITS]],
  ["seconds", [1e9, TIME_UNITS]],
  ["bytes", [1, SIZE_UNITS]],
]);

/**
 * @param {number} value Not negative.
 * @returns {string}
 */
export function formatValue(value) {
  const scale = SCALES.get(data.unit);
  if (!scale || value === 0) return String(Math.round(value));
  const [size, units] = scale;
  const amount = value * size;
  const [suffix, divisor] = units.find((unit) => amount >= unit[1]) ?? units[units.length - 1];
  const scaled = amount / divisor;
  return `${suffix === "s" ? scaled.toFixed(2) : Number(scaled.toPrecision(3))} ${suffix}`;
}

/**
 * @param {number} value Not negative.
 * @param {number} [whole]
 * @returns {string}
 */
export function formatShare(value, whole = data.total) {
  const percent = whole ? (100 * value) / whole : 0;
  if (percent > 0 && percent < 0.005) return "<0.01%";
  return `${percent.toFixed(percent > 0 && percent < 0.995 ? 2 : 1)}%`;
}

/**
 * @param {Cost} cost
 * @returns {string}
 */
function signOf(cost) {
  if (cost.value < 0) return "−";
  return data.comparison && cost.value > 0 ? "+" : "";
}

/**
 * @param {Cost} cost
 * @returns {string}
 */
export function costValue(cost) {
  return signOf(cost) + formatValue(Math.abs(cost.value));
}

/**
 * @param {Cost} cost
 * @returns {string}
 */
export function costShare(cost) {
  return signOf(cost) + formatShare(Math.abs(cost.value));
}

/**
 * @param {Cost} cost
 * @returns {string}
 */
export function describeCost(cost) {
  const text = `${costValue(cost)} (${costShare(cost)})`;
  if (!data.comparison || cost.weight === 0) return text;
  const error = cost.withinError ? ", within sampling error" : "";
  return `${text} ± ${formatValue(cost.error)}${error}`;
}

/**
 * @param {Cost} cost
 * @returns {string}
 */
export function describeBothSides(cost) {
  return `${formatValue(cost.before)} → ${formatValue(cost.after)}`;
}
