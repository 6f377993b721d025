// Sums of samples.
import { errorOf, noiseName, runCount } from "./noise.js";
import { data, functionCount, stackFunctions, stackStart } from "./profile.js";
import { followType } from "./sample-types.js";

/** By sample: its value in the type and the stretch of time that are shown. */
export const ownValues = new Float64Array(data.values.length);
followType(() => ownValues.set(data.values));

/** The same once samples are pooled, and that without its sign. Costs are sums of these. */
const sampleValues = new Float64Array(data.values.length);
export const sampleWeights = new Float64Array(data.values.length);

/**
 * @param {number} sample
 * @param {number} value
 */
export function setValue(sample, value) {
  sampleValues[sample] = value;
  sampleWeights[sample] = Math.abs(value);
}

export class Cost {
  after = 0;
  before = 0;
  variance = 0;
  /** @type {Float64Array | null} By run, if the sides are repeated runs. */
  runSums = null;
  #lastSample = -1;

  /**
   * Adding a sample again does nothing, so recursion counts once.
   * @param {number} sample
   */
  add(sample) {
    if (sample === this.#lastSample) return;
    this.#lastSample = sample;
    const value = sampleValues[sample];
    if (value < 0) this.before -= value;
    else this.after += value;
    if (noiseName) this.variance += data.variances[sample];
    if (runCount > 0) {
      (this.runSums ??= new Float64Array(runCount))[data.sampleRuns[sample]] += Math.abs(value);
    }
  }

  /** The cost itself or, in a comparison, its change. */
  get value() {
    return this.after - this.before;
  }

  /** Both profiles count, so that code which has gone still takes room. */
  get weight() {
    return this.after + this.before;
  }

  get error() {
    return errorOf(this);
  }

  get withinError() {
    return Math.abs(this.value) <= this.error;
  }
}

/** @typedef {{self: Cost, total: Cost}} Costs */

/** @returns {Costs} */
export function newCosts() {
  return { self: new Cost(), total: new Cost() };
}

/**
 * @template K, V
 * @param {Map<K, V>} map
 * @param {K} key
 * @param {() => V} create
 * @returns {V}
 */
export function entryOf(map, key, create) {
  let entry = map.get(key);
  if (entry === undefined) map.set(key, (entry = create()));
  return entry;
}

/**
 * @param {Iterable<number>} samples
 * @returns {Cost}
 */
export function costOf(samples) {
  const cost = new Cost();
  for (const sample of samples) cost.add(sample);
  return cost;
}

/**
 * @param {number[]} samples
 * @returns {number} The weight of their cost, found faster.
 */
export function weightOf(samples) {
  let weight = 0;
  for (const sample of samples) weight += sampleWeights[sample];
  return weight;
}

/**
 * @param {number[]} samples
 * @returns {Costs[]} By function.
 */
export function functionCosts(samples) {
  const costs = Array.from({ length: functionCount }, newCosts);
  for (const sample of samples) {
    const leaf = stackStart[sample + 1] - 1;
    for (let at = stackStart[sample]; at <= leaf; at++) {
      costs[stackFunctions[at]].total.add(sample);
      if (at === leaf) costs[stackFunctions[at]].self.add(sample);
    }
  }
  return costs;
}
