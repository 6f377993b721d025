// The way of each sample down the call tree. It is read from the stacks in place, so that inverting
// the tree copies none of them.
import { labelFrames, outsideFrames } from "./labels.js";
import {
  data,
  NO_FRAME,
  sampleCount,
  siteInlined,
  stackFunctions,
  stackSites,
  stackStart,
} from "./profile.js";

/**
 * @typedef {object} TreeShape
 * @property {boolean} inverted
 * @property {number} focus The function at which stacks are cut and merged, or NO_FRAME.
 * @property {string} split The label key that makes the first row, if any.
 */

export class CallPaths {
  /** By sample: where in the stacks its way begins, and how many functions it passes. */
  #first = new Int32Array(sampleCount);
  #length = new Int32Array(sampleCount);
  #direction;
  #labelFrames;

  /**
   * @param {number[]} samples
   * @param {TreeShape} shape
   */
  constructor(samples, { inverted, focus, split }) {
    this.inverted = inverted;
    this.#direction = inverted ? -1 : 1;
    this.#labelFrames = labelFrames(split);
    /** That of the first function. The root has depth 0. */
    this.firstDepth = split ? 2 : 1;
    /** Those that have a way. */
    this.samples = samples.filter((sample) => this.#findWay(sample, focus));
  }

  /**
   * @param {number} sample
   * @param {number} focus
   * @returns {boolean}
   */
  #findWay(sample, focus) {
    let at = this.inverted ? stackStart[sample + 1] - 1 : stackStart[sample];
    const stop = this.inverted ? stackStart[sample] - 1 : stackStart[sample + 1];
    if (focus !== NO_FRAME) {
      while (at !== stop && stackFunctions[at] !== focus) at += this.#direction;
    }
    this.#first[sample] = at;
    this.#length[sample] = Math.abs(stop - at);
    return at !== stop || focus === NO_FRAME;
  }

  /**
   * An inverted way leaves out the kernel and waits, so that it begins with the function that the
   * table and --text charge for them.
   * @param {number} sample
   * @param {number} depth From 1.
   * @returns {number} NO_FRAME if the way has ended.
   */
  frameAt(sample, depth) {
    const level = depth - this.firstDepth;
    if (level < 0) return this.#labelFrames[data.sampleLabels[sample]];
    const length = this.#length[sample];
    if (level < length) return stackFunctions[this.#first[sample] + this.#direction * level];
    return level === length && !this.inverted ? outsideFrames[sample] : NO_FRAME;
  }

  /**
   * @param {number} sample
   * @param {number} depth
   * @returns {boolean}
   */
  isInlinedAt(sample, depth) {
    const level = depth - this.firstDepth;
    if (level < 0 || level >= this.#length[sample]) return false;
    return siteInlined[stackSites[this.#first[sample] + this.#direction * level]] === 1;
  }
}
