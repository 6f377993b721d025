// Which frames a search finds, and how much of the profile passes through them.
import { nameMatcher } from "../../name-matcher.js";
import { costOf } from "./cost.js";
import { labelFrames, outsideFrames } from "./labels.js";
import {
  data,
  frames,
  isFunction,
  moduleName,
  NO_FRAME,
  stackFunctions,
  stackStart,
} from "./profile.js";

export const MODULE_PREFIX = "module:";

/**
 * @typedef {object} Search
 * @property {boolean[]} found By frame.
 * @property {string} [mistake] Why the query is no regular expression.
 */

/**
 * @param {string} query
 * @param {string} split The key whose labels have boxes.
 * @returns {boolean[]}
 */
function findByName(query, split) {
  const names = frames.map(({ name }) => name);
  const matches = nameMatcher(query, names);
  const found = frames.map(({ name, kind }) => kind !== "group" && matches(name));
  // Only as a last resort: a thread named after a function would add all of its cost to that.
  if (split && !found.includes(true)) {
    for (const frame of labelFrames(split)) found[frame] = matches(names[frame]);
  }
  return found;
}

/**
 * @param {string} query
 * @param {string} split
 * @returns {Search | null} Null when nothing is searched for.
 */
export function searchFor(query, split) {
  if (!query) return null;
  const module = query.startsWith(MODULE_PREFIX) && query.slice(MODULE_PREFIX.length).trim();
  try {
    if (!module || module.startsWith(":")) return { found: findByName(query, split) };
    const isWhole = data.modules.includes(module);
    const matches = isWhole ? null : nameMatcher(module, data.modules);
    /** @type {(name: string) => boolean} */
    const wanted = (name) => (matches ? matches(name) : name === module);
    return { found: frames.map((_, frame) => isFunction(frame) && wanted(moduleName(frame))) };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return { found: frames.map(() => false), mistake: error.message.split(": ").at(-1) };
  }
}

/**
 * @param {number[]} samples
 * @param {boolean[]} found
 * @param {string} split
 * @returns {import("./cost.js").Cost} Of the samples with a found frame, each counted once.
 */
export function foundCost(samples, found, split) {
  const labels = labelFrames(split);
  return costOf(
    samples.filter((sample) => {
      for (let at = stackStart[sample]; at < stackStart[sample + 1]; at++) {
        if (found[stackFunctions[at]]) return true;
      }
      const outside = outsideFrames[sample];
      return (outside !== NO_FRAME && found[outside]) || found[labels[data.sampleLabels[sample]]];
    }),
  );
}
