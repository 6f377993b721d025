// The flags with which symprof selects the samples that the page has selected.
import { data } from "./profile.js";
import { sampleTypes } from "./sample-types.js";
import { state } from "./state.js";
import { stretchInForce } from "./stretch.js";

/**
 * @param {string} word
 * @returns {string} Safe to paste into a shell.
 */
function shellWord(word) {
  return /^[\w=.,:/+-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/**
 * @param {number} label
 * @returns {string}
 */
function labelFlag(label) {
  const [key, text, number] = data.labels[label];
  // A comma would end the pattern, however it was escaped.
  const pattern = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(",", ".");
  return `--tagfocus=${shellWord(`${key}=${number ?? `^${pattern}$`}`)}`;
}

/** @returns {string} */
export function equivalentFlags() {
  const { type, from, to, baseFrom, baseTo, noIdle, filters } = state;
  const times = stretchInForce() ? { base_from: baseFrom, base_to: baseTo, from, to } : {};
  return [
    ...(type === sampleTypes[0].type ? [] : [`--sample_index=${shellWord(type)}`]),
    ...Object.entries(times).flatMap(([flag, time]) => (time === null ? [] : `--${flag}=${time}`)),
    ...(noIdle ? ["--no-idle"] : []),
    ...filters.map(labelFlag),
  ].join(" ");
}
