// Values and shares as text.
import { noiseName } from "./noise.js";
import { data } from "./profile.js";

/** @typedef {import("./cost.js").Cost} Cost */

/**
 * @param {number} amount Of nanoseconds or bytes.
 * @param {import("./profile.js").Unit[]} units
 * @returns {string}
 */
function formatAmount(amount, units) {
  const [suffix, divisor] = units.filter((unit) => amount >= unit[1]).at(-1) ?? units[0];
  const scaled = amount / divisor;
  return `${suffix === "s" ? scaled.toFixed(2) : Number(scaled.toPrecision(3))} ${suffix}`;
}

/**
 * @param {number} microseconds
 * @returns {string}
 */
export function formatDuration(microseconds) {
  return formatAmount(1000 * microseconds, data.timeUnits);
}

/**
 * @param {number} bytes
 * @returns {string}
 */
export function formatSize(bytes) {
  return formatAmount(bytes, data.sizeUnits);
}

/**
 * @param {number} value Not negative.
 * @returns {string}
 */
export function formatValue(value) {
  const { unitList, unitScale } = data;
  const amount = value * unitScale;
  if (unitScale < 1) return String(Number(amount < 1 ? amount.toPrecision(2) : amount.toFixed(2)));
  return unitList && value > 0 ? formatAmount(amount, data[unitList]) : String(Math.round(value));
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
 * @returns {boolean} Whether it is a change that chance would explain, which is marked with ~.
 */
export function isNoise(cost) {
  return data.comparison && cost.value !== 0 && cost.withinError;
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
  if (!noiseName || cost.weight === 0) return text;
  const error = data.comparison && cost.withinError ? `, within ${noiseName}` : "";
  return `${text} ± ${formatValue(cost.error)}${error}`;
}

/**
 * @param {Cost} cost
 * @returns {string}
 */
export function describeBothSides(cost) {
  return `${formatValue(cost.before)} → ${formatValue(cost.after)}`;
}
