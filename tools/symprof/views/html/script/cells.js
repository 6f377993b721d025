// The cells that the tables share.
import { frameColour } from "./colours.js";
import { element, swatch } from "./dom.js";
import {
  costShare,
  costValue,
  describeBothSides,
  describeCost,
  formatValue,
  isNoise,
} from "./format.js";
import { noiseName } from "./noise.js";
import { data, frames, moduleName } from "./profile.js";
import { followType } from "./sample-types.js";
import { partsOfName } from "./short-names.js";

/** @typedef {import("./cost.js").Cost} Cost */

/**
 * @param {Cost} cost
 * @param {number} fullBar The value whose bar fills the cell.
 * @returns {HTMLTableCellElement[]} The value, and its share drawn over a bar.
 */
export function costCells(cost, fullBar) {
  const title = (data.comparison ? `${describeBothSides(cost)}: ` : "") + describeCost(cost);
  const cells = [
    element("td", { className: "number value", title }, costValue(cost)),
    element("td", { className: "number bar", title }, costShare(cost)),
  ];
  cells[1].style.setProperty("--bar", `${(100 * Math.abs(cost.value)) / (fullBar || 1)}%`);
  cells[1].classList.toggle("noise", isNoise(cost));
  for (const cell of cells) {
    if (cost.value === 0 || isNoise(cost)) cell.classList.add("faint");
    else if (data.comparison) cell.classList.add(cost.value > 0 ? "slower" : "faster");
  }
  return cells;
}

/**
 * @param {Cost} cost
 * @returns {HTMLTableCellElement[]} What goes under one heading of costHeadings.
 */
export function costColumn(cost) {
  const cells = costCells(cost, data.total);
  if (!noiseName) return cells;
  const error = `±${formatValue(cost.error)}`;
  return [...cells, element("td", { className: "number error faint" }, error)];
}

/**
 * Gives each cell of a costColumn a heading of its own, so that a narrow table can drop some.
 * @param {HTMLElement} table
 */
export function completeCostHeadings(table) {
  followType(() => {
    for (const added of table.querySelectorAll("th.value, th.error")) added.remove();
    for (const heading of table.querySelectorAll("th.cost")) {
      heading.before(element("th", { className: "value" }));
      if (noiseName) heading.after(element("th", { className: "error" }));
    }
  });
}

/**
 * @param {number} frame
 * @param {...Node} before
 * @returns {HTMLTableCellElement}
 */
export function nameCell(frame, ...before) {
  const { name } = frames[frame];
  const parts = Object.entries(partsOfName(name)).flatMap(([className, text]) =>
    text ? [element("span", { className }, text)] : [],
  );
  return element(
    "td",
    { className: "name", title: name },
    element("div", {}, ...before, swatch(frameColour(frame)), ...parts),
  );
}

/**
 * @param {number} frame
 * @returns {HTMLTableCellElement}
 */
export function moduleCell(frame) {
  return element("td", { className: "module faint", title: moduleName(frame) }, moduleName(frame));
}

/**
 * @param {Node | string} content
 * @returns {HTMLTableRowElement} Across any table.
 */
export function remarkRow(content) {
  return element("tr", { className: "remark" }, element("td", { colSpan: 8 }, content));
}
