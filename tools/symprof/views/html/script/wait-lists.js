// The lists of locks and stalls, which take turns with the functions; and the alarm for a deadlock.
import { byId, element, fill } from "./dom.js";
import { formatDuration, formatValue } from "./format.js";
import { valueWith } from "./labels.js";
import { data } from "./profile.js";
import { navigate, state } from "./state.js";
import { stretchInForce } from "./stretch.js";
import { deadlockEntry, growingList, lockEntry, stallEntry, waiterLabels } from "./wait-entries.js";
import { deadlocks } from "./waits.js";

/** @typedef {import("./waits.js").Waits} Waits */

const ENTRIES_AT_FIRST = 10;
const DEADLOCKS_AT_FIRST = 2;
const LIST_NAMES = ["functions", "locks", "stalls"];

/** @type {Map<import("./waits.js").ContendedLock, HTMLElement>} */
const lockEntries = new Map();

/** @type {(text: string) => HTMLElement} */
const listRemark = (text) => element("p", { className: "faint" }, text);

/**
 * @param {Waits} waits
 * @returns {HTMLElement}
 */
function listOfLocks({ locks }) {
  if (locks.length === 0) {
    return listRemark("No thread was seen waiting for a lock. One that spins counts as running.");
  }
  /** @type {(lock: import("./waits.js").ContendedLock) => HTMLElement} */
  const entry = (lock) => {
    const created = lockEntry(lock);
    lockEntries.set(lock, created);
    return created;
  };
  const list = growingList(locks, entry, ENTRIES_AT_FIRST);
  list.addEventListener("click", showLossesInStretch);
  return list;
}

/**
 * @param {Waits} waits
 * @returns {HTMLElement[]}
 */
function listsOfStalls({ stalls = [], ordinary_waits: ordinary = [], shortest_stall_ns = 0 }) {
  const shortest = formatDuration(shortest_stall_ns / 1000);
  const parts = [
    stalls.length > 0
      ? growingList(stalls, (series) => stallEntry(series, "stall"), ENTRIES_AT_FIRST)
      : listRemark(`No working thread stalled for ${shortest} or more.`),
  ];
  if (ordinary.length === 0) return parts;
  const summary = element(
    "summary",
    {},
    "Long waits that were taken to be ordinary, as for work to do",
  );
  const list = growingList(ordinary, (series) => stallEntry(series, "wait"), ENTRIES_AT_FIRST);
  return [...parts, element("details", {}, summary, list)];
}

function showLossesInStretch() {
  for (const [lock, entry] of lockEntries) {
    const isKnown = stretchInForce() && lock.labels.length > 0;
    const text = isKnown
      ? `${formatValue(valueWith(waiterLabels(lock)))} of that in this stretch`
      : "";
    entry.querySelector("output")?.replaceChildren(text);
  }
}

/** @returns {HTMLElement} */
function activeList() {
  const name = LIST_NAMES.find(
    (own) => own === state.list && !byId("button", `show-${own}`).hidden,
  );
  return byId("div", name ?? LIST_NAMES[0]);
}

/** Steps through the lists that this profile has. */
export function chooseNextList() {
  const present = LIST_NAMES.filter((name) => !byId("button", `show-${name}`).hidden);
  navigate({ list: present[(present.indexOf(activeList().id) + 1) % present.length] });
  activeList().focus();
}

export function showWaitLists() {
  const active = activeList().id;
  byId("section", "lists").dataset.list = active;
  for (const name of LIST_NAMES)
    byId("button", `show-${name}`).ariaPressed = String(name === active);
  if (active === "locks") showLossesInStretch();
}

export function setUpWaitLists() {
  const { waits } = data;
  if (!waits) return;
  byId("div", "list-tabs").hidden = false;
  for (const list of LIST_NAMES) byId("button", `show-${list}`).onclick = () => navigate({ list });

  byId("button", "show-locks").hidden = false;
  byId("small", "lock-count").textContent = String(waits.locks.length);
  fill(byId("div", "locks"), [listOfLocks(waits)]);
  if (waits.stalls && data.timeline) {
    const count = waits.stalls.reduce((sum, { times }) => sum + times.length, 0);
    byId("button", "show-stalls").hidden = false;
    byId("small", "stall-count").textContent = String(count);
    fill(byId("div", "stalls"), listsOfStalls(waits));
  }
  const alarm = byId("div", "deadlocks");
  alarm.hidden = deadlocks.length === 0;
  growingList(deadlocks, deadlockEntry, DEADLOCKS_AT_FIRST, alarm);
}
