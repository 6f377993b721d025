// The two pictures of the call tree, which take turns in one panel.
import { flameGraph } from "./flame-input.js";
import { state } from "./state.js";
import { treeGraph } from "./tree-table.js";

/**
 * @typedef {object} Graph
 * @property {HTMLElement} panel
 * @property {() => void} showCursor
 * @property {() => boolean} isOffFunctions Whether its cursor is on something else than a function.
 * @property {(node: import("./call-tree.js").CallNode, series: string) => void} reveal Brings the
 *   node into view, and puts the cursor on it.
 */

/** @returns {Graph} */
export function activeGraph() {
  return state.tree ? treeGraph : flameGraph;
}

export function goToGraph() {
  activeGraph().panel.focus();
  activeGraph().showCursor();
}
