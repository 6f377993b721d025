// Which tracks there are, in what order, and which of them are folded away.
import { isIdle } from "./labels.js";
import {
  eventEnds,
  eventSamples,
  eventStarts,
  processes,
  processTitle,
  threads,
  threadTitle,
} from "./timeline.js";

/** @typedef {import("./timeline.js").Process} Process */
/** @typedef {import("./timeline.js").Thread} Thread */
/** @typedef {import("./timeline.js").Span} Span */

/**
 * @typedef {object} Track
 * @property {"all" | "process" | "thread" | "heap"} kind
 * @property {string} title
 * @property {Thread[]} threads Those that it sums.
 * @property {Process} [process]
 * @property {boolean} [isNested] Under the track of its process.
 */

/** @type {Set<Process>} */
export const foldedProcesses = new Set();

export const idleThreads = new Set(threads.filter(({ first }) => isIdle(eventSamples[first])));

const shownProcesses = processes.filter(({ threads, heap }) => threads.length > 0 || heap);
const foldable = shownProcesses.filter(({ threads }) => threads.length > 1);
export const hasFolds = shownProcesses.length > 1 && foldable.length > 0;

/**
 * @param {Process} process
 * @param {Thread[]} shown
 * @param {Span} view
 * @returns {Track[]} The first stands for the process. One with a single track needs no other.
 */
function tracksOfProcess(process, shown, view) {
  const title = processTitle(process);
  /** @type {Track[]} */
  const parts = shown.map((thread) => {
    return { kind: "thread", title: threadTitle(thread), threads: [thread], process };
  });
  const isAlone = shownProcesses.length === 1;
  if (isAlone) return parts;
  const hasHeap = process.heap && process.heap.times[0] <= view.to && process.ended >= view.from;
  /** @type {Track[]} */
  const heap = hasHeap ? [{ kind: "heap", title: "Heap in use", threads: [], process }] : [];
  /** @type {(track: Track) => Track} */
  const nested = (track) => ({ ...track, isNested: true });
  if (process.threads.length === 0) return heap.map((track) => ({ ...track, title }));
  if (shown.length === 0 && !hasHeap) return [];
  if (process.threads.length === 1 && shown.length === 1) {
    return [{ ...parts[0], title }, ...heap.map(nested)];
  }
  const inner = foldedProcesses.has(process) ? [] : [...heap, ...parts].map(nested);
  return [{ kind: "process", title, threads: shown, process }, ...inner];
}

/**
 * @param {boolean} hidesIdle
 * @param {Span} view Threads that ended before it or began after it are not listed.
 * @returns {{pinned: Track[], listed: Track[]}} The pinned ones do not scroll.
 */
export function listTracks(hidesIdle, view) {
  /** @type {(thread: Thread) => boolean} */
  const isShown = (thread) => !hidesIdle || !idleThreads.has(thread);
  /** @type {(thread: Thread) => boolean} */
  const isListed = (thread) =>
    isShown(thread) &&
    eventStarts[thread.first] <= view.to &&
    eventEnds[thread.end - 1] >= view.from;
  const [process] = shownProcesses;
  /** @type {Track[]} */
  const pinned = [];
  if (threads.length > 1) {
    const title = hidesIdle ? "Busy threads" : "All threads";
    pinned.push({ kind: "all", title, threads: threads.filter(isShown) });
  }
  if (shownProcesses.length === 1 && process.heap) {
    pinned.push({ kind: "heap", title: "Heap in use", threads: [], process });
  }
  const listed = shownProcesses.flatMap((own) =>
    tracksOfProcess(own, own.threads.filter(isListed), view),
  );
  return { pinned, listed };
}

/** Folds every process, or unfolds them if all are folded. */
export function toggleAllFolds() {
  if (foldable.every((process) => foldedProcesses.has(process))) foldedProcesses.clear();
  else for (const process of foldable) foldedProcesses.add(process);
}
