// The flags with which symprof selects the samples that the page has selected.
import { data } from "./profile.js";
import { sampleTypes } from "./sample-types.js";
import { state } from "./state.js";
import { stretchInForce } from "./stretch.js";
import { idleThreads } from "./track-list.js";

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
function labelPattern(label) {
  const [, text, number] = data.labels[label];
  // A comma would end the pattern, however it was escaped.
  return number ?? `^${text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(",", ".")}$`;
}

/**
 * @param {number[]} labels
 * @returns {string[]}
 */
function labelFlags(labels) {
  return [...new Set(labels.map((label) => data.labels[label][0]))].map((key) => {
    const patterns = labels.filter((label) => data.labels[label][0] === key).map(labelPattern);
    return `--tagfocus=${shellWord(`${key}=${patterns.join(",")}`)}`;
  });
}

/** @returns {string[]} In a stretch, --no-idle would judge each thread by that stretch alone. */
function idleFlags() {
  if (!stretchInForce()) return ["--no-idle"];
  const tids = [...idleThreads].map(({ tid }) => tid);
  return [`--tagignore=tid=${tids.join(",")}`, "--relative_percentages"];
}

/** @returns {string} */
export function equivalentFlags() {
  const { type, from, to, baseFrom, baseTo, noIdle, filters } = state;
  const times = stretchInForce() ? { "base-from": baseFrom, "base-to": baseTo, from, to } : {};
  return [
    ...(type === sampleTypes[0].type ? [] : [`--sample_index=${shellWord(type)}`]),
    ...Object.entries(times).flatMap(([flag, time]) => (time === null ? [] : `--${flag}=${time}`)),
    ...labelFlags(filters),
    ...(noIdle ? idleFlags() : []),
  ].join(" ");
}
