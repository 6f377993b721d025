// What a thread can be doing, as the tracks colour it.
import { labelOf } from "./labels.js";
import { data } from "./profile.js";

/**
 * @typedef {object} Activity
 * @property {string} key With `value`, the label that says so.
 * @property {string} value Its colour is --VALUE-colour in style/timeline.css.
 * @property {string} legend
 * @property {string} title
 * @property {boolean} isHatched So that colours need not be told apart by hue alone.
 */

const HATCHED = ["cpu", "pipe", "child", "polling"];

/** @type {Activity[]} As they are stacked, from the bottom. */
export const ACTIVITIES = [
  ["mode", "user", "running", "Running"],
  ["mode", "kernel", "in the kernel", "Running in the kernel"],
  ["wait", "cpu", "no free core", "Waiting for a core"],
  ["wait", "lock", "lock", "Waiting for a lock"],
  ["wait", "disk", "disk", "Waiting for the disk"],
  ["wait", "network", "network", "Waiting for the network"],
  ["wait", "pipe", "pipe", "Waiting for a pipe"],
  ["wait", "condition", "condition", "Waiting for a condition"],
  ["wait", "child", "child", "Waiting for a child or a thread"],
  ["wait", "polling", "polling", "Polling for events"],
  ["wait", "sleep", "sleep", "Sleeping"],
  ["wait", "other", "other wait", "Waiting"],
].map(([key, value, legend, title]) => {
  return { key, value, legend, title, isHatched: HATCHED.includes(value) };
});

/** The activities before this one use a core. */
export const FIRST_WAIT = ACTIVITIES.findIndex(({ key }) => key === "wait");

/**
 * @param {number} sample
 * @param {string} key
 * @returns {string} The value of its label, or "".
 */
export function labelText(sample, key) {
  const label = labelOf(sample, key);
  return label === undefined ? "" : data.labels[label][1];
}

/**
 * @param {string} wait A value of the label.
 * @returns {Activity | undefined}
 */
export function activityOfWait(wait) {
  return ACTIVITIES.find(({ key, value }) => key === "wait" && value === wait);
}

/**
 * @param {number} sample
 * @returns {number}
 */
function findActivity(sample) {
  const [wait, isBlocked] = [labelText(sample, "wait"), labelText(sample, "state") === "blocked"];
  // A program may have a label called "wait" of its own.
  if (!isBlocked && wait !== "cpu") return Number(labelText(sample, "mode") === "kernel");
  const known = activityOfWait(wait);
  return known ? ACTIVITIES.indexOf(known) : ACTIVITIES.length - 1;
}

/**
 * @param {number} set
 * @returns {string[]} The locks that its thread held while others waited for them.
 */
function locksOfSet(set) {
  const labels = data.labelSets[set].map((label) => data.labels[label]);
  return labels.filter(([key]) => key === "held_lock").map(([, lock]) => lock);
}

const setLocks = data.timeline ? [...data.labelSets.keys()].map(locksOfSet) : [];

export const hasHolders = setLocks.some((locks) => locks.length > 0);

/**
 * @param {number} sample
 * @returns {string[]}
 */
export function heldLocks(sample) {
  return setLocks[data.sampleLabels[sample]];
}

/** @type {number[]} */
const setActivities = [];

/** By sample: its place in ACTIVITIES. */
export const sampleActivities = Uint8Array.from(
  data.timeline ? data.sampleLabels : [],
  (set, sample) => (setActivities[set] ??= findActivity(sample)),
);
