// The facts about a track at one moment.
import { ACTIVITIES, FIRST_WAIT, heldLocks, labelText, sampleActivities } from "./activities.js";
import { formatShare, formatSize } from "./format.js";
import { data, frames, stackFunctions, stackSites, stackStart } from "./profile.js";
import { describeSpan, formatTime } from "./time-axis.js";
import {
  eventContinues,
  eventEnds,
  eventSamples,
  eventStarts,
  overlapOf,
  processTitle,
  threadTitle,
  timeline,
} from "./timeline.js";
import { tooltipParts } from "./tooltip.js";
import { isDeadlocked } from "./waits.js";

/** @typedef {import("./timeline.js").Span} Span */
/** @typedef {import("./timeline.js").Thread} Thread */

const FRAMES_IN_TOOLTIP = 6;
const LONGEST_FRAME = 70;

/**
 * @param {Thread[]} threads
 * @param {Span} moment
 * @returns {{times: number[], main: number}} The time in each activity; and the longest event of the
 *   main one, or -1.
 */
function lookAt(threads, moment) {
  const times = ACTIVITIES.map(() => 0);
  const longest = ACTIVITIES.map(() => -1);
  for (const { first, end } of threads) {
    for (let event = first; event < end && eventStarts[event] < moment.to; event++) {
      const time = overlapOf(event, moment);
      if (time <= 0) continue;
      const activity = sampleActivities[eventSamples[event]];
      times[activity] += time;
      if (longest[activity] < 0 || time > overlapOf(longest[activity], moment)) {
        longest[activity] = event;
      }
    }
  }
  return { times, main: longest[times.indexOf(Math.max(...times))] };
}

/**
 * @param {Thread} thread
 * @param {number} event
 * @returns {Span} Of it and of those that it continues, or that continue it.
 */
function unbrokenSpan({ first, end }, event) {
  /** @type {(other: number) => boolean} */
  const isAlike = (other) =>
    sampleActivities[eventSamples[other]] === sampleActivities[eventSamples[event]];
  let [earliest, latest] = [event, event];
  while (earliest > first && eventContinues[earliest] && isAlike(earliest - 1)) earliest--;
  while (latest + 1 < end && eventContinues[latest + 1] && isAlike(latest + 1)) latest++;
  return { from: eventStarts[earliest], to: eventEnds[latest] };
}

/**
 * @param {number} sample
 * @returns {string} Innermost first, a frame to a line. It keeps to the user's own code, if there
 *   is any, and to the ends of what that called.
 */
function describeStack(sample) {
  const places = [];
  for (let at = stackStart[sample + 1] - 1; at >= stackStart[sample]; at--) places.push(at);
  const areOwn = places.map((at) => data.sites[stackSites[at]][5]);
  const [innermost, outermost] = [areOwn.indexOf(1), areOwn.lastIndexOf(1)];
  const lines = places.map((at) => {
    const name = [...frames[stackFunctions[at]].name];
    return name.length > LONGEST_FRAME
      ? `${name.slice(0, LONGEST_FRAME).join("")}…`
      : name.join("");
  });
  if (outermost >= 0) lines.length = outermost + 1;
  if (innermost > 3) lines.splice(1, innermost - 2, "…");
  if (lines.length > FRAMES_IN_TOOLTIP + 1) lines.splice(FRAMES_IN_TOOLTIP, Infinity, "…");
  return lines.join("\n");
}

/**
 * @param {Thread} waiter
 * @param {number} sample
 * @param {Span} moment
 * @returns {string[][]} Whom it waits for, and what that thread is doing.
 */
function holderFacts(waiter, sample, moment) {
  const tid = labelText(sample, "wait_holder");
  const isLock = labelText(sample, "wait") === "lock";
  if (!tid) return isLock ? [["Holder", "not known"]] : [];
  const term = isLock ? "Holder" : "Waits for";
  const holder = waiter.process.threads.find((thread) => String(thread.tid) === tid);
  if (!holder) return [[term, `thread ${tid}`]];
  const { main } = lookAt([holder], moment);
  const doing = eventSamples[main];
  // It may have let go between two samples, and then its stack would blame the wrong code.
  if (main < 0 || (isLock && !heldLocks(doing).includes(labelText(sample, "wait_on")))) {
    return [[term, threadTitle(holder)]];
  }
  const activity = ACTIVITIES[sampleActivities[doing]].title.toLowerCase();
  return [
    [term, `${threadTitle(holder)}, ${activity}`],
    ["Its stack", describeStack(doing)],
  ];
}

/**
 * @param {Thread} thread
 * @param {Span} moment
 * @returns {HTMLElement[]}
 */
function describeThread(thread, moment) {
  const { times, main } = lookAt([thread], moment);
  const length = moment.to - moment.from;
  const remark = `${threadTitle(thread)} at ${formatTime(moment.from, length)}`;
  if (main < 0) return tooltipParts(whyNothing(moment), remark, []);

  const sample = eventSamples[main];
  const activity = sampleActivities[sample];
  const span = unbrokenSpan(thread, main);
  const isStuck = isDeadlocked(thread) && span.to === eventEnds[thread.end - 1];
  const mixture = ACTIVITIES.flatMap(({ legend }, place) =>
    times[place] > 0 ? [`${legend} ${formatShare(Math.min(times[place], length), length)}`] : [],
  );
  const facts = [
    ["For", activity >= FIRST_WAIT ? describeSpan(span) : ""],
    ["Around here", mixture.length > 1 ? mixture.join(", ") : ""],
    [labelText(sample, "wait") === "lock" ? "Lock" : "Object", labelText(sample, "wait_on")],
    ["Holds", heldLocks(sample).join(", ")],
    ["Stack", describeStack(sample)],
    ...holderFacts(thread, sample, moment),
  ];
  const title = isStuck ? "Deadlocked" : ACTIVITIES[activity].title;
  return tooltipParts(
    title,
    remark,
    facts.filter(([, fact]) => fact),
  );
}

/**
 * @param {Span} moment
 * @returns {string}
 */
function whyNothing(moment) {
  return moment.from < timeline.wholeFrom ? "Its events were dropped" : "No sample";
}

/**
 * @param {import("./timeline.js").HeapLevels} heap
 * @param {Span} moment
 * @returns {number | undefined} The highest in it.
 */
function heapLevelIn({ times, bytes }, moment) {
  let highest;
  for (let level = 0; level < times.length && times[level] < moment.to; level++) {
    highest = times[level] <= moment.from ? bytes[level] : Math.max(highest ?? 0, bytes[level]);
  }
  return highest;
}

/**
 * @param {import("./track-list.js").Track} track
 * @param {Span} moment The time of one column of pixels.
 * @returns {HTMLElement[]}
 */
export function describeTrack({ kind, title, threads, process }, moment) {
  if (kind === "thread") return describeThread(threads[0], moment);
  const length = moment.to - moment.from;
  const when = `at ${formatTime(moment.from, length)}`;
  if (kind === "heap" && process?.heap) {
    const level = moment.from > process.ended ? undefined : heapLevelIn(process.heap, moment);
    const [inUse, peak] = [level ?? 0, process.heap.peak].map(formatSize);
    const heading = level === undefined ? "No reading" : `${inUse} in use`;
    return tooltipParts(heading, `${processTitle(process)} ${when}`, [["Highest", peak]]);
  }
  const { times, main } = lookAt(threads, moment);
  const facts = ACTIVITIES.flatMap(({ title }, place) => {
    const count = Number((times[place] / length).toFixed(2));
    return count > 0 ? [[title, count === 1 ? "1 thread" : `${count} threads`]] : [];
  });
  return tooltipParts(title, main < 0 ? `${whyNothing(moment)} ${when}` : when, facts);
}
