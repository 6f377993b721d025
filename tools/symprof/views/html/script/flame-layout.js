// Where each box of the flame graph goes.

/** @typedef {import("./flame-tree.js").FlameNode} FlameNode */

/**
 * A box with a crowd stands for those children of its node, too narrow to draw one by one.
 * @typedef {{node: FlameNode, x: number, width: number, crowd?: FlameNode[]}} Box
 */

export const ROW_HEIGHT = 20;
const NARROWEST_BOX = 2;

/**
 * @param {FlameNode[]} nodes
 * @returns {number}
 */
export function weightOf(nodes) {
  return nodes.reduce((sum, node) => sum + node.cost.weight, 0);
}

/**
 * @param {Box} parent
 * @param {Box[]} row Receives its children.
 */
function placeChildren({ node, x, width }, row) {
  const scale = width / node.cost.weight;
  for (const [index, child] of node.children.entries()) {
    const childWidth = child.cost.weight * scale;
    if (childWidth < NARROWEST_BOX) {
      const crowd = node.children.slice(index);
      row.push({ node, x, width: weightOf(crowd) * scale, crowd });
      return;
    }
    row.push({ node: child, x, width: childWidth });
    x += childWidth;
  }
}

/**
 * @param {FlameNode} zoomed
 * @param {number} width
 * @returns {Box[][]} By depth, and from left to right.
 */
export function layOutFlame(zoomed, width) {
  /** @type {Box[][]} */
  const rows = [];
  for (let node = /** @type {FlameNode | null} */ (zoomed); node; node = node.parent) {
    rows.push([{ node, x: 0, width }]);
  }
  rows.reverse();
  for (;;) {
    /** @type {Box[]} */
    const row = [];
    for (const box of rows[rows.length - 1]) if (!box.crowd) placeChildren(box, row);
    if (row.length === 0) return rows;
    rows.push(row);
  }
}
