// Building blocks of the page. Text enters the document only as text nodes, never as markup.
import { costShare, costValue, describeBothSides, describeCost } from "./format.js";
import { data } from "./profile.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const created = Object.assign(document.createElement(tag), properties);
  created.append(...children);
  return created;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} id
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function byId(tag, id) {
  return /** @type {HTMLElementTagNameMap[Tag]} */ (document.querySelector(`${tag}#${id}`));
}

/**
 * Unlike replaceChildren, takes more nodes than a call can have arguments.
 * @param {Element} parent
 * @param {Node[]} children
 */
export function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

/**
 * @param {string} colour
 * @returns {HTMLElement}
 */
export function swatch(colour) {
  const created = element("span", { className: "swatch" });
  created.style.backgroundColor = colour;
  return created;
}

/**
 * @param {import("./cost.js").Cost} cost
 * @param {number} fullBar The value whose bar fills the cell.
 * @returns {HTMLTableCellElement[]} The value, and its share drawn over a bar.
 */
export function costCells(cost, fullBar) {
  const cells = [costValue(cost), costShare(cost)].map((text) =>
    element("td", { className: "number" }, text),
  );
  cells[1].classList.add("bar");
  cells[1].style.setProperty("--bar", `${(100 * Math.abs(cost.value)) / (fullBar || 1)}%`);
  for (const cell of cells) {
    if (cost.value === 0 || (data.comparison && cost.withinError)) cell.classList.add("faint");
    else if (data.comparison) cell.classList.add(cost.value > 0 ? "slower" : "faster");
    if (data.comparison) cell.title = `${describeBothSides(cost)}: ${describeCost(cost)}`;
  }
  return cells;
}
