// The tracks on the screen: the time that is in view, and the marks that lie across them.
import { byId, element, fill } from "./dom.js";
import { formatSize } from "./format.js";
import { keepPlace } from "./history.js";
import { RowWindow } from "./row-window.js";
import { state } from "./state.js";
import { FIRST_WHOLE, selectedStretch, spanOfSeconds } from "./stretch.js";
import { formatTime, placeInSpan, showAxis } from "./time-axis.js";
import { WHOLE_RUN } from "./timeline.js";
import { foldedProcesses, listTracks } from "./track-list.js";
import { paintHeap, paintHolding, paintThreads, prepareTrackColours } from "./track-paint.js";
import { isDeadlocked } from "./waits.js";

/** @typedef {import("./timeline.js").Span} Span */
/** @typedef {import("./track-list.js").Track} Track */

/** As in style/timeline.css. A lane leaves a little of its row free. */
const TRACK_HEIGHT = 18;
const PINNED_HEIGHT = 32;
const LANE_MARGIN = 3;
const SHORTEST_VIEW = 100;
/** A stretch that is less of the view gets a view of its own, with so many times its length around. */
const NARROWEST_REVEALED = 0.01;
const MARGIN_REVEALED = 5;

export const trackArea = byId("div", "track-area");
/** Lies over the lanes, and so gives their place and width. */
export const timeMarks = byId("div", "time-marks");
const panSlider = byId("input", "pan");

export const tracksView = {
  /** The time that fills the width. */
  span: WHOLE_RUN,
  /** @type {Track[]} */
  pinned: [],
  /** The keyboard's place in the list. */
  cursor: -1,
};

/** @type {Map<Track, HTMLElement>} The rows that are painted and up to date. */
const paintedRows = new Map();
/** @type {WeakMap<Element, Track>} */
const rowTracks = new WeakMap();
let laneWidth = 0;

/** @type {RowWindow<Track>} */
export const trackWindow = new RowWindow(
  byId("div", "tracks"),
  (tracks) => {
    const inView = new Set([...tracksView.pinned, ...tracks]);
    for (const track of paintedRows.keys()) if (!inView.has(track)) paintedRows.delete(track);
    return tracks.map((track) => trackRow(track, TRACK_HEIGHT));
  },
  { rowHeight: TRACK_HEIGHT, headingRows: 0 },
);

/**
 * @param {Track} track
 * @param {number} height
 * @returns {HTMLElement}
 */
function paintRow(track, height) {
  const { kind, title, process, threads } = track;
  const canvas = element("canvas");
  const size = { width: laneWidth, height: height - LANE_MARGIN };
  let scale = "";
  if (kind === "heap" && process?.heap) {
    paintHeap(canvas, size, process, tracksView.span);
    scale = formatSize(process.heap.peak);
  } else {
    const most = paintThreads(canvas, size, threads, tracksView.span);
    if (kind === "thread") paintHolding(canvas, threads[0], tracksView.span);
    else scale = String(most);
  }
  // A long name gives way to the id after it.
  const [, own, id = ""] = /^(.*?)(?: (\d+))?$/s.exec(title) ?? [];
  const name = element(
    "div",
    {},
    element("span", {}, own),
    element("span", { className: "mark" }, id && ` ${id}`),
  );
  if (kind === "process") name.prepend(element("span", { className: "expander" }));
  if (scale) name.append(element("small", {}, `max ${scale}`));
  if (kind === "thread" && isDeadlocked(threads[0])) {
    name.append(element("small", { className: "slower" }, "deadlocked"));
  }
  const row = element(
    "tr",
    { className: `${kind}-track`, ariaLevel: track.isNested ? "2" : "1" },
    element("td", { className: "name", title }, name),
    element("td", { className: "lane" }, canvas),
  );
  if (kind === "process" && process) row.ariaExpanded = String(!foldedProcesses.has(process));
  rowTracks.set(row, track);
  return row;
}

/**
 * @param {Track} track
 * @param {number} height
 * @returns {HTMLElement}
 */
function trackRow(track, height) {
  const row = paintedRows.get(track) ?? paintRow(track, height);
  paintedRows.set(track, row);
  const label = track.kind === "thread" ? track.threads[0].label : undefined;
  row.ariaSelected = String(label !== undefined && state.filters.includes(label));
  row.classList.toggle("cursor", track === trackWindow.items[tracksView.cursor]);
  return row;
}

/**
 * @param {EventTarget | null} target
 * @returns {Track | undefined}
 */
export function trackOf(target) {
  const row = target instanceof Element ? target.closest("tr") : null;
  return row ? rowTracks.get(row) : undefined;
}

/**
 * @param {string} id
 * @param {Span | null} span
 */
export function showMark(id, span) {
  const mark = byId("div", id);
  const view = tracksView.span;
  mark.hidden = !span || span.to < view.from || span.from > view.to;
  if (!span) return;
  mark.style.left = placeInSpan(span.from, view);
  mark.style.right = `calc(100% - ${placeInSpan(span.to, view)})`;
}

/** @param {Span | null} stretch The rest of the run is dimmed. */
export function showSelection(stretch) {
  showMark("stretch", stretch);
  showMark("before-stretch", stretch && { from: -Infinity, to: stretch.from });
  showMark("after-stretch", stretch && { from: stretch.to, to: Infinity });
}

export function showTimeMarks() {
  showSelection(selectedStretch());
  showMark("base-stretch", spanOfSeconds(state.baseFrom, state.baseTo));
  showMark("dropped", FIRST_WHOLE > 0 ? { from: WHOLE_RUN.from, to: FIRST_WHOLE } : null);
}

function repaintTracks() {
  const { span } = tracksView;
  const { pinned, listed } = listTracks(state.noIdle, span);
  const current = trackWindow.items[tracksView.cursor];
  [tracksView.pinned, trackWindow.items] = [pinned, listed];
  tracksView.cursor = listed.findIndex(
    ({ kind, title, process }) =>
      current && process === current.process && kind === current.kind && title === current.title,
  );
  laneWidth = timeMarks.clientWidth;
  if (laneWidth === 0) return;
  paintedRows.clear();
  fill(
    byId("tbody", "pinned-tracks"),
    pinned.map((track) => trackRow(track, PINNED_HEIGHT)),
  );
  trackWindow.show();
  showAxis(byId("div", "time-axis"), span, laneWidth);
  showTimeMarks();

  const slack = WHOLE_RUN.to - WHOLE_RUN.from - (span.to - span.from);
  byId("section", "timeline").classList.toggle("zoomed", slack > 0);
  if (slack > 0) panSlider.valueAsNumber = (span.from - WHOLE_RUN.from) / slack;
}

/** @param {Span} wanted It is moved and stretched to what can be shown. */
export function viewSpan(wanted) {
  const whole = WHOLE_RUN.to - WHOLE_RUN.from;
  const length = Math.min(Math.max(Math.round(wanted.to - wanted.from), SHORTEST_VIEW), whole);
  const centred = Math.round((wanted.from + wanted.to - length) / 2);
  const from = Math.max(WHOLE_RUN.from, Math.min(centred, WHOLE_RUN.to - length));
  if (from === tracksView.span.from && from + length === tracksView.span.to) return;
  tracksView.span = { from, to: from + length };
  repaintTracks();
}

/**
 * @param {number} factor Above 1 to see less time.
 * @param {number} [fixed] The time that keeps its place.
 */
export function zoomTracks(factor, fixed) {
  const { from, to } = tracksView.span;
  const stretch = selectedStretch();
  const around = stretch && stretch.from >= from && stretch.to <= to ? stretch : tracksView.span;
  fixed ??= (around.from + around.to) / 2;
  viewSpan({ from: fixed - (fixed - from) / factor, to: fixed + (to - fixed) / factor });
}

/** @param {number} share Of the view's width. */
export function panTracks(share) {
  const { from, to } = tracksView.span;
  viewSpan({ from: from + share * (to - from), to: to + share * (to - from) });
}

export function zoomToStretch() {
  const { from, to } = selectedStretch() ?? WHOLE_RUN;
  const margin = (to - from) / 20;
  viewSpan({ from: from - margin, to: to + margin });
}

/**
 * Brings a stretch to where it can be seen, and a thread into view.
 * @param {Span} stretch
 * @param {import("./timeline.js").Thread} [thread]
 */
export function revealInTracks(stretch, thread) {
  if (thread && foldedProcesses.delete(thread.process)) relistTracks();
  const { from, to } = tracksView.span;
  const length = stretch.to - stretch.from;
  if (stretch.from < from || stretch.to > to || length < NARROWEST_REVEALED * (to - from)) {
    viewSpan({
      from: stretch.from - MARGIN_REVEALED * length,
      to: stretch.to + MARGIN_REVEALED * length,
    });
  }
  const track = trackWindow.items.find((own) => own.kind === "thread" && own.threads[0] === thread);
  if (track) trackWindow.reveal(track);
}

export function relistTracks() {
  // The height is that of all tracks, so that zooming does not move the page.
  const count = listTracks(state.noIdle, WHOLE_RUN).listed.length;
  trackArea.style.setProperty("--track-count", String(count));
  repaintTracks();
}

/** @param {(sample: number) => boolean} isLit Whether it passes the filters and the search. */
export function showTracks(isLit) {
  const lit = prepareTrackColours(isLit);
  relistTracks();
  /** @type {(track: Track) => boolean} */
  const hasLit = (track) => track.threads.some((thread) => lit.has(thread));
  const { items, top, pageSize } = trackWindow;
  const first = items.find(hasLit);
  if (first && !items.slice(top, Math.ceil(top) + pageSize).some(hasLit)) trackWindow.reveal(first);
}

export function setUpTimelineView() {
  byId("div", "dropped").textContent =
    `Events before ${formatTime(FIRST_WHOLE, 1000)} were dropped`;
  panSlider.oninput = () => {
    const length = tracksView.span.to - tracksView.span.from;
    const slack = WHOLE_RUN.to - WHOLE_RUN.from - length;
    const from = WHOLE_RUN.from + panSlider.valueAsNumber * slack;
    viewSpan({ from, to: from + length });
  };
  new ResizeObserver(() => timeMarks.clientWidth !== laneWidth && repaintTracks()).observe(
    timeMarks,
  );
  keepPlace(() => {
    const [{ span }, { top }] = [tracksView, trackWindow];
    return () => {
      viewSpan(span);
      trackWindow.show(top);
    };
  });
}
