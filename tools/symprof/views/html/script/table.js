// The sortable table of functions. Only the rows in view exist in the document.
import { frameColour } from "./colours.js";
import { byId, costCells, element, swatch } from "./dom.js";
import { formatValue } from "./format.js";
import { data, frames, moduleName } from "./profile.js";
import { scopeOf } from "./short-names.js";
import { navigate, state } from "./state.js";

/** As in style/tables.css. */
const TABLE_ROW_HEIGHT = 24;

const tableScroller = byId("div", "functions");
const tableBody = byId("tbody", "function-rows");
const sortButtons = [...tableScroller.querySelectorAll("button")];

/** @type {import("./cost.js").Costs[]} */
let tableCosts = [];
/** @type {number[]} */
let listedFunctions = [];

/**
 * @param {string} a
 * @param {string} b
 * @returns {number}
 */
function compareText(a, b) {
  return a < b ? -1 : Number(a > b);
}

/**
 * @param {"self" | "total"} column
 * @returns {(a: number, b: number) => number}
 */
function largestFirst(column) {
  return (a, b) => Math.abs(tableCosts[b][column].value) - Math.abs(tableCosts[a][column].value);
}

/** @type {(a: number, b: number) => number} */
const byName = (a, b) => compareText(frames[a].name, frames[b].name);

/** @type {Map<string, (a: number, b: number) => number>} */
const ORDERS = new Map([
  ["self", largestFirst("self")],
  ["total", largestFirst("total")],
  ["name", byName],
  ["module", (a, b) => compareText(moduleName(a), moduleName(b)) || largestFirst("self")(a, b)],
]);

/**
 * @param {number} fn
 * @returns {HTMLTableCellElement}
 */
export function functionCell(fn) {
  const { name } = frames[fn];
  const scope = scopeOf(name);
  const parts = [element("span", {}, name.slice(scope.length))];
  if (scope) parts.unshift(element("span", { className: "scope" }, scope));
  return element(
    "td",
    { className: "name", title: name },
    element("div", {}, swatch(frameColour(fn)), ...parts),
  );
}

/**
 * @param {number} fn
 * @returns {HTMLTableRowElement}
 */
function functionRow(fn) {
  const { self, total } = tableCosts[fn];
  /** @type {(cost: import("./cost.js").Cost) => HTMLElement[]} */
  const cells = (cost) => [
    ...costCells(cost, data.total),
    ...(data.comparison
      ? [element("td", { className: "number faint" }, `±${formatValue(cost.error)}`)]
      : []),
  ];
  return element(
    "tr",
    { ariaSelected: String(fn === state.selected), onclick: () => navigate({ selected: fn }) },
    ...cells(self),
    ...cells(total),
    functionCell(fn),
    element("td", { className: "module faint", title: moduleName(fn) }, moduleName(fn)),
  );
}

export function showTableRows() {
  const count = Math.ceil(tableScroller.clientHeight / TABLE_ROW_HEIGHT) + 1;
  const lastStart = Math.max(listedFunctions.length - count, 0);
  const first = Math.min(Math.floor(tableScroller.scrollTop / TABLE_ROW_HEIGHT), lastStart);
  const rows = listedFunctions.slice(first, first + count).map(functionRow);
  tableBody.style.setProperty("--above", `${first * TABLE_ROW_HEIGHT}px`);
  tableBody.style.setProperty("--below", `${(lastStart - first) * TABLE_ROW_HEIGHT}px`);
  tableBody.replaceChildren(...rows);
}

/**
 * @param {import("./cost.js").Costs[]} costs
 * @param {boolean[] | null} found
 * @returns {number[]} The functions listed, in order.
 */
export function listFunctions(costs, found) {
  const order = ORDERS.get(state.sort) ?? byName;
  tableCosts = costs;
  listedFunctions = [...costs.keys()]
    .filter((fn) => costs[fn].total.weight > 0 && (!found || found[fn]))
    .sort((a, b) => (state.reversed ? -1 : 1) * order(a, b) || byName(a, b));
  for (const button of sortButtons) {
    const descending = ["self", "total"].includes(button.value) !== state.reversed;
    const heading = /** @type {HTMLElement} */ (button.parentElement);
    heading.ariaSort = button.value !== state.sort ? null : descending ? "descending" : "ascending";
  }
  byId("small", "function-count").textContent = String(listedFunctions.length);
  tableScroller.scrollTop = 0;
  return listedFunctions;
}

/** @param {KeyboardEvent} event */
function onTableKey(event) {
  const page = Math.floor(tableScroller.clientHeight / TABLE_ROW_HEIGHT) - 1;
  const all = listedFunctions.length;
  /** @type {Record<string, number | undefined>} */
  const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: all, Home: -all };
  const move = moves[event.key];
  if (!move || all === 0 || event.altKey) return;
  event.preventDefault();
  const index = Math.max(0, Math.min(listedFunctions.indexOf(state.selected) + move, all - 1));
  const lowest = (index + 1 - page) * TABLE_ROW_HEIGHT;
  tableScroller.scrollTop = Math.min(
    index * TABLE_ROW_HEIGHT,
    Math.max(lowest, tableScroller.scrollTop),
  );
  navigate({ selected: listedFunctions[index] }, { replace: true });
}

export function setUpTable() {
  for (const button of sortButtons) {
    button.onclick = () =>
      navigate({ sort: button.value, reversed: button.value === state.sort && !state.reversed });
  }
  if (data.comparison) {
    for (const heading of tableScroller.querySelectorAll("th")) {
      if (heading.colSpan > 1) heading.colSpan++;
    }
  }
  tableScroller.addEventListener("keydown", onTableKey);
  tableScroller.addEventListener("scroll", showTableRows);
  new ResizeObserver(showTableRows).observe(tableScroller);
}
