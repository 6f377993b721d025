// The tree behind the flame graph and the tree table. A node finds its children only when they are
// to be shown, so a redraw costs what is on the screen, not what is in the profile.
import { CallPaths } from "./call-paths.js";
import { costOf, sampleWeights, weightOf } from "./cost.js";
import { outsideFrames } from "./labels.js";
import { compareNames, frames, isFunction, NO_FRAME, ROOT_FRAME } from "./profile.js";

/** A chain of nodes is a trunk as long as it holds this much of the cost. */
const TRUNK_SHARE = 0.9;

/** By frame: its place among the children that were last sorted out. Faster than a map for each. */
const childPlaces = new Int32Array(frames.length);

export class CallNode {
  /** @type {CallNode[] | undefined} */
  #children;
  /** @type {import("./cost.js").Cost | undefined} */
  #cost;

  /**
   * @param {CallPaths} paths
   * @param {CallNode | null} parent
   * @param {number} frame
   * @param {number[]} samples
   */
  constructor(paths, parent, frame, samples) {
    this.paths = paths;
    this.parent = parent;
    this.frame = frame;
    this.samples = samples;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.weight = weightOf(samples);
  }

  get cost() {
    return (this.#cost ??= costOf(this.samples));
  }

  /** Of the samples that go no further, or only into the kernel or a wait. */
  get endingCost() {
    const next = this.depth + 1;
    if (next < this.paths.firstDepth) return costOf([]);
    return costOf(this.samples.filter((sample) => !isFunction(this.paths.frameAt(sample, next))));
  }

  get inlined() {
    const { paths, samples, depth } = this;
    return isFunction(this.frame) && samples.every((sample) => paths.isInlinedAt(sample, depth));
  }

  /** Whether it stands for the kernel and waits too, which have no nodes in an inverted tree. */
  get holdsOutside() {
    return this.paths.inverted && this.depth === this.paths.firstDepth;
  }

  /**
   * @param {number} frame One of outsideFrames.
   * @returns {number[]}
   */
  samplesOutside(frame) {
    return this.samples.filter((sample) => outsideFrames[sample] === frame);
  }

  /** Heaviest first. */
  get children() {
    return (this.#children ??= this.#findChildren());
  }

  #findChildren() {
    /** @type {CallNode[]} */
    const children = [];
    for (const sample of this.samples) {
      const frame = this.paths.frameAt(sample, this.depth + 1);
      if (frame === NO_FRAME) continue;
      const sibling = children[childPlaces[frame]];
      if (sibling?.frame === frame) sibling.#add(sample);
      else childPlaces[frame] = children.push(new CallNode(this.paths, this, frame, [sample])) - 1;
    }
    return children.sort((a, b) => b.weight - a.weight || compareNames(a.frame, b.frame));
  }

  /** @param {number} sample */
  #add(sample) {
    this.samples.push(sample);
    this.weight += sampleWeights[sample];
  }

  /** The nodes from the root to this one. */
  get lineage() {
    const nodes = [];
    for (let node = /** @type {CallNode | null} */ (this); node; node = node.parent) {
      nodes.push(node);
    }
    return nodes.reverse();
  }

  /** The frames that lead here from the root. */
  get path() {
    return this.lineage.slice(1).map((node) => node.frame);
  }

  /** The end of the trunk that begins here. */
  get fork() {
    let node = /** @type {CallNode} */ (this);
    while (node.children[0]?.weight > TRUNK_SHARE * this.weight) node = node.children[0];
    return node;
  }

  /**
   * @param {number[]} path
   * @returns {CallNode} As far along it as this tree goes.
   */
  descend(path) {
    let node = /** @type {CallNode} */ (this);
    for (const frame of path) {
      const child = node.children.find((candidate) => candidate.frame === frame);
      if (!child) break;
      node = child;
    }
    return node;
  }
}

/**
 * @param {number[]} samples
 * @param {import("./call-paths.js").TreeShape} shape
 * @returns {CallNode}
 */
export function buildCallTree(samples, shape) {
  const paths = new CallPaths(samples, shape);
  return new CallNode(paths, null, ROOT_FRAME, paths.samples);
}
