// Draws one track. Each column of pixels stacks what its threads did in that time, in proportion,
// so a picture of a million events costs one pass over them and hides none.
import { ACTIVITIES, FIRST_WAIT, hasHolders, heldLocks, sampleActivities } from "./activities.js";
import {
  eventEnds,
  eventSamples,
  eventStarts,
  processes,
  sampleThreads,
  threads,
} from "./timeline.js";

/** @typedef {import("./timeline.js").Span} Span */

/** Each activity is a layer, and a faded one above all those. */
const LAYERS = 2 * ACTIVITIES.length;
const FADED_ALPHA = 80;
const HATCH_ALPHA = 0.55;
const HATCH_SPACING = 5;
const HOLDING_HEIGHT = 3;

/** All heaps are drawn to one scale. */
const largestHeap = processes.reduce((most, { heap }) => Math.max(most, heap?.peak ?? 0), 1);

/** By sample. */
const sampleLayers = new Uint8Array(sampleActivities.length);
/** By layer: a pixel, and that of its hatching. */
const layerPixels = new Uint32Array(2 * LAYERS);

/** By column and then layer: the parts of columns, and the changes in the count of whole ones. */
let partCover = new Float64Array(0);
let wholeCover = new Int32Array(0);

const rootStyle = getComputedStyle(document.documentElement);

/**
 * @param {string} name
 * @returns {string}
 */
function themeColour(name) {
  return rootStyle.getPropertyValue(`--${name}`);
}

/**
 * @param {(sample: number) => boolean} isLit The other samples are drawn faded.
 * @returns {Set<import("./timeline.js").Thread>} Those that have a lit one.
 */
export function prepareTrackColours(isLit) {
  const hasLit = new Uint8Array(threads.length);
  sampleActivities.forEach((activity, sample) => {
    if (sampleThreads[sample] < 0) return;
    const lit = isLit(sample);
    sampleLayers[sample] = activity + (lit ? 0 : ACTIVITIES.length);
    if (lit) hasLit[sampleThreads[sample]] = 1;
  });
  const bytes = new Uint8Array(layerPixels.buffer);
  for (let layer = 0; layer < LAYERS; layer++) {
    const { value, isHatched } = ACTIVITIES[layer % ACTIVITIES.length];
    const digits = themeColour(`${value}-colour`).match(/\w\w/g) ?? [];
    const colour = digits.map((pair) => parseInt(pair, 16));
    const alpha = layer < ACTIVITIES.length ? 255 : FADED_ALPHA;
    bytes.set([...colour, alpha, ...colour, isHatched ? HATCH_ALPHA * alpha : alpha], 8 * layer);
  }
  return new Set(threads.filter((_, place) => hasLit[place]));
}

/**
 * @param {import("./timeline.js").EventRange[]} ranges
 * @param {Span} view
 * @param {number} width
 * @returns {Float64Array} By column and then layer: how many threads were in it, on average.
 */
function coverColumns(ranges, { from, to }, width) {
  const size = (width + 2) * LAYERS;
  if (partCover.length !== size) {
    [partCover, wholeCover] = [new Float64Array(size), new Int32Array(size)];
  }
  const [parts, wholes] = [partCover.fill(0), wholeCover.fill(0)];
  const scale = width / (to - from);
  for (const { first, end } of ranges) {
    for (let event = first; event < end && eventStarts[event] < to; event++) {
      if (eventEnds[event] <= from) continue;
      const left = Math.max((eventStarts[event] - from) * scale, 0);
      const right = Math.min((eventEnds[event] - from) * scale, width);
      const layer = sampleLayers[eventSamples[event]];
      const leftPlace = (left | 0) * LAYERS + layer;
      const rightPlace = (right | 0) * LAYERS + layer;
      parts[leftPlace] -= left - (left | 0);
      parts[rightPlace] += right - (right | 0);
      wholes[leftPlace]++;
      wholes[rightPlace]--;
    }
  }
  for (let place = 0; place < width * LAYERS; place++) {
    parts[place] += wholes[place];
    wholes[place + LAYERS] += wholes[place];
  }
  return parts;
}

/**
 * @param {Float64Array} cover
 * @param {number} width
 * @returns {number}
 */
function tallestColumn(cover, width) {
  let tallest = 0;
  for (let x = 0; x < width; x++) {
    let sum = 0;
    for (let layer = 0; layer < LAYERS; layer++) sum += cover[x * LAYERS + layer];
    tallest = Math.max(tallest, sum);
  }
  return tallest;
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number, height: number}} size
 * @returns {CanvasRenderingContext2D} Of the canvas, cleared, in the device's pixels.
 */
function sizedContext(canvas, { width, height }) {
  canvas.width = Math.max(Math.round(width * devicePixelRatio), 1);
  canvas.height = Math.round(height * devicePixelRatio);
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/**
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number, height: number}} size
 * @param {import("./timeline.js").Thread[]} summed
 * @param {Span} view
 * @returns {number} How many threads the full height stands for.
 */
export function paintThreads(canvas, size, summed, view) {
  const context = sizedContext(canvas, size);
  const { width, height } = canvas;
  const image = context.createImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  const cover = coverColumns(summed, view, width);
  // Events of CPU time overlap a little, which is no further thread.
  const most = Math.max(Math.min(Math.ceil(tallestColumn(cover, width) - 0.2), summed.length), 1);
  const [spacing, stroke] = [HATCH_SPACING, 1].map((size) => Math.ceil(size * devicePixelRatio));

  for (let x = 0; x < width; x++) {
    for (let layer = 0, sum = 0, y = 0; layer < LAYERS; layer++) {
      const share = cover[x * LAYERS + layer] / most;
      if (share < 1e-9) continue;
      sum += share;
      // A brief burst of work is what tells a thread from an idle one.
      const least = layer < FIRST_WAIT ? 1 : 0;
      for (const top = Math.min(Math.max(Math.round(sum * height), least), height); y < top; y++) {
        const row = height - 1 - y;
        pixels[row * width + x] = layerPixels[2 * layer + ((x + row) % spacing < stroke ? 1 : 0)];
      }
    }
  }
  context.putImageData(image, 0, 0);
  return most;
}

/**
 * Draws a line over the times in which a thread held a lock that others waited for.
 * @param {HTMLCanvasElement} canvas Its track.
 * @param {import("./timeline.js").Thread} thread
 * @param {Span} view
 */
export function paintHolding(canvas, { first, end }, { from, to }) {
  if (!hasHolders) return;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const scale = canvas.width / (to - from);
  const held = new Float64Array(canvas.width);
  for (let event = first; event < end && eventStarts[event] < to; event++) {
    if (eventEnds[event] <= from || heldLocks(eventSamples[event]).length === 0) continue;
    const left = Math.max((eventStarts[event] - from) * scale, 0);
    const right = Math.min((eventEnds[event] - from) * scale, canvas.width);
    for (let x = Math.floor(left); x < right; x++) {
      held[x] += Math.min(right, x + 1) - Math.max(left, x);
    }
  }
  context.fillStyle = themeColour("ink");
  held.forEach((share, x) => {
    if (share > 0)
      context.fillRect(x, 0, 1, Math.min(share, 1) * HOLDING_HEIGHT * devicePixelRatio);
  });
}

/**
 * A level holds until the next. Each column shows the highest in its time.
 * @param {HTMLCanvasElement} canvas
 * @param {{width: number, height: number}} size
 * @param {import("./timeline.js").Process} process
 * @param {Span} view
 */
export function paintHeap(canvas, size, { heap, ended }, { from, to }) {
  const context = sizedContext(canvas, size);
  if (!heap) return;
  const { width, height } = canvas;
  const { times, bytes } = heap;
  const scale = width / (to - from);
  const highest = new Float64Array(width);
  times.forEach((time, level) => {
    const left = Math.max(Math.floor((time - from) * scale), 0);
    const right = Math.min(Math.floor(((times[level + 1] ?? ended) - from) * scale), width - 1);
    for (let x = left; x <= right; x++) highest[x] = Math.max(highest[x], bytes[level]);
  });
  context.fillStyle = themeColour("heap-colour");
  highest.forEach((level, x) => {
    const tall = Math.ceil((height * level) / largestHeap);
    context.fillRect(x, height - tall, 1, tall);
  });
}
