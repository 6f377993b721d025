// What surrounds the tracks: the stretch in figures, the buttons, and the key to the colours.
import { ACTIVITIES, hasHolders, sampleActivities } from "./activities.js";
import { byId, element, fill, swatch } from "./dom.js";
import { equivalentFlags } from "./equivalent-flags.js";
import { togglingLabel } from "./filters.js";
import { formatDuration } from "./format.js";
import { labelsByKey } from "./labels.js";
import { data } from "./profile.js";
import { navigate, state } from "./state.js";
import { FIRST_WHOLE, NO_STRETCH, selectedStretch, stretchInForce } from "./stretch.js";
import { relistTracks, viewSpan, zoomToStretch, zoomTracks } from "./timeline-view.js";
import { MICROSECONDS, sampleThreads, threads, WHOLE_RUN } from "./timeline.js";
import { hasFolds, idleThreads, toggleAllFolds } from "./track-list.js";

const [fromBox, toBox] = [byId("input", "from"), byId("input", "to")];

const presentActivities = new Set(sampleActivities.filter((_, s) => sampleThreads[s] >= 0));

/**
 * @param {import("./activities.js").Activity} activity
 * @returns {HTMLElement}
 */
function activityEntry({ key, value, legend, title, isHatched }) {
  const colour = swatch(`var(--${value}-colour)`);
  colour.classList.toggle("hatched", isHatched);
  const label = labelsByKey.get(key)?.find((own) => data.labels[own][1] === value);
  if (label === undefined) return element("span", { title }, colour, legend);
  return element(
    "button",
    {
      title: `${title}. Click to keep only this time.`,
      ariaPressed: String(state.filters.includes(label)),
      onclick: () => navigate(togglingLabel(label)),
    },
    colour,
    legend,
  );
}

/** @returns {HTMLElement} */
function holdingEntry() {
  const line = swatch("var(--ink)");
  line.classList.add("holding");
  return element("span", { title: "It holds a lock that others wait for" }, line, "holds a lock");
}

/** @returns {string} What the reader must know about the figures below. */
function stretchCaveat() {
  const stretch = selectedStretch();
  if (!stretch) return "";
  if (!stretchInForce()) return `${state.type} has no times, so its figures are of the whole run.`;
  if (stretch.from >= FIRST_WHOLE) return "";
  return "Events were dropped in this stretch, so its figures are too low.";
}

function showStretchTools() {
  const stretch = selectedStretch();
  const hasBase = state.baseFrom !== null || state.baseTo !== null;
  [fromBox.value, toBox.value] = [String(state.from ?? ""), String(state.to ?? "")];
  byId("span", "stretch-tools").hidden = !stretch;
  byId("button", "clear-stretch").textContent =
    `✕ ${stretch ? formatDuration(stretch.to - stretch.from) : ""}`;
  byId("button", "set-base").ariaPressed = String(hasBase);
  byId("output", "stretch-caveat").value = stretchCaveat();

  const awaitsSecond = hasBase && state.baseFrom === state.from && state.baseTo === state.to;
  const flags = awaitsSecond ? "" : equivalentFlags();
  byId("code", "flags").textContent = flags;
  let hint = "Drag across the tracks to select a stretch. Click one to keep its thread.";
  if (awaitsSecond) hint = "Now select the stretch to compare with this one.";
  else if (flags) hint = hasBase && stretch ? "To compare the two, add:" : "As flags:";
  byId("span", "timeline-hint").textContent = threads.length > 0 ? hint : "";
}

export function showTimelineTools() {
  showStretchTools();
  byId("button", "no-idle").ariaPressed = String(state.noIdle);
  const legend = byId("div", "track-legend");
  const focused = [...legend.children].findIndex((entry) => entry === document.activeElement);
  const entries = ACTIVITIES.filter((_, place) => presentActivities.has(place)).map(activityEntry);
  fill(legend, hasHolders ? [...entries, holdingEntry()] : entries);
  entries[focused]?.focus();
}

function adoptTypedStretch() {
  const [from, to] = [fromBox, toBox].map(({ valueAsNumber: time }) => (time > 0 ? time : null));
  // While one end is typed, the other may be left on the wrong side of it.
  const mended = from === state.from ? { from: null, to } : { from, to: null };
  navigate({ type: data.timedType, ...((from ?? 0) < (to ?? Infinity) ? { from, to } : mended) });
  showStretchTools();
}

function toggleBase() {
  const hasBase = state.baseFrom !== null || state.baseTo !== null;
  navigate({ baseFrom: hasBase ? null : state.from, baseTo: hasBase ? null : state.to });
}

/** @param {boolean} shown */
function showTrackArea(shown) {
  byId("section", "timeline").classList.toggle("folded", !shown);
  byId("button", "fold-timeline").ariaExpanded = String(shown);
}

export function setUpTimelineTools() {
  const fold = byId("button", "fold-timeline");
  byId("section", "timeline").hidden = false;
  fold.onclick = () => showTrackArea(fold.ariaExpanded !== "true");
  byId("span", "stretch-ends").hidden = threads.length === 0;
  fromBox.placeholder = String(Math.floor(WHOLE_RUN.from / 1000) / 1000);
  toBox.placeholder = (WHOLE_RUN.to / MICROSECONDS).toFixed(3);
  fromBox.onchange = toBox.onchange = adoptTypedStretch;
  byId("button", "clear-stretch").onclick = () => navigate(NO_STRETCH);
  byId("button", "zoom-to-stretch").onclick = zoomToStretch;
  byId("button", "set-base").onclick = toggleBase;
  byId("button", "zoom-in").onclick = () => zoomTracks(2);
  byId("button", "zoom-out").onclick = () => zoomTracks(1 / 2);
  byId("button", "whole-run").onclick = () => viewSpan(WHOLE_RUN);
  Object.assign(byId("button", "fold-processes"), {
    hidden: !hasFolds,
    onclick: () => {
      toggleAllFolds();
      relistTracks();
    },
  });
  Object.assign(byId("button", "no-idle"), {
    hidden: idleThreads.size === 0,
    textContent: `Hide ${idleThreads.size} idle ${idleThreads.size > 1 ? "threads" : "thread"}`,
    onclick: () => navigate({ type: data.timedType, noIdle: !state.noIdle }),
  });
}
