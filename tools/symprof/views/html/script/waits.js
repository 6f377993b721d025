// What symprof found about deadlocks, locks and stalls (views/waits_json.c writes it), and the
// samples that each stands for. Values and times are nanoseconds, and of the whole run.
import { data, frames, NO_FRAME } from "./profile.js";
import { UNZOOMED } from "./state.js";

/** @typedef {{name: string, file?: string, line?: number, own: boolean}[]} Path Innermost first. */

/**
 * What some threads of one name were doing for a part of the time.
 * @typedef {{value: number, thread: string, tid?: number, doing?: string, absence?: string,
 *   path: Path}} Share
 */

/**
 * @typedef {{holders: Share[], holders_blurred: boolean, holder_unknown: number,
 *   why_unknown?: string}} Holders
 */

/**
 * In a comparison, `value` is the change from `base`.
 * @typedef {Holders & {name: string, labels: string[], instances: number, pid?: number,
 *   threads: number, value: number, base?: number, error?: number, longest_ns?: number,
 *   longest_start_ns?: number, waiters: Share[]}} ContendedLock
 */

/**
 * @typedef {{start_ns: number, length_ns: number, threads: number, thread: string, pid: number,
 *   tid: number, holder_tid?: number}} Stall
 */

/**
 * Stalls with one cause, longest first.
 * @typedef {Holders & {wait: string, lock: string, value: number, recurring?: number,
 *   interval_ns?: number, times: Stall[], stack: Path, holder_stack: Path}} StallSeries
 */

/** @typedef {{pid: number, text: string, threads: {tid: number, stack: Path}[]}} Deadlock */

/**
 * @typedef {object} Waits
 * @property {Deadlock[]} deadlocks
 * @property {ContendedLock[]} locks
 * @property {StallSeries[]} [stalls] Only with a timeline.
 * @property {StallSeries[]} [ordinary_waits] As long, but where their threads ordinarily wait.
 * @property {number} [shortest_stall_ns]
 */

export const deadlocks = data.waits?.deadlocks ?? [];

const stuckThreads = new Set(
  deadlocks.flatMap(({ pid, threads }) => threads.map(({ tid }) => `${pid} ${tid}`)),
);

/**
 * @param {import("./timeline.js").Thread} thread
 * @returns {boolean}
 */
export function isDeadlocked({ process, tid }) {
  return stuckThreads.has(`${process.pid} ${tid}`);
}

/** @type {Map<string, number[]> | undefined} By key and value. An id has one in each namespace. */
let labelIndex;

/**
 * @param {string} key
 * @param {(string | number | undefined)[]} values
 * @returns {number[]} Those of the labels that the page has.
 */
export function findLabels(key, values) {
  if (!labelIndex) {
    const index = (labelIndex = new Map());
    data.labels.forEach(([own, text, number], label) => {
      const name = `${own}=${number ?? text}`;
      index.set(name, [...(index.get(name) ?? []), label]);
    });
  }
  return values.flatMap((value) => labelIndex?.get(`${key}=${value}`) ?? []);
}

/**
 * @param {Path} path
 * @returns {Path[number] | undefined} The innermost of the user's own frames, if there are any.
 */
export function ownFrame(path) {
  return path.find(({ own }) => own) ?? path[0];
}

/**
 * @param {number[]} filters
 * @param {Path} path Where the source is to open.
 * @returns {Partial<import("./state.js").State>} The change that shows just those samples.
 */
export function showingWaits(filters, path) {
  const name = ownFrame(path)?.name;
  const selected = frames.findIndex((frame) => frame.name === name);
  return { type: data.timedType, filters, selected, search: "", focus: NO_FRAME, ...UNZOOMED };
}
