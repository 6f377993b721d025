// The flame graph on the screen: what is in view, and what the pointer and the cursor are on.
import { layOutChart } from "./chart-layout.js";
import { byId } from "./dom.js";
import { layOutFlame, ROW_HEIGHT } from "./flame-layout.js";
import { paintFlame } from "./flame-paint.js";
import { keepPlace } from "./history.js";
import { isFunction, NO_FRAME } from "./profile.js";
import { state } from "./state.js";
import { showAxis } from "./time-axis.js";
import { threadTitle } from "./timeline.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @typedef {import("./call-tree.js").CallNode} CallNode */
/** @typedef {import("./flame-layout.js").Box} Box */
/** @typedef {{clientX: number, clientY: number}} Point */
/** @typedef {Point | "cursor" | null} Anchor What the tooltip describes. */

/** How much of the way to a zoomed frame stays in view. */
const ROWS_ABOVE_ZOOM = 2;
/** Of the view's height. */
const LONGEST_TRUNK = 0.25;
const NARROWEST_NAMED = 50;

// The canvas is never larger than the view: stacks can be deeper than a canvas can be tall.
export const flameScroller = byId("div", "flame");
export const flameCanvas = byId("canvas", "flame-canvas");
const flameExtent = byId("div", "flame-extent");
const rowsAboveButton = byId("button", "rows-above");

/** @type {import("./flame-paint.js").Scene} */
export const scene = {
  rows: [],
  zoomed: null,
  opened: null,
  chart: null,
  matches: null,
  selected: NO_FRAME,
  cursor: undefined,
};

/** @type {Anchor} */
let tooltipAnchor = null;

/**
 * @param {Point} point
 * @returns {Box | undefined}
 */
export function boxAt({ clientX, clientY }) {
  const { left, top } = flameScroller.getBoundingClientRect();
  const x = clientX - left;
  const row = scene.rows[Math.floor((clientY - top + flameScroller.scrollTop) / ROW_HEIGHT)];
  return row?.find((box) => x >= box.x && x < box.x + box.width);
}

/**
 * @param {CallNode} node
 * @returns {Box | undefined} Its own, or that of its crowd.
 */
export function boxOf(node) {
  return scene.rows[node.depth]?.find((box) => box.node === node || box.crowd?.includes(node));
}

/**
 * @param {Box} box
 * @returns {number} NO_FRAME for a crowd.
 */
export function frameOfBox({ node, crowd }) {
  return crowd ? NO_FRAME : node.frame;
}

/** @returns {Box[]} From the top. */
export function boxesInView() {
  const { scrollTop: top, clientHeight: height } = flameScroller;
  const [first, end] = [Math.ceil(top / ROW_HEIGHT), Math.floor((top + height) / ROW_HEIGHT)];
  return scene.rows.slice(first, end).flat();
}

/** @returns {Box | undefined} The widest in view. */
export function boxOfSelected() {
  if (state.selected === NO_FRAME) return undefined;
  const boxes = boxesInView().filter((box) => frameOfBox(box) === state.selected);
  return boxes.sort((a, b) => b.width - a.width)[0];
}

/** Boxes move under a still pointer, so this follows every change of the picture. */
function updateTooltip() {
  const { cursor } = scene;
  const pointed = tooltipAnchor && tooltipAnchor !== "cursor" && boxAt(tooltipAnchor);
  flameCanvas.style.cursor = pointed ? "pointer" : "";
  if (!tooltipAnchor) return;
  if (state.tree) {
    hideTooltip();
  } else if (tooltipAnchor !== "cursor") {
    if (pointed) showTooltip(pointed, tooltipAnchor.clientX, tooltipAnchor.clientY);
    else hideTooltip();
  } else if (cursor && boxesInView().includes(cursor)) {
    const { left, top } = flameScroller.getBoundingClientRect();
    const middle = (cursor.node.depth + 0.5) * ROW_HEIGHT - flameScroller.scrollTop;
    showTooltip(cursor, left + cursor.x, top + middle);
  } else {
    hideTooltip();
  }
}

/** @param {Anchor} anchor */
export function anchorTooltip(anchor) {
  if (tooltipAnchor && !anchor) hideTooltip();
  tooltipAnchor = anchor;
  updateTooltip();
}

/** The offset that the canvas shows, so that a scroll which the script made is not drawn twice. */
let paintedTop = 0;

export function repaintFlame() {
  const { clientWidth: width, clientHeight, scrollTop: top } = flameScroller;
  const height = Math.min(clientHeight, scene.rows.length * ROW_HEIGHT);
  paintFlame(flameCanvas, scene, { width, height, top });
  paintedTop = top;
  updateTooltip();
  const above = Math.floor(top / ROW_HEIGHT);
  rowsAboveButton.textContent = above ? `↑ ${above} ${above > 1 ? "rows" : "row"} above` : "";
}

/**
 * @param {Box[]} row
 * @returns {boolean} Whether most of the graph's width is boxes without a readable name.
 */
function isMostlyNameless(row) {
  const nameless = row.filter(({ crowd, width }) => crowd || width < NARROWEST_NAMED);
  return nameless.reduce((sum, { width }) => sum + width, 0) > flameScroller.clientWidth / 2;
}

/**
 * @param {import("./chart-layout.js").Chart} chart
 * @param {number} width
 */
function showChartAxis({ thread, span }, width) {
  byId("strong", "chart-thread").textContent = threadTitle(thread);
  showAxis(byId("div", "chart-axis"), span, width);
}

function arrangeFlame() {
  if (!scene.zoomed) return;
  const { zoomed, opened, chart } = scene;
  const width = flameScroller.clientWidth;
  scene.rows = chart ? layOutChart(zoomed, chart, width) : layOutFlame(zoomed, opened, width);
  if (chart) showChartAxis(chart, width);
  flameExtent.style.height = `${scene.rows.length * ROW_HEIGHT}px`;
  const firstFork = scene.rows.find((row) => row.length > 1) ?? [];
  byId("button", "too-narrow").hidden = chart !== null || !isMostlyNameless(firstFork);
}

/**
 * @param {CallNode} zoomed
 * @returns {number} Its own if the reader chose it, and else the end of a long trunk.
 */
function firstRowOfInterest(zoomed) {
  if (zoomed.parent || scene.opened || state.focus !== NO_FRAME) return zoomed.depth;
  const { depth } = zoomed.fork;
  return depth * ROW_HEIGHT > LONGEST_TRUNK * flameScroller.clientHeight ? depth : 0;
}

/** The cursor is never on another function than the selected one, on which the keys act. */
function settleCursor() {
  if (!scene.cursor) return;
  const { cursor } = scene;
  const box = scene.rows[cursor.node.depth]?.includes(cursor) ? cursor : boxOf(cursor.node);
  const fits = box && (frameOfBox(box) === state.selected || !isFunction(frameOfBox(box)));
  scene.cursor = fits ? box : boxOfSelected();
}

/**
 * @param {CallNode} zoomed
 * @param {CallNode[] | null} opened
 * @param {import("./matches.js").TreeMatches | null} matches
 * @param {import("./chart-layout.js").Chart | null} chart
 */
export function showFlame(zoomed, opened, matches, chart) {
  const hasMoved = zoomed !== scene.zoomed || opened !== scene.opened || chart !== scene.chart;
  byId("div", "chart-heading").hidden = !chart;
  Object.assign(scene, { zoomed, opened, chart, matches, selected: state.selected });
  if (hasMoved) {
    arrangeFlame();
    flameScroller.scrollTop = (firstRowOfInterest(zoomed) - ROWS_ABOVE_ZOOM) * ROW_HEIGHT;
  }
  settleCursor();
  repaintFlame();
}

/** @param {number} top */
export function scrollFlameTo(top) {
  flameScroller.scrollTop = top;
  repaintFlame();
}

export function setUpFlame() {
  rowsAboveButton.onclick = () => scrollFlameTo(0);
  flameScroller.addEventListener("scroll", () => {
    if (flameScroller.scrollTop !== paintedTop) repaintFlame();
  });
  keepPlace(() => {
    const top = flameScroller.scrollTop;
    return () => scrollFlameTo(top);
  });
  new ResizeObserver(() => {
    if (scene.rows[0]?.[0].width !== flameScroller.clientWidth) arrangeFlame();
    settleCursor();
    repaintFlame();
  }).observe(flameScroller);
}
