// The flame graph as something to point at, click and walk with the arrow keys.
import { ROW_HEIGHT } from "./flame-layout.js";
import {
  anchorTooltip,
  boxAt,
  boxesInView,
  boxOf,
  boxOfSelected,
  flameCanvas,
  flameScroller,
  frameOfBox,
  repaintFlame,
  scene,
  scrollFlameTo,
} from "./flame-view.js";
import { isFunction } from "./profile.js";
import { navigate, selecting } from "./state.js";
import { NO_STRETCH, selectingStretch } from "./stretch.js";

/** @typedef {import("./call-tree.js").CallNode} CallNode */
/** @typedef {import("./flame-layout.js").Box} Box */

/** Of the graph's width, for a match to have a readable name. */
const REVEALED_SHARE = 0.08;
const ROWS_AROUND_CURSOR = 2;
/** In pixels: what rounding may leave between two edges. */
const SAME_PLACE = 1e-9;

/**
 * @param {CallNode} node
 * @param {CallNode[]} [crowd] The siblings that are to share the width with it.
 */
function zoomTo(node, crowd = [node]) {
  const { parent } = node;
  const first = parent?.children.indexOf(node) ?? 0;
  const zoom =
    parent && crowd.length > 1
      ? { zoom: parent.path, crowd: [first, first + crowd.length] }
      : { zoom: node.path, crowd: [] };
  navigate({ ...zoom, ...selecting(node.frame) });
  scene.cursor = boxOf(node);
  repaintFlame();
}

/** @param {Box} box It comes to fill the width: in the chart, by selecting its time. */
function openBox(box) {
  const { node, crowd, span } = box;
  if (!span) zoomTo(node, crowd);
  else navigate({ ...(node.parent && selectingStretch(span)), ...selecting(frameOfBox(box)) });
}

/**
 * @param {Box} box
 * @param {string} [series]
 */
function moveCursorTo(box, series = "flame cursor") {
  navigate(selecting(frameOfBox(box)), series);
  scene.cursor = box;
  const { scrollTop, clientHeight } = flameScroller;
  const highest = (box.node.depth - ROWS_AROUND_CURSOR) * ROW_HEIGHT;
  const lowest = (box.node.depth + 1 + ROWS_AROUND_CURSOR) * ROW_HEIGHT - clientHeight;
  anchorTooltip("cursor");
  scrollFlameTo(Math.min(highest, Math.max(lowest, scrollTop)));
}

function showCursor() {
  const box = scene.cursor ?? boxOfSelected() ?? boxesInView()[0];
  if (box) moveCursorTo(box);
}

/**
 * @param {Box} box
 * @param {string} key
 * @returns {Box | undefined}
 */
function neighbourBox(box, key) {
  const { depth } = box.node;
  /** @type {(other: Box) => boolean} */
  const overlaps = ({ x, width }) => x + width > box.x + SAME_PLACE && x < box.x + box.width;
  if (key === "ArrowUp") return scene.rows[depth - 1]?.find(overlaps);
  if (key === "ArrowDown")
    return scene.rows[depth + 1]?.find(
      (below) => below.node.parent === box.node && overlaps(below),
    );
  return scene.rows[depth][scene.rows[depth].indexOf(box) + (key === "ArrowLeft" ? -1 : 1)];
}

/** @param {KeyboardEvent} event */
function onFlameKey(event) {
  const { key } = event;
  const { cursor, zoomed, opened } = scene;
  if (event.altKey || event.ctrlKey || event.metaKey || !zoomed) return;
  if (key === "Backspace") {
    if (scene.chart) navigate(NO_STRETCH);
    else zoomTo(opened ? zoomed : (zoomed.parent ?? zoomed));
  } else if (key === "Enter") {
    if (cursor) openBox(cursor);
  } else if (key.startsWith("Arrow")) {
    scene.cursor = cursor && (neighbourBox(cursor, key) ?? cursor);
  } else {
    return;
  }
  event.preventDefault();
  showCursor();
}

/** @type {import("./graphs.js").Graph} */
export const flameGraph = {
  panel: flameScroller,
  showCursor,
  isOffFunctions: () => scene.cursor !== undefined && !isFunction(frameOfBox(scene.cursor)),

  reveal(node, series) {
    const shown = boxOf(node);
    const isAboveZoom = node.depth < (scene.zoomed?.depth ?? 0);
    const width = shown && !shown.crowd ? shown.width : 0;
    if (!scene.chart && (isAboveZoom || width < REVEALED_SHARE * flameScroller.clientWidth)) {
      const around = node.lineage.find(({ weight }) => node.weight >= REVEALED_SHARE * weight);
      navigate({ zoom: (around ?? node).path, crowd: [] }, series);
    }
    const box = boxOf(node);
    if (box) moveCursorTo(box, series);
  },
};

export function setUpFlameInput() {
  flameCanvas.addEventListener("mousemove", anchorTooltip);
  flameCanvas.addEventListener("wheel", anchorTooltip, { passive: true });
  flameCanvas.addEventListener("mouseleave", () => anchorTooltip(null));
  flameCanvas.addEventListener("click", (event) => {
    // By the second click of a double click, another box is under the pointer.
    const box = event.detail < 2 && boxAt(event);
    if (box) openBox(box);
  });
  flameScroller.addEventListener("keydown", onFlameKey);
  flameScroller.addEventListener("keyup", ({ key }) => key === "Tab" && showCursor());
  flameScroller.addEventListener("blur", () => {
    scene.cursor = undefined;
    anchorTooltip(null);
    repaintFlame();
  });
}
