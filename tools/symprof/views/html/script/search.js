// Which frames a search finds, and which samples pass through them.
import { nameMatcher } from "../../name-matcher.js";
import { labelFrames, outsideFrames } from "./labels.js";
import { data, frames, isFunction, NO_FRAME, stackFunctions, stackStart } from "./profile.js";

export const MODULE_PREFIX = "module:";
/** `module::name` is a name. */
const MODULE_QUERY = new RegExp(`^${MODULE_PREFIX} *([^:].*)`);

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
  const outside = new Set(outsideFrames);
  const called = [...frames.keys()].filter((frame) => isFunction(frame) || outside.has(frame));
  const labels = split ? labelFrames(split) : [];
  const matches = nameMatcher(
    query,
    [...called, ...labels].map((frame) => frames[frame].name),
  );
  const found = frames.map(() => false);
  // Labels are a last resort: a thread named after a function would add all of its cost to that.
  for (const candidates of [called, labels]) {
    for (const frame of candidates) found[frame] = matches(frames[frame].name);
    if (found.includes(true)) break;
  }
  return found;
}

/**
 * @param {string} query
 * @returns {boolean[]} A module's whole name finds that module alone.
 */
function findByModule(query) {
  const { modules } = data;
  const matches = nameMatcher(query, modules);
  const isWhole = modules.includes(query);
  const wanted = modules.map((name) => (isWhole ? name === query : matches(name)));
  return frames.map(({ module }) => wanted[module] ?? false);
}

/**
 * @param {string} query
 * @param {string} split
 * @returns {Search | null} Null when nothing is searched for.
 */
export function searchFor(query, split) {
  if (!query) return null;
  const module = MODULE_QUERY.exec(query)?.[1];
  try {
    return { found: module ? findByModule(module) : findByName(query, split) };
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    return { found: frames.map(() => false), mistake: error.message.split(": ").at(-1) };
  }
}

/**
 * @param {boolean[]} found
 * @param {string} split
 * @returns {(sample: number) => boolean} Whether a sample has a found frame.
 */
export function foundTest(found, split) {
  const labels = labelFrames(split);
  return (sample) => {
    for (let at = stackStart[sample]; at < stackStart[sample + 1]; at++) {
      if (found[stackFunctions[at]]) return true;
    }
    const outside = outsideFrames[sample];
    return (outside !== NO_FRAME && found[outside]) || found[labels[data.sampleLabels[sample]]];
  };
}
