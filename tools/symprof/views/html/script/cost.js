// Sums of samples, and the questions that the table and the details ask of them.
import { errorOf, runCount } from "./noise.js";
import { data, functionCount, stackFunctions, stackSites, stackStart } from "./profile.js";

const sampleWeights = Float64Array.from(data.values, Math.abs);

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
    const value = data.values[sample];
    if (value < 0) this.before -= value;
    else this.after += value;
    if (data.comparison) this.variance += data.variances[sample];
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
function newCosts() {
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
 * @param {number} fn
 * @returns {number[]} Those whose stack holds it.
 */
export function samplesThrough(samples, fn) {
  return samples.filter((sample) => {
    for (let at = stackStart[sample]; at < stackStart[sample + 1]; at++) {
      if (stackFunctions[at] === fn) return true;
    }
    return false;
  });
}

/**
 * @param {number[]} samples
 * @param {Int32Array} stacks Of sites, or of functions.
 * @param {(Costs | null)[]} costs By the same.
 */
function addToCosts(samples, stacks, costs) {
  for (const sample of samples) {
    const leaf = stackStart[sample + 1] - 1;
    for (let at = stackStart[sample]; at <= leaf; at++) {
      costs[stacks[at]]?.total.add(sample);
      if (at === leaf) costs[stacks[at]]?.self.add(sample);
    }
  }
}

/**
 * @param {number[]} samples
 * @returns {Costs[]} By function.
 */
export function functionCosts(samples) {
  const costs = Array.from({ length: functionCount }, newCosts);
  addToCosts(samples, stackFunctions, costs);
  return costs;
}

/** @typedef {{fn: number, cost: Cost}} Edge */

/**
 * @param {number[]} samples
 * @param {number} fn
 * @param {-1 | 1} direction To its callers, or to its callees.
 * @returns {Edge[]} Largest first, with none to itself.
 */
export function edgesOf(samples, fn, direction) {
  /** @type {Edge[]} */
  const edges = [];
  const positions = new Int32Array(functionCount).fill(-1);
  for (const sample of samples) {
    const end = stackStart[sample + 1] - Math.max(direction, 0);
    for (let at = stackStart[sample] + Math.max(-direction, 0); at < end; at++) {
      if (stackFunctions[at] !== fn) continue;
      const other = stackFunctions[at + direction];
      if (other === fn) continue;
      if (positions[other] < 0) positions[other] = edges.push({ fn: other, cost: new Cost() }) - 1;
      edges[positions[other]].cost.add(sample);
    }
  }
  return edges.sort((a, b) => Math.abs(b.cost.value) - Math.abs(a.cost.value));
}

/**
 * The lines of a function that are in one file, and match the other profile's in one way.
 * @typedef {{file: number, match: number, lines: Map<number, Costs>}} Listing
 */

/**
 * @param {number[]} samples
 * @param {number} fn
 * @returns {Listing[]} Matched lines first.
 */
export function lineCosts(samples, fn) {
  /** @type {Map<string, Listing>} */
  const listings = new Map();
  const bySite = data.sites.map((site) => {
    if (site[0] !== fn) return null;
    const [, file, line, , match] = site;
    const listing = entryOf(listings, `${file} ${match}`, () => ({
      file,
      match,
      lines: new Map(),
    }));
    return entryOf(listing.lines, line, newCosts);
  });
  addToCosts(samples, stackSites, bySite);
  return [...listings.values()].sort((a, b) => a.match - b.match);
}
