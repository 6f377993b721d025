// What the details ask about one function: the costs of its callers, its callees and its lines.
import { Cost, entryOf, newCosts } from "./cost.js";
import { data, stackFunctions, stackSites, stackStart } from "./profile.js";

/** @typedef {import("./cost.js").Costs} Costs */
/** @typedef {{fn: number, cost: Cost}} Edge */

/**
 * The lines of a function that are in one file, and match the other profile's in one way.
 * @typedef {{file: number, match: number, lines: Map<number, Costs>}} Listing
 */

const newCost = () => new Cost();

/**
 * @param {Map<number, Cost>} costs By function.
 * @returns {Edge[]} Largest first.
 */
function edgesFrom(costs) {
  /** @type {Edge[]} */
  const edges = [];
  costs.forEach((cost, fn) => edges.push({ fn, cost }));
  return edges.sort((a, b) => Math.abs(b.cost.value) - Math.abs(a.cost.value));
}

/**
 * @param {Map<number, Cost>} edges
 * @param {number} other The function at the far end.
 * @param {number} sample
 */
function addToEdge(edges, other, sample) {
  entryOf(edges, other, newCost).add(sample);
}

/**
 * @param {Map<number, Listing>} listings By a key that puts matched lines first.
 * @param {number} site
 * @returns {Costs} Of its line.
 */
function costsOfSite(listings, site) {
  const [, file, line, , match] = data.sites[site];
  const key = match * data.files.length + file;
  const { lines } = entryOf(listings, key, () => ({ file, match, lines: new Map() }));
  return entryOf(lines, line, newCosts);
}

/**
 * @param {number[]} samples
 * @param {number} fn
 * @returns {{callers: Edge[], callees: Edge[], listings: Listing[]}} With no edge to itself.
 */
export function callsOf(samples, fn) {
  /** @type {Map<number, Cost>[]} */
  const [callers, callees] = [new Map(), new Map()];
  /** @type {Map<number, Listing>} */
  const listings = new Map();
  /** @type {Costs[]} */
  const bySite = new Array(data.sites.length);

  for (const sample of samples) {
    const root = stackStart[sample];
    const leaf = stackStart[sample + 1] - 1;
    for (let at = root; at <= leaf; at++) {
      if (stackFunctions[at] !== fn) continue;
      const line = (bySite[stackSites[at]] ??= costsOfSite(listings, stackSites[at]));
      line.total.add(sample);
      if (at > root) addToEdge(callers, stackFunctions[at - 1], sample);
      if (at < leaf) addToEdge(callees, stackFunctions[at + 1], sample);
      else line.self.add(sample);
    }
  }
  for (const edges of [callers, callees]) edges.delete(fn);
  return {
    callers: edgesFrom(callers),
    callees: edgesFrom(callees),
    listings: [...listings].sort((a, b) => a[0] - b[0]).map(([, listing]) => listing),
  };
}
