// The sortable table of functions.
import { completeCostHeadings, costColumn, moduleCell, nameCell, remarkRow } from "./cells.js";
import { byId, element } from "./dom.js";
import { keepPlace } from "./history.js";
import { noiseName } from "./noise.js";
import { functionOrder, isCostColumn, ordersOf } from "./order.js";
import { data, NO_FRAME } from "./profile.js";
import { RowWindow } from "./row-window.js";
import { navigate, state } from "./state.js";

/** Stands in the list where the changes within the noise begin. */
const NOISE_ROW = -2;

const tableScroller = byId("div", "functions");
const sortButtons = [...tableScroller.querySelectorAll("button")];
const orderMenu = byId("select", "order");

/** @type {import("./cost.js").Costs[]} */
let tableCosts = [];
let markedFunction = NO_FRAME;

/** @type {RowWindow<number>} */
const functionRows = new RowWindow(tableScroller, (listed) => listed.map(functionRow));

/**
 * @param {number} fn
 * @returns {HTMLTableRowElement}
 */
function functionRow(fn) {
  if (fn === NOISE_ROW) return remarkRow(`Within ${noiseName}, so perhaps no change at all`);
  const { self, total } = tableCosts[fn];
  return element(
    "tr",
    {
      ariaSelected: String(fn === markedFunction),
      onclick: ({ detail }) => detail < 2 && navigate({ selected: fn }),
    },
    ...costColumn(self),
    ...costColumn(total),
    nameCell(fn),
    moduleCell(fn),
  );
}

/**
 * @param {import("./cost.js").Costs[]} costs
 * @param {boolean[] | undefined} found
 * @returns {number[]} In order, with NOISE_ROW if it is needed.
 */
export function listFunctions(costs, found) {
  const listed = [...costs.keys()]
    .filter((fn) => costs[fn].total.weight > 0 && (!found || found[fn]))
    .sort(functionOrder(costs, state.sort, state.order));
  if (!noiseName || !data.comparison) return listed;
  /** @type {(fn: number) => boolean} */
  const isDoubtful = (fn) => costs[fn].self.withinError && costs[fn].total.withinError;
  const noise = listed.filter(isDoubtful);
  return noise.length > 0
    ? [...listed.filter((fn) => !isDoubtful(fn)), NOISE_ROW, ...noise]
    : listed;
}

/**
 * @param {number[]} listed
 * @returns {number} Or NO_FRAME.
 */
export function firstListed(listed) {
  return listed.find((fn) => fn !== NOISE_ROW) ?? NO_FRAME;
}

function showSortOrder() {
  const isRising = state.order === "reversed" || state.order === "shrank";
  for (const { value, parentElement: heading } of sortButtons) {
    const direction = isCostColumn(value) === isRising ? "ascending" : "descending";
    if (heading) heading.ariaSort = value === state.sort ? direction : null;
  }
  orderMenu.value = isCostColumn(state.sort) ? state.order : "";
}

/** What the rows were last sorted by. A new order is read from the top, whatever is selected. */
let shownOrder = "";

/**
 * @param {import("./cost.js").Costs[]} costs
 * @param {number[]} listed
 * @param {number} marked The function in the details.
 */
export function showFunctions(costs, listed, marked) {
  const order = `${state.sort} ${state.order}`;
  const top = listed === functionRows.items ? functionRows.top : 0;
  [tableCosts, markedFunction, functionRows.items] = [costs, marked, listed];
  if (shownOrder && order !== shownOrder) functionRows.show(0);
  else functionRows.reveal(marked, top);
  shownOrder = order;

  const count = listed.length - Number(listed.includes(NOISE_ROW));
  byId("small", "function-count").textContent = String(count);
  showSortOrder();
}

/** @param {KeyboardEvent} event */
function onTableKey(event) {
  if (event.altKey || event.target === orderMenu) return;
  const { items } = functionRows;
  const from = items.indexOf(markedFunction);
  const to = functionRows.placeAfterKey(from, event.key);
  if (to === undefined) return;
  event.preventDefault();
  const past = to === 0 || to > from ? to + 1 : to - 1;
  navigate({ selected: items[items[to] === NOISE_ROW ? past : to] }, "function cursor");
  functionRows.reveal(markedFunction);
}

export function setUpFunctionTable() {
  completeCostHeadings(tableScroller);
  for (const button of sortButtons) {
    button.onclick = () => {
      const orders = ordersOf(button.value);
      const next = button.value === state.sort ? orders.indexOf(state.order) + 1 : 0;
      navigate({ sort: button.value, order: orders[next % orders.length] });
    };
  }
  orderMenu.hidden = !data.comparison;
  orderMenu.onchange = () =>
    navigate({ sort: isCostColumn(state.sort) ? state.sort : "self", order: orderMenu.value });
  tableScroller.addEventListener("keydown", onTableKey);
  keepPlace(() => {
    const { top } = functionRows;
    return () => functionRows.show(top);
  });
}
