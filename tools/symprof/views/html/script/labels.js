// The labels of samples: which there are, and which samples a choice of them keeps.
import { Cost, entryOf, ownValues } from "./cost.js";
import {
  BLOCKED_FRAME,
  data,
  FIRST_LABEL_FRAME,
  frames,
  KERNEL_FRAME,
  NO_FRAME,
  READY_FRAME,
  sampleCount,
  stackFunctions,
  stackStart,
  UNLABELLED_FRAME,
} from "./profile.js";
import { followType } from "./sample-types.js";

const STANDARD_KEYS = ["program", "pid_ns", "pid", "thread", "tid", "mode", "state", "wait"];
/** It says how blocks were recorded, and nothing about the program. */
const INTERVAL_KEY = "heap_interval";

const idleSets = new Set(data.idleSamples?.map((sample) => data.sampleLabels[sample]));
export const hasIdleThreads = idleSets.size > 0;

/** @type {Map<string, number[]>} The keys that tell samples apart, each with its labels, heaviest first. */
export let labelsByKey = new Map();
followType(() => (labelsByKey = findUsefulKeys()));

/** By sample: the frame of the kernel or of a wait, if its time was spent there; or NO_FRAME. */
export const outsideFrames = findOutsideFrames();

/**
 * @param {Iterable<number>} samples
 * @returns {Cost[]} What carries each label, by label number; without errors.
 */
export function labelCosts(samples) {
  const costs = data.labels.map(() => new Cost());
  const [before, after] = [0, 1].map(() => new Float64Array(data.labelSets.length));
  for (const sample of samples) {
    const value = ownValues[sample];
    (value < 0 ? before : after)[data.sampleLabels[sample]] += Math.abs(value);
  }
  data.labelSets.forEach((labels, set) => {
    for (const label of labels) {
      costs[label].before += before[set];
      costs[label].after += after[set];
    }
  });
  return costs;
}

/** @returns {Map<string, number[]>} */
function findUsefulKeys() {
  const samples = samplesWith([]);
  const costs = labelCosts(samples);
  const sets = [...new Set(samples.map((sample) => data.labelSets[data.sampleLabels[sample]]))];
  /** @type {Map<string, number[]>} */
  const keys = new Map(STANDARD_KEYS.map((key) => [key, []]));
  data.labels.forEach(([key], label) => {
    if (costs[label].weight > 0 && key !== INTERVAL_KEY) entryOf(keys, key, () => []).push(label);
  });
  for (const [key, labels] of keys) {
    labels.sort((a, b) => costs[b].weight - costs[a].weight);
    if (labels.every((label) => sets.every((set) => set.includes(label)))) keys.delete(key);
  }
  return keys;
}

/** @returns {Int32Array} */
function findOutsideFrames() {
  /** @type {(key: string, value: string) => boolean[]} */
  const setsWith = (key, value) =>
    data.labelSets.map((set) =>
      set.some((label) => data.labels[label][0] === key && data.labels[label][1] === value),
    );
  const [inKernel, blocked] = [setsWith("mode", "kernel"), setsWith("state", "blocked")];
  const [running, lacksCore] = [setsWith("state", "running"), setsWith("wait", "cpu")];
  return Int32Array.from(data.sampleLabels, (set, sample) => {
    if (running[set] && lacksCore[set]) return READY_FRAME;
    if (!inKernel[set]) return blocked[set] ? BLOCKED_FRAME : NO_FRAME;
    const leaf = frames[stackFunctions[stackStart[sample + 1] - 1]];
    return leaf?.kind === "kernel" ? NO_FRAME : KERNEL_FRAME;
  });
}

/**
 * @param {number} sample
 * @param {string} key
 * @returns {number | undefined}
 */
export function labelOf(sample, key) {
  return data.labelSets[data.sampleLabels[sample]].find((label) => data.labels[label][0] === key);
}

/**
 * @param {number} sample
 * @returns {boolean} Whether its thread did nothing but wait for work.
 */
export function isIdle(sample) {
  return idleSets.has(data.sampleLabels[sample]);
}

/**
 * @param {number[]} labels
 * @param {boolean} noIdle
 * @returns {boolean[]} For each label set, whether it has one of them for each of their keys.
 */
export function setsKeptBy(labels, noIdle) {
  /** @type {Map<string, Set<number>>} */
  const byKey = new Map();
  for (const label of labels) entryOf(byKey, data.labels[label][0], () => new Set()).add(label);
  const choices = [...byKey.values()];
  return data.labelSets.map(
    (set, place) =>
      !(noIdle && idleSets.has(place)) && choices.every((any) => set.some((own) => any.has(own))),
  );
}

/**
 * @param {number[]} labels
 * @returns {number} The value of the samples that they keep, in this type and stretch.
 */
export function valueWith(labels) {
  return samplesWith(labels).reduce((sum, sample) => sum + ownValues[sample], 0);
}

/**
 * @param {number[]} labels
 * @param {boolean} [noIdle]
 * @returns {number[]} The samples of this type and stretch that they keep.
 */
export function samplesWith(labels, noIdle = false) {
  const kept = setsKeptBy(labels, noIdle);
  const samples = [];
  for (let sample = 0; sample < sampleCount; sample++) {
    if (ownValues[sample] !== 0 && kept[data.sampleLabels[sample]]) samples.push(sample);
  }
  return samples;
}

/**
 * @param {string} key
 * @returns {number[]} For each label set, the frame of its label with that key.
 */
export function labelFrames(key) {
  return data.labelSets.map((set) => {
    const label = set.find((candidate) => data.labels[candidate][0] === key);
    return label === undefined ? UNLABELLED_FRAME : FIRST_LABEL_FRAME + label;
  });
}
