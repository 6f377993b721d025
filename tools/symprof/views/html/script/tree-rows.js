// Which nodes of the call tree are open, and so which rows the tree table has.
import { compareCosts } from "./order.js";

/** @typedef {import("./call-tree.js").CallNode} CallNode */
/** @typedef {[depth: number, frame: number][]} Outline Open nodes, each after its parent. */

export class TreeRows {
  /** @type {Set<CallNode>} */
  #open = new Set();

  /** @param {CallNode} root */
  constructor(root) {
    this.root = root;
    this.openDownTo(root.fork);
  }

  /**
   * @param {CallNode} node
   * @returns {boolean}
   */
  isOpen(node) {
    return this.#open.has(node);
  }

  /** @param {CallNode} node */
  toggle(node) {
    if (!this.#open.delete(node)) this.#open.add(node);
  }

  /** @param {CallNode} node */
  openDownTo(node) {
    for (const above of node.lineage) this.#open.add(above);
  }

  /**
   * @param {string} order Of siblings.
   * @returns {CallNode[]}
   */
  list(order) {
    const rows = [];
    const pending = [this.root];
    for (let node; (node = pending.pop());) {
      rows.push(node);
      if (!this.isOpen(node)) continue;
      const children = [...node.children].sort((a, b) => compareCosts(a.cost, b.cost, order));
      for (const child of children.reverse()) pending.push(child);
    }
    return rows;
  }

  /**
   * @param {CallNode[]} rows From list.
   * @returns {Outline} It outlives the tree, which Back may have to build again.
   */
  outlineOf(rows) {
    return rows.filter((node) => this.isOpen(node)).map((node) => [node.depth, node.frame]);
  }

  /** @param {Outline} outline */
  reopen(outline) {
    const lineage = [this.root];
    this.#open.clear();
    for (const [depth, frame] of outline) {
      if (depth > 0) lineage[depth] = lineage[depth - 1].descend([frame]);
      this.#open.add(lineage[depth]);
    }
  }
}
