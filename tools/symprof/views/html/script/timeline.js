// When each thread was in each sample (page_timeline.c writes it), made ready for use.
// Times are microseconds since the run began.
import { labelOf } from "./labels.js";
import { numberReader } from "./packed-numbers.js";
import { data, sampleCount } from "./profile.js";

/**
 * @typedef {object} TimelineData
 * @property {[sample: number, value: number, from: number, to: number][]} untimed What samples have
 *   beyond their events. It counts in a stretch that holds all of their process's life.
 * @property {number} start
 * @property {number} end
 * @property {number} wholeFrom Later than `start` if older events were dropped.
 * @property {ProcessData[]} processes
 * @property {number} eventCount
 * @property {string} events Those of each thread in turn, and then those that symprof's own filters
 *   left out, which count only towards totals. Each is three packed numbers: twice its sample, plus
 *   1 if it continues; its start; and its length. The start counts from the previous event's end,
 *   and the others from the previous event's number.
 */

/**
 * @typedef {object} ProcessData
 * @property {string} name
 * @property {number} pid -1 if unknown.
 * @property {string} place Its run and namespace, where they tell it apart.
 * @property {number} end
 * @property {[tid: number, name: string, eventCount: number][]} threads
 * @property {number} levelCount
 * @property {string} levels Packed pairs of a time and the bytes in use, each less the previous.
 */

/** @typedef {{from: number, to: number}} Span */
/** @typedef {{first: number, end: number}} EventRange */
/** @typedef {{times: Float64Array, bytes: Float64Array, peak: number}} HeapLevels */

/**
 * @typedef {object} Process
 * @property {string} name
 * @property {number} pid
 * @property {string} place
 * @property {number} ended
 * @property {Thread[]} threads
 * @property {HeapLevels | null} heap
 */

/**
 * Its events are in the order of their starts. `label` is that of its tid, if it has one.
 * @typedef {EventRange & {process: Process, tid: number, name: string, label?: number}} Thread
 */

export const MICROSECONDS = 1e6;

export const hasTimeline = data.timeline !== null;

/** @type {TimelineData} */
export const timeline = data.timeline ?? {
  untimed: [],
  start: 0,
  end: 0,
  wholeFrom: 0,
  processes: [],
  eventCount: 0,
  events: "",
};

/** @type {Span} */
export const WHOLE_RUN = { from: timeline.start, to: Math.max(timeline.end, timeline.start + 1) };

export const eventStarts = new Float64Array(timeline.eventCount);
export const eventEnds = new Float64Array(timeline.eventCount);
export const eventSamples = new Int32Array(timeline.eventCount);
/** 1 if the thread has not run since its previous event. */
export const eventContinues = new Uint8Array(timeline.eventCount);
unpackEvents();

function unpackEvents() {
  const next = numberReader(timeline.events);
  for (let event = 0, code = 0, end = 0, length = 0; event < timeline.eventCount; event++) {
    code += next();
    eventSamples[event] = code >> 1;
    eventContinues[event] = code & 1;
    eventStarts[event] = end + next();
    length += next();
    eventEnds[event] = end = eventStarts[event] + length;
  }
  timeline.events = "";
}

/**
 * @param {ProcessData} process
 * @returns {HeapLevels}
 */
function unpackLevels({ levels, levelCount }) {
  const next = numberReader(levels);
  const [times, bytes] = [new Float64Array(levelCount), new Float64Array(levelCount)];
  for (let level = 0; level < levelCount; level++) {
    times[level] = (times[level - 1] ?? 0) + next();
    bytes[level] = (bytes[level - 1] ?? 0) + next();
  }
  return { times, bytes, peak: bytes.reduce((a, b) => Math.max(a, b), 0) };
}

/** @type {Thread[]} */
export const threads = [];

export const processes = timeline.processes.map((own) => {
  const { name, pid, place, end: ended } = own;
  /** @type {Process} */
  const process = { name, pid, place, ended, threads: [], heap: null };
  if (own.levelCount > 0) process.heap = unpackLevels(own);
  for (const [tid, name, count] of own.threads) {
    const first = threads.at(-1)?.end ?? 0;
    const label = labelOf(eventSamples[first], "tid");
    const thread = { process, tid, name, label, first, end: first + count };
    threads.push(thread);
    process.threads.push(thread);
  }
  return process;
});

/** By sample: its place in `threads`, or -1 if it has no events. */
export const sampleThreads = new Int32Array(sampleCount).fill(-1);
threads.forEach(({ first, end }, place) => {
  for (let event = first; event < end; event++) sampleThreads[eventSamples[event]] = place;
});

/**
 * @param {number} event
 * @param {Span} span
 * @returns {number} How much of it lies within; not positive if none does.
 */
export function overlapOf(event, { from, to }) {
  return Math.min(eventEnds[event], to) - Math.max(eventStarts[event], from);
}

/**
 * @param {{name: string, tid: number}} thread
 * @returns {string}
 */
export function threadTitle({ name, tid }) {
  return tid < 0 ? "no known thread" : `${name || "thread"} ${tid}`;
}

/**
 * @param {Process} process
 * @returns {string}
 */
export function processTitle({ name, pid, place }) {
  return `${name || "process"}${pid < 0 ? "" : ` ${pid}`}${place}`;
}
