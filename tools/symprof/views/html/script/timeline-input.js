// The tracks as something to drag across, click, zoom and walk with the arrow keys.
import { togglingLabel } from "./filters.js";
import { navigate } from "./state.js";
import { selectedStretch, selectingStretch } from "./stretch.js";
import {
  panTracks,
  relistTracks,
  showMark,
  showSelection,
  timeMarks,
  trackArea,
  trackOf,
  tracksView,
  trackWindow,
  viewSpan,
  zoomToStretch,
  zoomTracks,
} from "./timeline-view.js";
import { threads, WHOLE_RUN } from "./timeline.js";
import { hideTooltip, placeTooltip, tooltipParts } from "./tooltip.js";
import { describeSpan } from "./time-axis.js";
import { foldedProcesses } from "./track-list.js";
import { describeTrack } from "./track-tooltip.js";

/** @typedef {import("./timeline.js").Span} Span */
/** @typedef {import("./track-list.js").Track} Track */

/** In pixels: less is a click, and nearer takes hold of an edge of the stretch. */
const DRAG_SLACK = 4;
const WHEEL_PER_DOUBLING = 200;
const WHEEL_LINE = 40;
const CURSOR_STEPS = 50;

/**
 * A press of the pointer. If it moves, it selects from `anchor`, or else keeps that under it.
 * @type {{x: number, anchor: number, pans: boolean, track?: Track, hasMoved: boolean} | null}
 */
let press = null;
/** The keyboard's time, and where it was when Shift went down. */
let timeCursor = NaN;
let keyAnchor = NaN;

/** @returns {number} The time that one pixel stands for. */
function pixelTime() {
  return (tracksView.span.to - tracksView.span.from) / timeMarks.clientWidth;
}

/**
 * @param {number} x In the window.
 * @returns {number}
 */
function timeAt(x) {
  return tracksView.span.from + (x - timeMarks.getBoundingClientRect().left) * pixelTime();
}

/**
 * @param {number} time
 * @returns {number} Within the view, and with no more digits than a pixel can tell.
 */
function roundedTime(time) {
  const step = 10 ** Math.max(Math.floor(Math.log10(pixelTime())), 0);
  const { from, to } = tracksView.span;
  return Math.max(from, Math.min(Math.round(time / step) * step, to));
}

/**
 * @param {number} a
 * @param {number} b
 * @returns {Span}
 */
function spanBetween(a, b) {
  return { from: Math.min(a, b), to: Math.max(a, b) };
}

/**
 * @param {number} x
 * @returns {number | undefined} The far edge of the stretch, if this is at its other one.
 */
function edgeOpposite(x) {
  const stretch = selectedStretch();
  if (!stretch) return undefined;
  const [early, late] = [stretch.from, stretch.to].map((edge) => Math.abs(edge - timeAt(x)));
  if (Math.min(early, late) > DRAG_SLACK * pixelTime()) return undefined;
  return early < late ? stretch.to : stretch.from;
}

/** @param {Track | undefined} track */
function activateTrack(track) {
  const label = track?.threads[0]?.label;
  if (track?.kind === "thread" && label !== undefined) navigate(togglingLabel(label));
  if (track?.kind !== "process" || !track.process) return;
  if (!foldedProcesses.delete(track.process)) foldedProcesses.add(track.process);
  relistTracks();
}

/**
 * @param {Track | undefined} track
 * @param {number} time
 * @param {number} x
 * @param {number} y
 */
function pointAt(track, time, x, y) {
  const isInView = time >= tracksView.span.from && time < tracksView.span.to;
  showMark("time-cursor", isInView ? { from: time, to: time } : null);
  if (!track || !isInView) hideTooltip();
  else placeTooltip(describeTrack(track, { from: time, to: time + pixelTime() }), x, y);
}

function stopPointing() {
  showMark("time-cursor", null);
  hideTooltip();
}

/** @param {PointerEvent} event */
function onPress(event) {
  const { clientX: x, target, shiftKey, button } = event;
  const isOnScrollbar = x > timeMarks.getBoundingClientRect().right;
  if (button > 1 || isOnScrollbar) return;
  const pans = shiftKey || button === 1 || threads.length === 0;
  const anchor = pans ? timeAt(x) : (edgeOpposite(x) ?? roundedTime(timeAt(x)));
  press = { x, anchor, pans, track: trackOf(target), hasMoved: false };
  trackArea.setPointerCapture(event.pointerId);
}

/** @param {PointerEvent} event */
function onPointerMove({ clientX: x, clientY: y, target }) {
  if (!press) {
    trackArea.classList.toggle("at-edge", edgeOpposite(x) !== undefined);
    pointAt(trackOf(target), timeAt(x), x, y);
    return;
  }
  press.hasMoved ||= Math.abs(x - press.x) > DRAG_SLACK;
  if (!press.hasMoved) return;
  stopPointing();
  if (press.pans) {
    panTracks((press.anchor - timeAt(x)) / (tracksView.span.to - tracksView.span.from));
  } else {
    const span = spanBetween(press.anchor, roundedTime(timeAt(x)));
    showSelection(span);
    placeTooltip(tooltipParts(describeSpan(span), "", []), x, y);
  }
}

function dropPress() {
  press = null;
  showSelection(selectedStretch());
  stopPointing();
}

/** @param {PointerEvent} event */
function onRelease({ clientX }) {
  if (!press) return;
  const { hasMoved, pans, anchor, track } = press;
  const span = spanBetween(anchor, roundedTime(timeAt(clientX)));
  dropPress();
  if (!hasMoved) activateTrack(track);
  else if (!pans && span.to > span.from) navigate(selectingStretch(span));
}

/** @param {WheelEvent} event */
function onTracksWheel(event) {
  const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE;
  const [across, down] = [event.deltaX * unit, event.deltaY * unit];
  stopPointing();
  // A pinch on a touchpad arrives with ctrlKey.
  if (event.ctrlKey || event.metaKey) {
    zoomTracks(2 ** (-down / WHEEL_PER_DOUBLING), timeAt(event.clientX));
  } else if (event.shiftKey || Math.abs(across) > Math.abs(down)) {
    panTracks((across || down) / timeMarks.clientWidth);
  } else {
    return;
  }
  event.preventDefault();
}

function showTrackCursor() {
  const { from, to } = tracksView.span;
  if (!(timeCursor >= from && timeCursor <= to)) {
    timeCursor = Math.max(from, Math.min(selectedStretch()?.from ?? from, to));
  }
  tracksView.cursor = Math.max(tracksView.cursor, 0);
  const track = trackWindow.items[tracksView.cursor];
  trackWindow.reveal(track);
  const x = timeMarks.getBoundingClientRect().left + (timeCursor - from) / pixelTime();
  const row = trackArea.querySelector(".cursor") ?? trackArea;
  const time = Math.min(timeCursor, to - pixelTime());
  pointAt(track ?? tracksView.pinned[0], time, x, row.getBoundingClientRect().bottom);
}

/**
 * @param {-1 | 1} direction
 * @param {boolean} selects
 */
function moveTimeCursor(direction, selects) {
  const { from, to } = tracksView.span;
  if (!selects || Number.isNaN(keyAnchor)) keyAnchor = selects ? timeCursor : NaN;
  const wanted = timeCursor + (direction * (to - from)) / CURSOR_STEPS;
  if (wanted < from || wanted > to) panTracks(direction / CURSOR_STEPS);
  timeCursor = roundedTime(wanted);
  if (selects && timeCursor !== keyAnchor && threads.length > 0) {
    navigate(selectingStretch(spanBetween(keyAnchor, timeCursor)), "time cursor");
  }
}

/** @type {Map<string, (event: KeyboardEvent) => void>} */
const TRACK_KEYS = new Map([
  ["ArrowLeft", ({ shiftKey }) => moveTimeCursor(-1, shiftKey)],
  ["ArrowRight", ({ shiftKey }) => moveTimeCursor(1, shiftKey)],
  ["Enter", () => activateTrack(trackWindow.items[tracksView.cursor])],
  ["+", () => zoomTracks(2, timeCursor)],
  ["=", () => zoomTracks(2, timeCursor)],
  ["-", () => zoomTracks(1 / 2, timeCursor)],
  ["z", zoomToStretch],
  ["0", () => viewSpan(WHOLE_RUN)],
]);

/** @param {KeyboardEvent} event */
function onTracksKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const place = trackWindow.placeAfterKey(tracksView.cursor, event.key);
  const action = TRACK_KEYS.get(event.key);
  if (place === undefined && !action) return;
  event.preventDefault();
  if (Number.isNaN(timeCursor)) showTrackCursor();
  tracksView.cursor = place ?? tracksView.cursor;
  action?.(event);
  showTrackCursor();
}

export function goToTracks() {
  trackArea.focus();
  if (document.activeElement === trackArea) showTrackCursor();
}

export function setUpTimelineInput() {
  trackWindow.scroller.addEventListener("focus", () => trackArea.focus({ preventScroll: true }));
  trackArea.addEventListener("pointerdown", onPress);
  trackArea.addEventListener("pointermove", onPointerMove);
  trackArea.addEventListener("pointerup", onRelease);
  trackArea.addEventListener("pointercancel", dropPress);
  trackArea.addEventListener("pointerleave", stopPointing);
  trackArea.addEventListener("wheel", onTracksWheel, { passive: false });
  trackArea.addEventListener("keydown", onTracksKey);
  trackArea.addEventListener("keyup", ({ key }) => key === "Tab" && showTrackCursor());
  trackArea.addEventListener("blur", () => {
    [tracksView.cursor, timeCursor, keyAnchor] = [-1, NaN, NaN];
    trackArea.querySelector(".cursor")?.classList.remove("cursor");
    stopPointing();
  });
}
