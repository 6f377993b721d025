// The labels of samples: which there are, and which samples a choice of them keeps.
import { Cost, entryOf } from "./cost.js";
import { data, sampleCount } from "./profile.js";

const STANDARD_KEYS = ["program", "pid_ns", "pid", "thread", "tid", "mode", "state"];

/** What carries each label, by label number. */
export const labelCosts = data.labels.map(() => new Cost());
for (let sample = 0; sample < sampleCount; sample++) {
  for (const label of data.labelSets[data.sampleLabels[sample]]) labelCosts[label].add(sample);
}

/** The keys that tell samples apart, each with its labels, heaviest first. */
export const labelsByKey = findUsefulKeys();

/** @returns {Map<string, number[]>} */
function findUsefulKeys() {
  /** @type {Map<string, number[]>} */
  const keys = new Map(STANDARD_KEYS.map((key) => [key, []]));
  data.labels.forEach(([key], label) => entryOf(keys, key, () => []).push(label));
  for (const [key, labels] of keys) {
    labels.sort((a, b) => labelCosts[b].weight - labelCosts[a].weight);
    if (labels.every((label) => data.labelSets.every((set) => set.includes(label)))) {
      keys.delete(key);
    }
  }
  return keys;
}

/**
 * @param {number[]} labels
 * @returns {number[]} The samples that carry all of them.
 */
export function samplesWith(labels) {
  const kept = data.labelSets.map((set) => labels.every((label) => set.includes(label)));
  return [...data.sampleLabels.keys()].filter((sample) => kept[data.sampleLabels[sample]]);
}

/**
 * @param {string} key
 * @param {string} [value]
 * @returns {(number | undefined)[]} For each label set, its label with that key and value.
 */
export function findInLabelSets(key, value) {
  /** @type {(label: number) => boolean} */
  const wanted = (label) =>
    data.labels[label][0] === key && (value === undefined || data.labels[label][1] === value);
  return data.labelSets.map((set) => set.find(wanted));
}
