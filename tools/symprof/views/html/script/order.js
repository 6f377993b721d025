// The orders that the tables can be sorted in.
import { compareNames, compareText, data, moduleName } from "./profile.js";

/** @typedef {import("./cost.js").Cost} Cost */

/**
 * @param {string} column
 * @returns {column is "self" | "total"}
 */
export function isCostColumn(column) {
  return column === "self" || column === "total";
}

/**
 * @param {string} column
 * @returns {string[]} Those that clicks on its heading go through.
 */
export function ordersOf(column) {
  const holdsChanges = data.comparison && isCostColumn(column);
  return holdsChanges ? ["usual", "grew", "shrank"] : ["usual", "reversed"];
}

/**
 * @param {Cost} a
 * @param {Cost} b
 * @param {string} order
 * @returns {number} The largest first, in the direction that the order asks for.
 */
export function compareCosts(a, b, order) {
  if (order === "grew") return b.value - a.value;
  if (order === "shrank") return a.value - b.value;
  return Math.abs(b.value) - Math.abs(a.value);
}

/**
 * @param {import("./cost.js").Costs[]} costs
 * @param {string} column
 * @param {string} order
 * @returns {(a: number, b: number) => number}
 */
export function functionOrder(costs, column, order) {
  /** @type {(a: number, b: number) => number} */
  const byColumn = (a, b) => {
    if (isCostColumn(column)) return compareCosts(costs[a][column], costs[b][column], order);
    if (column !== "module") return compareNames(a, b);
    const byModule = compareText(moduleName(a), moduleName(b));
    return byModule || compareCosts(costs[a].self, costs[b].self, order);
  };
  return (a, b) => (order === "reversed" ? -1 : 1) * byColumn(a, b) || compareNames(a, b);
}
