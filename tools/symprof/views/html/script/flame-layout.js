// Where each box of the flame graph goes.

/** @typedef {import("./call-tree.js").CallNode} CallNode */
/** @typedef {import("./timeline.js").Span} Span */

/**
 * A box with a crowd stands for siblings too narrow to draw one by one. Its node is their first.
 * In the flame chart a node may have many boxes, each with its span and the time sampled in that.
 * @typedef {{node: CallNode, x: number, width: number, crowd?: CallNode[],
 *   span?: Span & {sampled: number}}} Box
 */

export const ROW_HEIGHT = 20;
export const NARROWEST_BOX = 2;
/** A crowd takes no more of the width, so that opening it makes its members much wider. */
export const WIDEST_CROWD = 1 / 10;

/**
 * @param {CallNode[]} nodes
 * @returns {number}
 */
export function sumOfWeights(nodes) {
  return nodes.reduce((sum, node) => sum + node.weight, 0);
}

/**
 * @param {CallNode[]} siblings Heaviest first.
 * @param {number} x
 * @param {{scale: number, width: number}} graph
 * @param {Box[]} row Receives their boxes.
 */
function placeSiblings(siblings, x, graph, row) {
  /** @type {Box | undefined} */
  let last;
  for (const node of siblings) {
    const width = node.weight * graph.scale;
    if (last?.crowd && last.width + width <= WIDEST_CROWD * graph.width) {
      last.crowd.push(node);
      last.width += width;
    } else {
      row.push((last = { node, x, width, crowd: width < NARROWEST_BOX ? [node] : undefined }));
    }
    x += width;
  }
}

/**
 * @param {CallNode} zoomed
 * @param {CallNode[] | null} opened Those of its children that are to fill the width instead.
 * @param {number} width
 * @returns {Box[][]} By depth, and from left to right.
 */
export function layOutFlame(zoomed, opened, width) {
  const graph = { width, scale: width / (opened ? sumOfWeights(opened) : zoomed.weight) };
  /** @type {Box[][]} */
  const rows = zoomed.lineage.map((node) => [{ node, x: 0, width, crowd: undefined }]);
  for (;;) {
    /** @type {Box[]} */
    const row = [];
    for (const { node, x, crowd } of rows[rows.length - 1]) {
      if (!crowd) placeSiblings((node === zoomed && opened) || node.children, x, graph, row);
    }
    if (row.length === 0) return rows;
    rows.push(row);
  }
}
