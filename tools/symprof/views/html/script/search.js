// Which frames a search finds, and how much of the profile passes through them.
import { costOf } from "./cost.js";
import { nameMatcher } from "../../name-matcher.js";
import { frames, functionCount, moduleName, stackFunctions, stackStart } from "./profile.js";

export const MODULE_PREFIX = "module:";

/**
 * @param {string} query
 * @returns {boolean[] | null} By frame; null when nothing is searched for.
 */
export function findFrames(query) {
  if (!query) return null;
  const matches = nameMatcher(query);
  const module = query.startsWith(MODULE_PREFIX) ? query.slice(MODULE_PREFIX.length) : null;
  return frames.map(
    ({ name }, frame) =>
      frame < functionCount && (module ? moduleName(frame) === module : matches(name)),
  );
}

/**
 * @param {number[]} samples
 * @param {boolean[]} found
 * @returns {import("./cost.js").Cost} Of the samples with a found frame, each counted once.
 */
export function foundCost(samples, found) {
  return costOf(
    samples.filter((sample) => {
      for (let at = stackStart[sample]; at < stackStart[sample + 1]; at++) {
        if (found[stackFunctions[at]]) return true;
      }
      return false;
    }),
  );
}
