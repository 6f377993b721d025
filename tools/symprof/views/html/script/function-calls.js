// What the details ask about one function: the costs of its callers, its callees and its lines.
import { Cost, entryOf, newCosts } from "./cost.js";
import { data, stackFunctions, stackSites, stackStart } from "./profile.js";

/** @typedef {import("./cost.js").Costs} Costs */
/** @typedef {{fn: number, cost: Cost}} Edge */

/**
 * The lines of a function that are in one file, and match the other profile's in one way.
 * @typedef {{file: number, match: number, lines: Map<number, Costs>}} Listing
 */

/**
 * @param {Map<number, Cost>} costs By function.
 * @returns {Edge[]} Largest first.
 */
function edgesFrom(costs) {
  const edges = Array.from(costs, ([fn, cost]) => ({ fn, cost }));
  return edges.sort((a, b) => Math.abs(b.cost.value) - Math.abs(a.cost.value));
}

/**
 * @param {number[]} samples In rising order.
 * @param {number} fn
 * @param {(sample: number, at: number) => void} visit Gets each place of it in their stacks.
 */
function forEachCall(samples, fn, visit) {
  let at = stackFunctions.indexOf(fn);
  for (const sample of samples) {
    for (; at >= 0 && at < stackStart[sample + 1]; at = stackFunctions.indexOf(fn, at + 1)) {
      if (at >= stackStart[sample]) visit(sample, at);
    }
    if (at < 0) return;
  }
}

/**
 * @param {number[]} samples
 * @param {number} fn
 * @returns {{callers: Edge[], callees: Edge[], listings: Listing[]}} With no edge to itself, and
 *   matched lines first.
 */
export function callsOf(samples, fn) {
  /** @type {Map<number, Cost>[]} */
  const [callers, callees] = [new Map(), new Map()];
  /** @type {Map<number, Listing>} */
  const listings = new Map();

  /** @type {(edges: Map<number, Cost>, other: number, sample: number) => void} */
  const addEdge = (edges, other, sample) => {
    if (other !== fn) entryOf(edges, other, () => new Cost()).add(sample);
  };
  forEachCall(samples, fn, (sample, at) => {
    const [, file, line, , match] = data.sites[stackSites[at]];
    const key = match * data.files.length + file;
    const { lines } = entryOf(listings, key, () => ({ file, match, lines: new Map() }));
    const { self, total } = entryOf(lines, line, newCosts);
    total.add(sample);
    if (at > stackStart[sample]) addEdge(callers, stackFunctions[at - 1], sample);
    if (at + 1 < stackStart[sample + 1]) addEdge(callees, stackFunctions[at + 1], sample);
    else self.add(sample);
  });
  return {
    callers: edgesFrom(callers),
    callees: edgesFrom(callees),
    listings: [...listings].sort((a, b) => a[0] - b[0]).map(([, listing]) => listing),
  };
}
