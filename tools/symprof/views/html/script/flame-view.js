// The flame graph as something to point at, click and walk with the arrow keys.
import { byId } from "./dom.js";
import { layOutFlame, ROW_HEIGHT } from "./flame-layout.js";
import { paintFlame } from "./flame-paint.js";
import { functionCount } from "./profile.js";
import { navigate, state } from "./state.js";
import { hideTooltip, showTooltip } from "./tooltip.js";

/** @typedef {import("./flame-tree.js").FlameNode} FlameNode */
/** @typedef {import("./flame-layout.js").Box} Box */

/** How much of the way to a zoomed frame stays in view. */
const ROWS_ABOVE_ZOOM = 3;
const TRUNK_SHARE = 0.75;

// The canvas is only as large as the view: stacks can be deeper than a canvas can be tall.
const flameScroller = byId("div", "flame");
const flameExtent = byId("div", "flame-extent");
const flameCanvas = byId("canvas", "flame-canvas");

/** @type {import("./flame-paint.js").Scene} */
const scene = { rows: [], zoomDepth: 0, found: null, selected: -1, cursor: null };
/** @type {FlameNode} */
let zoomedNode;

function repaintFlame() {
  const { clientWidth: width, clientHeight: height, scrollTop: top } = flameScroller;
  paintFlame(flameCanvas, scene, { width, height, top });
}

function arrangeFlame() {
  scene.rows = layOutFlame(zoomedNode, flameScroller.clientWidth);
  flameExtent.style.height = `${scene.rows.length * ROW_HEIGHT}px`;
}

/** @returns {number} That of the zoomed frame, unless a bare trunk below it would fill the view. */
function firstRowOfInterest() {
  let fork = zoomedNode;
  while (fork.children[0]?.cost.weight > TRUNK_SHARE * zoomedNode.cost.weight) {
    fork = fork.children[0];
  }
  const trunkHeight = (fork.depth - zoomedNode.depth) * ROW_HEIGHT;
  return trunkHeight > 0.75 * flameScroller.clientHeight ? fork.depth : zoomedNode.depth;
}

/**
 * @param {FlameNode} zoomed
 * @param {boolean[] | null} found
 */
export function showFlame(zoomed, found) {
  Object.assign(scene, { zoomDepth: zoomed.depth, found, selected: state.selected });
  if (zoomed !== zoomedNode) {
    zoomedNode = zoomed;
    scene.cursor &&= zoomed;
    arrangeFlame();
    flameScroller.scrollTop = (firstRowOfInterest() - ROWS_ABOVE_ZOOM) * ROW_HEIGHT;
    hideTooltip();
  }
  repaintFlame();
}

/** @param {FlameNode} node */
function zoomTo(node) {
  navigate({ zoom: node.path, selected: node.frame < functionCount ? node.frame : state.selected });
}

/**
 * @param {MouseEvent} event
 * @returns {Box | undefined}
 */
function boxAt({ offsetX, offsetY }) {
  const row = scene.rows[Math.floor((offsetY + flameScroller.scrollTop) / ROW_HEIGHT)];
  return row?.find((box) => offsetX >= box.x && offsetX < box.x + box.width);
}

/** @param {Box} box */
function moveCursorTo(box) {
  scene.cursor = box.node;
  const top = box.node.depth * ROW_HEIGHT;
  const lowest = top + ROW_HEIGHT - flameScroller.clientHeight;
  flameScroller.scrollTop = Math.min(top, Math.max(lowest, flameScroller.scrollTop));
  repaintFlame();
  const corner = flameScroller.getBoundingClientRect();
  showTooltip(
    box,
    corner.left + box.x,
    corner.top + top - flameScroller.scrollTop + ROW_HEIGHT / 2,
  );
}

/**
 * @param {FlameNode} node
 * @param {string} key
 * @returns {Box | undefined}
 */
function neighbourBox(node, key) {
  /** @type {(depth: number) => Box[]} */
  const boxesAt = (depth) => scene.rows[depth]?.filter((box) => !box.crowd) ?? [];
  if (key === "ArrowUp") return boxesAt(node.depth - 1).find((box) => box.node === node.parent);
  if (key === "ArrowDown") return boxesAt(node.depth + 1).find((box) => box.node.parent === node);
  const row = boxesAt(node.depth);
  return row[row.findIndex((box) => box.node === node) + (key === "ArrowLeft" ? -1 : 1)];
}

/** @param {KeyboardEvent} event */
function onFlameKey(event) {
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const node = scene.cursor ?? zoomedNode;
  if (event.key.startsWith("Arrow")) {
    const box = neighbourBox(node, event.key);
    if (box) moveCursorTo(box);
  } else if (event.key === "Enter") {
    zoomTo(node);
  } else if (event.key === "Backspace") {
    zoomTo(zoomedNode.parent ?? zoomedNode);
  } else {
    return;
  }
  event.preventDefault();
}

export function setUpFlame() {
  flameCanvas.addEventListener("mousemove", (event) => {
    const box = boxAt(event);
    flameCanvas.style.cursor = box ? "pointer" : "";
    if (box) showTooltip(box, event.clientX, event.clientY);
    else hideTooltip();
  });
  flameCanvas.addEventListener("mouseleave", hideTooltip);
  flameCanvas.addEventListener("click", (event) => {
    const box = boxAt(event);
    if (box) zoomTo(box.node);
  });
  flameScroller.addEventListener("keydown", onFlameKey);
  flameScroller.addEventListener("scroll", repaintFlame);
  flameScroller.addEventListener("blur", () => {
    scene.cursor = null;
    hideTooltip();
    repaintFlame();
  });
  new ResizeObserver(() => {
    arrangeFlame();
    repaintFlame();
  }).observe(flameScroller);
}
