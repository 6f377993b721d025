// The browser's history: an entry for each step, and where each panel stood when it was left.

/** @typedef {() => () => void} PlaceKeeper Notes a panel's place, and returns how to go back. */

/** @type {PlaceKeeper[]} */
const placeKeepers = [];
/** @type {Map<number, (() => void)[]>} */
const placesByEntry = new Map();

let currentEntry = 0;
let currentSeries = "";
let currentAddress = "";
let keyIsHeld = false;

/** @param {PlaceKeeper} keeper */
export function keepPlace(keeper) {
  placeKeepers.push(keeper);
}

function leaveEntry() {
  const places = placeKeepers.map((keeper) => keeper());
  placesByEntry.set(currentEntry, places);
}

/** An entry that the reader typed or opened has no number yet. */
function arriveAtEntry() {
  currentEntry = history.state ?? Math.random();
  currentSeries = "";
  currentAddress = location.href;
  rewriteEntry();
}

function rewriteEntry() {
  history.replaceState(currentEntry, "", currentAddress);
}

/**
 * Call it before the page changes.
 * @param {string} fragment Of the address.
 * @param {string} series Steps of one series, such as the letters of a search, share an entry.
 */
export function recordStep(fragment, series) {
  const address = new URL(fragment, location.href).href;
  if (series && series === currentSeries) {
    currentAddress = address;
    // Browsers shut out a page that writes its history as fast as a key repeats.
    if (!keyIsHeld) rewriteEntry();
    return;
  }
  if (keyIsHeld) rewriteEntry();
  leaveEntry();
  [currentEntry, currentSeries, currentAddress] = [Math.random(), series, address];
  history.pushState(currentEntry, "", address);
}

/** @param {() => void} show Makes the page follow the address, after Back or Forward. */
export function setUpHistory(show) {
  arriveAtEntry();
  addEventListener("popstate", () => {
    leaveEntry();
    arriveAtEntry();
    show();
    for (const restore of placesByEntry.get(currentEntry) ?? []) restore();
  });
  addEventListener("keydown", (event) => (keyIsHeld = event.repeat), { capture: true });
  addEventListener("keyup", () => {
    if (keyIsHeld) rewriteEntry();
    keyIsHeld = false;
  });
}
