// Draws the rows of the flame graph that are in view.
import { grey, nodeColour } from "./colours.js";
import { entryOf } from "./cost.js";
import { ROW_HEIGHT, weightOf } from "./flame-layout.js";
import { costShare } from "./format.js";
import { frames } from "./profile.js";
import { fitName, shortNames } from "./short-names.js";

/** @typedef {import("./flame-layout.js").Box} Box */

/**
 * @typedef {object} Scene
 * @property {Box[][]} rows
 * @property {number} zoomDepth Rows above it only show the way to the zoomed frame.
 * @property {boolean[] | null} found
 * @property {number} selected
 * @property {import("./flame-tree.js").FlameNode | null} cursor
 */

const PADDING = 4;
const NARROWEST_LABEL = 24;
const FADED = 0.5;

/** @type {Map<string, number>} */
const textWidths = new Map();
/** @type {Map<number, string[]>} */
const frameNames = new Map();

/**
 * @typedef {object} Brush
 * @property {CanvasRenderingContext2D} context
 * @property {string} ink
 * @property {string} foundColour
 * @property {string} font
 * @property {number} y The top of the row.
 */

/**
 * @param {Brush} brush
 * @param {{x: number, width: number}} span
 * @param {string} colour
 */
function paintSpan({ context, y }, { x, width }, colour) {
  const left = Math.round(x);
  context.fillStyle = colour;
  context.fillRect(left, y, Math.max(Math.round(x + width) - left - 1, 1), ROW_HEIGHT - 1);
}

/**
 * @param {Brush} brush
 * @param {Box} box
 * @param {string[]} names The forms to try, longest first.
 * @param {string} figure Goes at the right, if there is room.
 */
function paintLabel({ context, ink, font, y }, { node, crowd, x, width }, names, figure) {
  /** @type {(text: string) => number} */
  const measure = (text) => entryOf(textWidths, text, () => context.measureText(text).width);
  context.font = node.inlined && !crowd ? `italic ${font}` : font;
  context.fillStyle = ink;

  const room = width - 2 * PADDING;
  const label = fitName(names, room, measure);
  const middle = y + ROW_HEIGHT / 2;
  context.fillText(label, x + PADDING, middle, room);
  if (label === names[0] && measure(label) + measure(figure) + 3 * PADDING <= room) {
    context.globalAlpha *= 0.65;
    context.fillText(figure, x + width - PADDING - measure(figure), middle);
  }
}

/**
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Box} box
 */
function paintCrowd(brush, { found }, box) {
  const { crowd = [], x, width } = box;
  const foundWeight = found ? weightOf(crowd.filter((node) => found[node.frame])) : 0;
  brush.context.globalAlpha = found ? FADED : 1;
  paintSpan(brush, box, grey(0.45));
  brush.context.globalAlpha = 1;
  if (foundWeight > 0) {
    paintSpan(brush, { x, width: (width * foundWeight) / weightOf(crowd) }, brush.foundColour);
  }
  if (width >= 2 * NARROWEST_LABEL) {
    paintLabel(brush, box, [`${crowd.length} narrow frames`, `${crowd.length} more`], "");
  }
}

/**
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Box} box
 */
function paintFrame(brush, { zoomDepth, found, selected, cursor }, box) {
  const { context, y } = brush;
  const { node, x, width } = box;
  const isFound = found?.[node.frame];
  context.globalAlpha = node.depth < zoomDepth || (found && !isFound) ? FADED : 1;
  paintSpan(brush, box, isFound ? brush.foundColour : nodeColour(node));

  context.globalAlpha = Math.sqrt(context.globalAlpha);
  if (node === cursor || node.frame === selected) {
    const line = node === cursor ? 2 : 1;
    const [left, top] = [Math.round(x) + line / 2, y + line / 2];
    context.lineWidth = line;
    context.strokeRect(left, top, Math.round(width) - 1 - line, ROW_HEIGHT - 1 - line);
  }
  if (width >= NARROWEST_LABEL) {
    const names = entryOf(frameNames, node.frame, () => shortNames(frames[node.frame].name));
    paintLabel(brush, box, names, costShare(node.cost));
  }
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Scene} scene
 * @param {{width: number, height: number, top: number}} view
 */
export function paintFlame(canvas, scene, view) {
  canvas.width = Math.round(view.width * devicePixelRatio);
  canvas.height = Math.round(view.height * devicePixelRatio);
  canvas.style.width = `${view.width}px`;
  canvas.style.height = `${view.height}px`;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const style = getComputedStyle(canvas);
  const foundColour = style.getPropertyValue("--found");
  const brush = { context, ink: style.color, foundColour, font: `12px ${style.fontFamily}`, y: 0 };
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textBaseline = "middle";
  context.strokeStyle = brush.ink;

  const endRow = Math.min(scene.rows.length, Math.ceil((view.top + view.height) / ROW_HEIGHT));
  for (let depth = Math.max(Math.floor(view.top / ROW_HEIGHT), 0); depth < endRow; depth++) {
    brush.y = depth * ROW_HEIGHT - Math.round(view.top);
    for (const box of scene.rows[depth]) (box.crowd ? paintCrowd : paintFrame)(brush, scene, box);
  }
}
