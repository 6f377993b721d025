// The profile's sample types, of which `data` holds one at a time.
import { data } from "./profile.js";

/** @type {import("./profile.js").SampleType[]} The page opens with the first. */
export const sampleTypes = [{ ...data }, ...data.otherTypes];

/** @type {(() => void)[]} */
const typeFollowers = [];

/**
 * For what is derived from the values. Followers run in the order in which they were added.
 * @param {() => void} derive It runs now, and after each change of type.
 */
export function followType(derive) {
  typeFollowers.push(derive);
  derive();
}

/** @returns {import("./profile.js").SampleType} The one in `data`, as it is for the whole run. */
export function wholeOfType() {
  return sampleTypes.find(({ values }) => values === data.values) ?? sampleTypes[0];
}

/** @param {string} name The first type stands in for an unknown one. */
export function useType(name) {
  const chosen = sampleTypes.find(({ type }) => type === name) ?? sampleTypes[0];
  if (chosen.values === data.values) return;
  Object.assign(data, chosen);
  for (const derive of typeFollowers) derive();
}
