// Sums of samples, and the questions that the table and the details ask of them.
import { data, functionCount, siteFunction, stackSites, stackStart } from "./profile.js";

/** Standard deviations that hold 95% of a normal distribution. */
const CONFIDENCE_Z = 1.96;

export class Cost {
  after = 0;
  before = 0;
  variance = 0;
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
    return CONFIDENCE_Z * Math.sqrt(this.variance);
  }

  get withinError() {
    return Math.abs(this.value) <= this.error;
  }
}

/** @typedef {{self: Cost, total: Cost}} Costs */

/** @returns {Cost} */
function newCost() {
  return new Cost();
}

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
 * @returns {Costs[]} By function.
 */
export function functionCosts(samples) {
  const costs = Array.from({ length: functionCount }, newCosts);
  for (const sample of samples) {
    const end = stackStart[sample + 1];
    for (let at = stackStart[sample]; at < end; at++) {
      const { self, total } = costs[siteFunction[stackSites[at]]];
      total.add(sample);
      if (at === end - 1) self.add(sample);
    }
  }
  return costs;
}

/**
 * @typedef {object} Surroundings
 * @property {Map<number, Cost>} callers By function.
 * @property {Map<number, Cost>} callees By function.
 * @property {Map<number, Map<number, Costs>>} lines By file and line.
 */

/**
 * @param {Map<number, Cost>} edges
 * @param {number} fn Gets no edge to itself.
 * @returns {(site: number, sample: number) => void}
 */
function edgeAdder(edges, fn) {
  /** @type {Cost[]} */
  const byFunction = new Array(functionCount);
  return (site, sample) => {
    const other = siteFunction[site];
    if (other !== fn) (byFunction[other] ??= entryOf(edges, other, newCost)).add(sample);
  };
}

/**
 * @param {number[]} samples
 * @param {number} fn
 * @returns {Surroundings}
 */
export function surroundingsOf(samples, fn) {
  /** @type {Surroundings} */
  const found = { callers: new Map(), callees: new Map(), lines: new Map() };
  // Recursion can bring the function round a million times, so the loop looks up only in arrays.
  /** @type {Costs[]} */
  const bySite = new Array(data.sites.length);
  /** @type {(site: number) => Costs} */
  const lineOf = (site) => {
    const [, file, line] = data.sites[site];
    return entryOf(
      entryOf(found.lines, file, () => new Map()),
      line,
      newCosts,
    );
  };
  const [addCaller, addCallee] = [found.callers, found.callees].map((edges) =>
    edgeAdder(edges, fn),
  );
  for (const sample of samples) {
    const start = stackStart[sample];
    const leaf = stackStart[sample + 1] - 1;
    for (let at = start; at <= leaf; at++) {
      const site = stackSites[at];
      if (siteFunction[site] !== fn) continue;
      const line = (bySite[site] ??= lineOf(site));
      line.total.add(sample);
      if (at > start) addCaller(stackSites[at - 1], sample);
      if (at < leaf) addCallee(stackSites[at + 1], sample);
      else line.self.add(sample);
    }
  }
  return found;
}
