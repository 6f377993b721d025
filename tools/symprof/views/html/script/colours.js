// The colours of frames. views/flame/colour.c gives the SVG flame graph those of the light theme.
import { data, frames } from "./profile.js";
import { dark } from "./theme.js";

/** Modules come heaviest first. Green and red are kept for generated code and for the kernel. */
const MODULE_HUES = [36, 208, 268, 178, 54, 322, 232, 18, 194, 292];
const JIT_HUE = 112;
const KERNEL_HUE = 356;
const SLOWER_HUE = 4;
const FASTER_HUE = 212;

/**
 * @param {number} hue
 * @param {number} saturation
 * @param {number} strength From 0, near the background, to 1.
 * @returns {string}
 */
function shade(hue, saturation, strength) {
  // Violets are dark for their lightness, and would swallow black text.
  if (!dark && hue > 225 && hue < 330) strength *= 0.7;
  return dark
    ? `hsl(${hue} ${saturation * 0.58}% ${19 + 19 * strength}%)`
    : `hsl(${hue} ${saturation}% ${93 - 27 * strength}%)`;
}

/**
 * @param {number} strength
 * @returns {string}
 */
export function grey(strength) {
  return shade(220, 12, strength);
}

/**
 * @param {number} module
 * @param {number} [strength]
 * @returns {string}
 */
export function moduleColour(module, strength = 0.85) {
  return shade(MODULE_HUES[Math.max(module, 0) % MODULE_HUES.length], 82, strength);
}

/**
 * @param {import("./profile.js").Kind} kind
 * @param {number} module
 * @param {number} [strength]
 * @returns {string}
 */
export function kindColour(kind, module, strength = 0.85) {
  if (kind === "native") return moduleColour(module, strength);
  if (kind === "jit") return shade(JIT_HUE, 52, strength);
  if (kind === "kernel") return shade(KERNEL_HUE, 78, 1);
  return grey(kind === "group" ? 0.3 : 0.8);
}

/**
 * @param {number} frame
 * @param {boolean} [inlined]
 * @returns {string} A little different for each function, so that neighbours stand apart.
 */
export function frameColour(frame, inlined = false) {
  const { kind, module } = frames[frame];
  const variation = (frame * 0.618) % 1;
  return kindColour(kind, module, inlined ? 0.25 + 0.1 * variation : 0.65 + 0.35 * variation);
}

/**
 * @param {number} change As a fraction of the larger side, from -1 to 1.
 * @returns {string}
 */
export function changeColour(change) {
  return shade(change > 0 ? SLOWER_HUE : FASTER_HUE, 85, 0.25 + 0.75 * Math.abs(change));
}

/**
 * @param {import("./flame-tree.js").FlameNode} node
 * @returns {string}
 */
export function nodeColour({ frame, inlined, cost }) {
  if (!data.comparison) return frameColour(frame, inlined);
  if (cost.withinError) return grey(0.3);
  return changeColour(cost.value / Math.max(cost.before, cost.after));
}
