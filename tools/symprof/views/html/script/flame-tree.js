// The tree behind the flame graph. A node finds its children only when they are to be drawn, so a
// redraw costs what is on the screen, not what is in the profile.
import { costOf, entryOf } from "./cost.js";
import { findInLabelSets } from "./labels.js";
import {
  BLOCKED_FRAME,
  data,
  FIRST_LABEL_FRAME,
  frames,
  KERNEL_FRAME,
  ROOT_FRAME,
  sampleCount,
  siteInlined,
  stackFunctions,
  STACKLESS_FRAME,
  stackSites,
  stackStart,
  UNLABELLED_FRAME,
} from "./profile.js";
import { NO_FUNCTION } from "./state.js";

/**
 * The way of sample S down the graph is steps[start[S] .. end[S]). A step is twice its frame,
 * plus one if the call was inlined.
 * @typedef {{steps: Int32Array, start: Int32Array, end: Int32Array}} Paths
 */

export class FlameNode {
  /** @type {FlameNode[] | undefined} */
  #children;
  #paths;

  /**
   * @param {Paths} paths
   * @param {FlameNode | null} parent
   * @param {number} frame
   * @param {number[]} samples
   */
  constructor(paths, parent, frame, samples) {
    this.#paths = paths;
    this.parent = parent;
    this.frame = frame;
    this.samples = samples;
    /** @type {number} */
    this.depth = parent ? parent.depth + 1 : 0;
    this.cost = costOf(samples);
    this.inlined =
      parent !== null &&
      samples.every((sample) => paths.steps[paths.start[sample] + parent.depth] & 1);
  }

  /** Heaviest first. */
  get children() {
    return (this.#children ??= this.#findChildren());
  }

  #findChildren() {
    const { steps, start, end } = this.#paths;
    /** @type {Map<number, number[]>} */
    const byFrame = new Map();
    for (const sample of this.samples) {
      const at = start[sample] + this.depth;
      if (at < end[sample]) entryOf(byFrame, steps[at] >> 1, () => []).push(sample);
    }
    return [...byFrame]
      .map(([frame, samples]) => new FlameNode(this.#paths, this, frame, samples))
      .sort(
        (a, b) =>
          b.cost.weight - a.cost.weight || (frames[a.frame].name < frames[b.frame].name ? -1 : 1),
      );
  }

  /** Of the samples that go no further, or only into the kernel or a wait. */
  get endingCost() {
    const { steps, start, end } = this.#paths;
    return costOf(
      this.samples.filter((sample) => {
        const at = start[sample] + this.depth;
        return at === end[sample] || [KERNEL_FRAME, BLOCKED_FRAME].includes(steps[at] >> 1);
      }),
    );
  }

  /** The frames that lead here from the root. */
  get path() {
    const path = [];
    for (let node = /** @type {FlameNode} */ (this); node.parent; node = node.parent) {
      path.push(node.frame);
    }
    return path.reverse();
  }

  /**
   * @param {number[]} path
   * @returns {FlameNode} As far along it as this tree goes.
   */
  descend(path) {
    let node = /** @type {FlameNode} */ (this);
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
 * @param {Pick<import("./state.js").State, "inverted" | "focus" | "group">} shape
 * @returns {FlameNode}
 */
export function buildFlameTree(samples, { inverted, focus, group }) {
  const inKernel = findInLabelSets("mode", "kernel");
  const blocked = findInLabelSets("state", "blocked");
  const groups = findInLabelSets(group);
  const steps = new Int32Array(stackSites.length + 2 * sampleCount);
  const start = new Int32Array(sampleCount);
  const end = new Int32Array(sampleCount);
  const direction = inverted ? -1 : 1;
  const shown = [];
  let size = 0;

  for (const sample of samples) {
    let at = inverted ? stackStart[sample + 1] - 1 : stackStart[sample];
    const stop = inverted ? stackStart[sample] - 1 : stackStart[sample + 1];
    if (focus !== NO_FUNCTION) {
      while (at !== stop && stackFunctions[at] !== focus) at += direction;
      if (at === stop) continue;
    }
    const labelSet = data.sampleLabels[sample];
    const label = groups[labelSet];
    start[sample] = size;
    if (group)
      steps[size++] = 2 * (label === undefined ? UNLABELLED_FRAME : FIRST_LABEL_FRAME + label);
    const outside =
      inKernel[labelSet] !== undefined
        ? stackFunctions[stackStart[sample + 1] - 1] !== STACKLESS_FRAME && KERNEL_FRAME
        : blocked[labelSet] !== undefined && BLOCKED_FRAME;
    if (outside && inverted && focus === NO_FUNCTION) steps[size++] = 2 * outside;
    for (; at !== stop; at += direction) {
      steps[size++] = 2 * stackFunctions[at] + siteInlined[stackSites[at]];
    }
    if (outside && !inverted) steps[size++] = 2 * outside;
    end[sample] = size;
    shown.push(sample);
  }
  return new FlameNode({ steps, start, end }, null, ROOT_FRAME, shown);
}
