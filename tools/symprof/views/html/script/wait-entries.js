// One lock, one series of stalls or one deadlock, with the ways to its samples.
import { activityOfWait } from "./activities.js";
import { element, fill } from "./dom.js";
import { formatDuration, formatShare } from "./format.js";
import { data } from "./profile.js";
import { sampleTypes } from "./sample-types.js";
import { navigate } from "./state.js";
import { NO_STRETCH, selectingStretch } from "./stretch.js";
import { formatTime } from "./time-axis.js";
import { revealInTracks } from "./timeline-view.js";
import { processes, threadTitle, WHOLE_RUN } from "./timeline.js";
import { findLabels, ownFrame, showingWaits } from "./waits.js";

/** @typedef {import("./waits.js").Path} Path */
/** @typedef {import("./waits.js").Share} Share */

const SHARES_AT_FIRST = 3;
const STALLS_AT_FIRST = 5;

/** @type {(nanoseconds: number) => string} */
const lasting = (nanoseconds) => formatDuration(nanoseconds / 1000);
/** @type {(nanoseconds: number) => string} */
const atTime = (nanoseconds) => `at ${formatTime(nanoseconds / 1000, 1000)}`;
/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/**
 * @param {string} text
 * @param {string} title
 * @param {() => void} onclick
 * @param {string} [className]
 * @returns {HTMLButtonElement}
 */
function action(text, title, onclick, className = "") {
  return element("button", { title, onclick, className }, text);
}

/**
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => HTMLElement} show
 * @param {number} limit The others wait behind a button.
 * @param {HTMLElement} [list]
 * @returns {HTMLElement}
 */
export function growingList(items, show, limit, list = element("div")) {
  const grow = () => growingList(items, show, 10 * limit, list);
  const more =
    items.length > limit ? [action(`${items.length - limit} more`, "", grow, "link")] : [];
  fill(list, [...items.slice(0, limit).map(show), ...more]);
  return list;
}

/**
 * @param {Path} path
 * @returns {(Node | string)[]}
 */
function placeOf(path) {
  const frame = ownFrame(path);
  if (!frame) return [];
  const source = frame.file ? ` ${frame.file.split("/").at(-1)}:${frame.line}` : "";
  const title = path.map(({ name }) => name).join("\n");
  return [" in ", element("b", { title }, frame.name), element("small", {}, source)];
}

/**
 * @param {string} figure
 * @param {...(Node | string)} text
 * @returns {HTMLElement}
 */
function figureLine(figure, ...text) {
  const parts = [element("span", { className: "number" }, figure), element("span", {}, ...text)];
  return element("p", { className: "figure-line" }, ...parts);
}

/**
 * @param {import("./waits.js").Holders} held
 * @param {number} whole The time that the waiters lost.
 * @returns {HTMLElement[]}
 */
function holderLines({ holders, holders_blurred, holder_unknown, why_unknown }, whole) {
  /** @type {(share: Share) => HTMLElement} */
  const line = ({ value, thread, tid, doing, absence, path }) => {
    const who = tid ? threadTitle({ name: thread, tid }) : `${thread || "several"} threads`;
    const what = absence ? `which ${absence}` : activityOfWait(doing ?? "")?.title.toLowerCase();
    const text = `held by ${who}, ${what ?? (doing === "running" ? doing : "doing various things")}`;
    return figureLine(formatShare(value, whole), text, ...placeOf(path));
  };
  const lines = [growingList(holders, line, SHARES_AT_FIRST)];
  if (holder_unknown > 0) {
    const text = element("small", {}, `holder unknown: ${why_unknown}`);
    lines.push(figureLine(formatShare(holder_unknown, whole), text));
  }
  if (holders_blurred) {
    const text = "The holders' work is that during all waits, not just those that were chosen.";
    lines.push(figureLine("", element("small", {}, text)));
  }
  return lines;
}

/**
 * @param {(Node | string)[]} heading
 * @param {...HTMLElement} lines
 * @returns {HTMLElement}
 */
function waitEntry(heading, ...lines) {
  return element("article", {}, element("h3", {}, ...heading), ...lines);
}

/**
 * @param {string} key
 * @param {import("./waits.js").ContendedLock} lock
 * @returns {number[]} None if no sample has it. Another process may have a lock at its address.
 */
function lockLabels(key, { labels, pid }) {
  const own = findLabels(key, labels);
  return own.length > 0 && !data.comparison ? [...own, ...findLabels("pid", [pid])] : own;
}

/**
 * @param {import("./waits.js").ContendedLock} lock
 * @returns {number[]} The labels of its waiters' samples. Without an address, of all that wait.
 */
export function waiterLabels(lock) {
  const own = lockLabels("wait_on", lock);
  return own.length > 0 ? own : findLabels("wait", ["lock"]);
}

/**
 * @param {import("./waits.js").ContendedLock} lock
 * @returns {string}
 */
function describeLoss({ value, base = 0, error = 0, threads }) {
  if (data.comparison) {
    return `${lasting(base)} → ${lasting(base + value)} lost${error ? `, ± ${lasting(error)}` : ""}`;
  }
  const total = sampleTypes.find(({ type }) => type === data.timedType)?.total;
  return `${lasting(value)} (${formatShare(value, total)}) lost by ${counted(threads, "thread")}`;
}

/**
 * @param {import("./waits.js").ContendedLock} lock
 * @returns {HTMLElement}
 */
export function lockEntry(lock) {
  const { name, instances, pid, waiters, holders, longest_ns, longest_start_ns = 0 } = lock;
  const whole = lock.value + (lock.base ?? 0);
  const showWaiters = () => showingWaits(waiterLabels(lock), waiters[0]?.path ?? []);
  const held = lockLabels("held_lock", lock);
  const showHolders = () => showingWaits(held, holders.find(({ path }) => path[0])?.path ?? []);
  const place = pid && processes.length > 1 ? ` in process ${pid}` : "";
  const heading = [
    element("strong", {}, instances > 1 ? `${name} (${instances} locks)` : name + place),
    element("span", {}, describeLoss(lock)),
  ];
  if (longest_ns && data.timeline) {
    const span = { from: longest_start_ns / 1000, to: (longest_start_ns + longest_ns) / 1000 };
    const select = () => {
      navigate({ ...showWaiters(), ...selectingStretch(span) });
      revealInTracks(span);
    };
    const text = `longest ${lasting(longest_ns)} ${atTime(longest_start_ns)}`;
    heading.push(action(text, "Select that stretch", select, "link"));
  }
  const buttons = [
    action("Waiters", "Graph the stacks that waited for it", () => navigate(showWaiters())),
    action("Holders", "Graph what held it while others waited", () => navigate(showHolders())),
  ];
  buttons[1].disabled = held.length === 0;
  /** @type {(share: Share) => HTMLElement} */
  const waiter = ({ value, path }) =>
    figureLine(formatShare(value, whole), "waited for", ...placeOf(path));
  return waitEntry(
    [...heading, element("span", { className: "actions" }, ...buttons)],
    element("output"),
    growingList(waiters, waiter, SHARES_AT_FIRST),
    ...holderLines(lock, whole),
  );
}

/**
 * @param {import("./waits.js").StallSeries} series
 * @param {import("./waits.js").Stall} stall
 * @returns {HTMLElement}
 */
function stallLine({ stack, holder_stack }, stall) {
  const { start_ns, length_ns, threads, thread, pid, tid, holder_tid } = stall;
  const span = { from: start_ns / 1000, to: (start_ns + length_ns) / 1000 };
  const process = processes.find((own) => own.pid === pid);
  /** @type {(chosen: number) => import("./timeline.js").Thread | undefined} */
  const trackOfTid = (chosen) => process?.threads.find((own) => own.tid === chosen);
  /** @type {(chosen: number, path: Path) => () => void} */
  const selecting = (chosen, path) => () => {
    const filters = findLabels("tid", [chosen]);
    navigate({ ...showingWaits(filters, path), ...selectingStretch(span), noIdle: false });
    revealInTracks(span, trackOfTid(chosen));
  };
  const who = threadTitle({ name: thread, tid }) + (threads > 1 ? ` and ${threads - 1} more` : "");
  const parts = [
    action(
      `${atTime(start_ns)}, ${who}`,
      "Select its stretch and its thread",
      selecting(tid, stack),
      "link",
    ),
  ];
  const holder = holder_tid && trackOfTid(holder_tid);
  if (holder) {
    const title = "Select the same stretch of the thread that it waited for";
    parts.push(
      action(`holder: ${threadTitle(holder)}`, title, selecting(holder.tid, holder_stack), "link"),
    );
  }
  return figureLine(lasting(length_ns), ...parts);
}

/**
 * @param {import("./waits.js").StallSeries} series
 * @param {string} noun
 * @returns {HTMLElement}
 */
export function stallEntry(series, noun) {
  const { wait, lock, value, recurring, interval_ns = 0, times, stack } = series;
  const count = recurring ?? times.length;
  const length = recurring
    ? `about ${lasting(times[count >> 1].length_ns)}, one every ${lasting(interval_ns)}`
    : `${count > 1 ? "up to " : ""}${lasting(times[0].length_ns)}`;
  const shorter = count < times.length ? `, and ${times.length - count} shorter` : "";
  const cause = lock ? `waiting for ${lock}` : (activityOfWait(wait)?.title.toLowerCase() ?? wait);
  return waitEntry(
    [
      element("strong", {}, `${counted(count, noun)} of ${length}${shorter}`),
      element("span", {}, cause, ...placeOf(stack)),
    ],
    ...holderLines(series, value),
    growingList(times, (stall) => stallLine(series, stall), STALLS_AT_FIRST),
  );
}

/**
 * @param {import("./waits.js").Deadlock} deadlock
 * @returns {HTMLElement}
 */
export function deadlockEntry({ pid, text, threads }) {
  const tids = threads.map(({ tid }) => tid);
  const filters = [...findLabels("tid", tids), ...findLabels("wait", ["lock", "child"])];
  const show = () => {
    navigate({
      ...showingWaits(filters, threads[0].stack),
      ...NO_STRETCH,
      group: "tid",
      chart: false,
      noIdle: false,
    });
    const thread = processes
      .find((own) => own.pid === pid)
      ?.threads.find(({ tid }) => tid === tids[0]);
    revealInTracks(WHOLE_RUN, thread);
  };
  return element("p", {}, `${text} `, action("Show their stacks", "", show));
}
