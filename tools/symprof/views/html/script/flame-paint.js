// Draws the rows of the flame graph that are in view.
import { frameColour, grey, nodeColour } from "./colours.js";
import { entryOf, weightOf } from "./cost.js";
import { ROW_HEIGHT, sumOfWeights } from "./flame-layout.js";
import { costShare, formatDuration, isNoise } from "./format.js";
import { BLOCKED_FRAME, data, frames, KERNEL_FRAME, READY_FRAME } from "./profile.js";
import { fitName, shortNames } from "./short-names.js";

/** @typedef {import("./flame-layout.js").Box} Box */
/** @typedef {import("./call-tree.js").CallNode} CallNode */

/**
 * @typedef {object} Scene
 * @property {Box[][]} rows
 * @property {CallNode | null} zoomed Rows above it only show the way to it.
 * @property {CallNode[] | null} opened Those of its children that fill the width instead.
 * @property {import("./chart-layout.js").Chart | null} chart If the boxes are in time order.
 * @property {import("./matches.js").TreeMatches | null} matches
 * @property {number} selected
 * @property {Box | undefined} cursor
 */

const PADDING = 4;
const NARROWEST_LABEL = 24;
const FADED = 0.45;
const STRIP_HEIGHT = 3;
const SHORTEST_MARK = 6;

/** @type {Map<string, number>} */
const textWidths = new Map();
/** @type {Map<number, string[]>} */
const frameNames = new Map();

/**
 * @typedef {object} Brush
 * @property {CanvasRenderingContext2D} context
 * @property {string} ink
 * @property {string} foundColour
 * @property {string} markColour
 * @property {string} font
 * @property {boolean} [italic] As the context has it; changing a font is slow.
 * @property {number} width Of the canvas.
 * @property {number} y The top of the row.
 */

/**
 * @param {Brush} brush
 * @param {{x: number, width: number}} span
 * @param {string} colour
 * @param {number} [height] From the bottom of the box.
 */
function paintSpan({ context, y }, { x, width }, colour, height = ROW_HEIGHT - 1) {
  const left = Math.round(x);
  const top = y + ROW_HEIGHT - 1 - height;
  context.fillStyle = colour;
  context.fillRect(left, top, Math.max(Math.round(x + width) - left - 1, 1), height);
}

/**
 * @param {Brush} brush
 * @param {Box} box
 * @param {string[]} names The forms to try, longest first.
 */
function paintLabel(brush, { node, crowd, x, width, span }, names) {
  const { context } = brush;
  /** @type {(text: string) => number} */
  const measure = (text) => entryOf(textWidths, text, () => context.measureText(text).width);
  const italic = !crowd && node.inlined;
  if (italic !== brush.italic) context.font = italic ? `italic ${brush.font}` : brush.font;
  brush.italic = italic;
  context.fillStyle = brush.ink;

  const room = width - 2 * PADDING;
  const label = fitName(names, room, measure);
  const middle = brush.y + ROW_HEIGHT / 2;
  context.fillText(label, x + PADDING, middle, room);
  if (crowd || label !== names[0]) return;
  const figure = span
    ? formatDuration(span.sampled)
    : (isNoise(node.cost) ? "~ " : "") + costShare(node.cost);
  if (measure(label) + measure(figure) + 3 * PADDING <= room) {
    context.fillText(figure, x + width - PADDING - measure(figure), middle);
  }
}

/**
 * Underlines the part of a box that leads on to a match, or hides one, however small it is.
 * @param {Brush} brush
 * @param {import("./matches.js").TreeMatches} matches
 * @param {Box} box
 */
function paintMark(brush, matches, { node, crowd, x, width }) {
  if (!crowd && matches.found[node.frame]) return;
  const nodes = crowd ?? [node];
  const marked = nodes.reduce(
    (sum, each) => sum + (matches.found[each.frame] ? each.weight : matches.weightBelow(each)),
    0,
  );
  if (marked === 0) return;
  const length = Math.max((width * marked) / sumOfWeights(nodes), SHORTEST_MARK);
  const span = { x: Math.min(x, brush.width - length), width: length };
  paintSpan(brush, span, brush.markColour, STRIP_HEIGHT);
}

/**
 * Underlines the part of a box that was spent in the kernel or in a wait.
 * @param {Brush} brush
 * @param {Box} box
 */
function paintOutside(brush, { node, x, width }) {
  for (const frame of [KERNEL_FRAME, BLOCKED_FRAME, READY_FRAME]) {
    const length = (width * weightOf(node.samplesOutside(frame))) / node.weight;
    if (length >= 1) paintSpan(brush, { x, width: length }, frameColour(frame), STRIP_HEIGHT);
    x += length;
  }
}

/**
 * @param {Brush} brush
 * @param {Box} box
 * @param {number} line
 */
function paintOutline({ context, y }, { x, width }, line) {
  const outer = Math.max(Math.round(width) - 1, 2 * line);
  context.lineWidth = line;
  context.strokeRect(Math.round(x) + line / 2, y + line / 2, outer - line, ROW_HEIGHT - 1 - line);
}

/**
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Box} box
 */
function paintCrowd(brush, { matches }, box) {
  const { crowd = [], x, width } = box;
  brush.context.globalAlpha = matches ? FADED : 1;
  paintSpan(brush, box, grey(0.45));
  brush.context.globalAlpha = 1;
  if (matches) {
    const weight = sumOfWeights(crowd);
    const found = sumOfWeights(crowd.filter((node) => matches.found[node.frame]));
    if (found > 0) paintSpan(brush, { x, width: (width * found) / weight }, brush.foundColour);
  }
  if (width >= 2 * NARROWEST_LABEL && !box.span) {
    const count = crowd.length;
    paintLabel(brush, box, [`${count} narrow frames`, `${count} more`, `+${count}`]);
  }
}

/**
 * @param {Scene} scene
 * @param {CallNode} node
 * @returns {string[]}
 */
function namesOfBox({ zoomed, opened }, node) {
  const names = entryOf(frameNames, node.frame, () => shortNames(frames[node.frame].name));
  if (node !== zoomed || !opened) return names;
  const part = `showing ${opened.length} of the ${node.children.length} frames below it`;
  return names.map((name) => `${name}, ${part}`);
}

/**
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Box} box
 */
function paintFrame(brush, scene, box) {
  const { zoomed, opened, matches, selected } = scene;
  const { node, width } = box;
  const isFound = matches?.found[node.frame];
  const isAbove = node.depth < (zoomed?.depth ?? 0) + (opened ? 1 : 0);
  brush.context.globalAlpha = isAbove || (matches && !isFound) ? FADED : 1;
  paintSpan(brush, box, isFound ? brush.foundColour : nodeColour(node));
  brush.context.globalAlpha = 1;

  if (!matches && !box.span && node.holdsOutside && !data.comparison) paintOutside(brush, box);
  if (node.frame === selected) paintOutline(brush, box, 1);
  if (width >= NARROWEST_LABEL) paintLabel(brush, box, namesOfBox(scene, node));
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number, height: number}} view
 * @returns {Brush}
 */
function clearCanvas(canvas, { width, height }) {
  const pixels = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) {
    [canvas.width, canvas.height] = pixels;
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  }
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const style = getComputedStyle(canvas);
  const brush = {
    context,
    ink: style.color,
    foundColour: style.getPropertyValue("--found"),
    markColour: style.getPropertyValue("--mark"),
    font: `12px ${style.fontFamily}`,
    width,
    y: 0,
  };
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width + 1, height + 1);
  context.textBaseline = "middle";
  context.strokeStyle = brush.ink;
  return brush;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 * @param {{width: number, height: number, top: number}} view
 */
export function paintFlame(canvas, scene, view) {
  const brush = clearCanvas(canvas, view);
  const endRow = Math.min(scene.rows.length, Math.ceil((view.top + view.height) / ROW_HEIGHT));
  for (let depth = Math.max(Math.floor(view.top / ROW_HEIGHT), 0); depth < endRow; depth++) {
    brush.y = depth * ROW_HEIGHT - Math.round(view.top);
    for (const box of scene.rows[depth]) (box.crowd ? paintCrowd : paintFrame)(brush, scene, box);
    if (scene.matches && !scene.chart) {
      for (const box of scene.rows[depth]) paintMark(brush, scene.matches, box);
    }
    if (scene.cursor?.node.depth === depth) paintOutline(brush, scene.cursor, 2);
  }
}
