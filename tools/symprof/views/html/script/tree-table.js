// The call tree as a table that opens row by row, where even the narrowest frame has a name.
import { completeCostHeadings, costColumn, moduleCell, nameCell } from "./cells.js";
import { byId, element } from "./dom.js";
import { keepPlace } from "./history.js";
import { isFunction } from "./profile.js";
import { RowWindow } from "./row-window.js";
import { navigate, selecting, state } from "./state.js";
import { TreeRows } from "./tree-rows.js";

/** @typedef {import("./call-tree.js").CallNode} CallNode */

const INDENT = 14;
/** Of the table's width. */
const WIDEST_INDENT = 0.3;

const treeScroller = byId("div", "tree");

/** @type {TreeRows | undefined} */
let treeRows;
/** @type {CallNode | undefined} */
let treeCursor;
/** @type {CallNode | undefined} */
let lastZoomed;
/** @type {import("./matches.js").TreeMatches | null} */
let treeMatches = null;

/** @type {RowWindow<CallNode>} */
const treeWindow = new RowWindow(treeScroller, (nodes) => {
  // Deep rows would leave no room for names, so the rows in view move left, and then closer.
  const room = WIDEST_INDENT * treeScroller.clientWidth;
  const depths = nodes.map((node) => node.depth);
  const deepest = Math.max(...depths);
  const origin = Math.max(Math.min(...depths, deepest - room / INDENT), 0);
  const step = Math.min(INDENT, room / (deepest - origin));
  return nodes.map((node) => treeRow(node, (node.depth - origin) * step));
});

/**
 * @param {CallNode} node
 * @param {number} indent
 * @returns {HTMLTableRowElement}
 */
function treeRow(node, indent) {
  const expander = element("span", { className: "expander" });
  expander.style.marginLeft = `${indent}px`;
  const name = nameCell(node.frame, expander);
  name.classList.toggle("inlined", node.inlined);
  if (treeMatches?.found[node.frame]) name.classList.add("found");
  else if (treeMatches?.weightBelow(node)) name.classList.add("above-found");
  return element(
    "tr",
    {
      ariaLevel: String(node.depth + 1),
      ariaExpanded: node.children.length > 0 ? String(treeRows?.isOpen(node)) : null,
      ariaSelected: String(node === treeCursor),
      onclick: (event) => {
        // The first click of a double click may have scrolled another row under the pointer.
        const chosen = event.detail > 1 ? (treeCursor ?? node) : node;
        if (event.detail === (event.target === expander ? 1 : 2)) treeRows?.toggle(chosen);
        moveTreeCursor(chosen);
      },
    },
    ...costColumn(node.cost),
    ...(node.paths.inverted ? [] : costColumn(node.endingCost)),
    name,
    moduleCell(node.frame),
  );
}

function listTreeRows() {
  treeWindow.items = treeRows?.list(state.order) ?? [];
}

/**
 * @param {CallNode} node
 * @param {string} [series]
 */
function moveTreeCursor(node, series = "tree cursor") {
  navigate(selecting(node.frame), series);
  treeCursor = node;
  if (node.parent) treeRows?.openDownTo(node.parent);
  listTreeRows();
  treeWindow.reveal(node);
}

/**
 * @param {CallNode} node
 * @returns {CallNode} The last on the heaviest way down from it.
 */
function heaviestLeaf(node) {
  while (node.children.length > 0) node = node.children[0];
  return node;
}

/**
 * @param {TreeRows} rows
 * @param {CallNode} node Under the cursor.
 * @param {string} key
 * @returns {CallNode | undefined} Where the cursor goes, if the key means anything here.
 */
function followTreeKey(rows, node, key) {
  const index = treeWindow.items.indexOf(node);
  const hasChildren = node.children.length > 0;
  const isOpen = hasChildren && rows.isOpen(node);
  if (key === "Enter" || key === (isOpen ? "ArrowLeft" : "ArrowRight")) {
    rows.toggle(node);
    return node;
  }
  if (key === "ArrowLeft") return node.parent ?? node;
  if (key === "ArrowRight") return treeWindow.items[index + 1];
  if (key === "*") return heaviestLeaf(node);
  const place = treeWindow.placeAfterKey(index, key);
  return place === undefined ? undefined : treeWindow.items[place];
}

/** @returns {CallNode} */
function cursorOrFirstInView() {
  const first = Math.ceil(treeWindow.top);
  const inView = treeWindow.items.slice(first, first + treeWindow.pageSize);
  return treeCursor ?? inView.find((node) => node.frame === state.selected) ?? inView[0];
}

/** @param {KeyboardEvent} event */
function onTreeKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey || !treeRows) return;
  const next = followTreeKey(treeRows, cursorOrFirstInView(), event.key);
  if (!next) return;
  event.preventDefault();
  moveTreeCursor(next);
}

/** @type {import("./graphs.js").Graph} */
export const treeGraph = {
  panel: treeScroller,
  showCursor: () => moveTreeCursor(cursorOrFirstInView()),
  isOffFunctions: () => treeCursor !== undefined && !isFunction(treeCursor.frame),
  reveal: moveTreeCursor,
};

/**
 * @param {CallNode} root
 * @param {CallNode} zoomed In the flame graph. The table opens there too.
 * @param {import("./matches.js").TreeMatches | null} matches
 */
export function showTreeTable(root, zoomed, matches) {
  let { top } = treeWindow;
  if (treeRows?.root !== root) [treeRows, treeCursor, top] = [new TreeRows(root), undefined, 0];
  const hasMoved = zoomed !== lastZoomed;
  if (hasMoved) treeRows.openDownTo(zoomed);
  if (hasMoved && zoomed !== root) treeCursor = zoomed;
  if (!treeGraph.isOffFunctions() && treeCursor?.frame !== state.selected) treeCursor = undefined;
  [lastZoomed, treeMatches] = [zoomed, matches];
  treeScroller.classList.toggle("inverted", state.inverted);
  listTreeRows();
  if (hasMoved) {
    const index = treeWindow.items.indexOf(zoomed === root ? root.fork : zoomed);
    top = index < treeWindow.pageSize / 3 ? 0 : index - 1;
  }
  treeWindow.show(top);
}

export function setUpTreeTable() {
  completeCostHeadings(treeScroller);
  treeScroller.addEventListener("keydown", onTreeKey);
  treeScroller.addEventListener("keyup", ({ key }) => key === "Tab" && treeGraph.showCursor());
  keepPlace(() => {
    if (!state.tree || !treeRows) return () => {};
    const [outline, { top }] = [treeRows.outlineOf(treeWindow.items), treeWindow];
    return () => {
      treeRows?.reopen(outline);
      listTreeRows();
      if (treeCursor && !treeWindow.items.includes(treeCursor)) treeCursor = undefined;
      treeWindow.show(top);
    };
  });
}
