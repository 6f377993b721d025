// Where in the call tree the frames of a search are, however deep or narrow.
import { entryOf, weightOf } from "./cost.js";
import { outsideFrames } from "./labels.js";
import { NO_FRAME, sampleCount } from "./profile.js";

/** @typedef {import("./call-tree.js").CallNode} CallNode */

export class TreeMatches {
  #root;
  /** By sample: the depth of the last match on its way, or 0. */
  #deepest = new Int32Array(sampleCount);
  /** @type {Map<CallNode, number>} */
  #weightsBelow = new Map();
  /** @type {CallNode[] | undefined} */
  #stops;

  /**
   * @param {CallNode} root
   * @param {boolean[]} found By frame.
   */
  constructor(root, found) {
    const { paths, samples } = root;
    this.#root = root;
    this.found = found;
    for (const sample of samples) {
      if (paths.inverted && this.#isFoundOutside(sample)) {
        this.#deepest[sample] = paths.firstDepth + 1;
      }
      for (let depth = 1, frame; (frame = paths.frameAt(sample, depth)) !== NO_FRAME; depth++) {
        if (found[frame]) this.#deepest[sample] = Math.max(this.#deepest[sample], depth);
      }
    }
  }

  /**
   * @param {number} sample
   * @returns {boolean}
   */
  #isFoundOutside(sample) {
    return outsideFrames[sample] !== NO_FRAME && this.found[outsideFrames[sample]];
  }

  /**
   * @param {CallNode} node
   * @returns {number} How much of it leads on to a match.
   */
  weightBelow(node) {
    return entryOf(this.#weightsBelow, node, () =>
      weightOf(node.samples.filter((sample) => this.#deepest[sample] > node.depth)),
    );
  }

  /**
   * @param {CallNode} node
   * @returns {boolean}
   */
  #isStop(node) {
    if (node.holdsOutside && node.samples.some((each) => this.#isFoundOutside(each))) return true;
    if (!this.found[node.frame]) return false;
    for (let above = node.parent; above; above = above.parent) {
      if (above.frame === node.frame) return false;
    }
    return true;
  }

  /** The matches to step through, heaviest first. A recursion counts once. */
  get stops() {
    if (this.#stops) return this.#stops;
    const reached = [this.#root];
    for (const node of reached) {
      if (this.weightBelow(node) > 0) for (const child of node.children) reached.push(child);
    }
    this.#stops = reached.filter((node) => this.#isStop(node));
    return this.#stops.sort((a, b) => b.weight - a.weight);
  }
}
