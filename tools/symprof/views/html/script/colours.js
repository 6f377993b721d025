// The colours of frames. In the light theme they are the SVG flame graph's.
import { readableLightness } from "./contrast.js";
import { entryOf } from "./cost.js";
import { data, frames } from "./profile.js";
import { dark } from "./theme.js";

export const { palette } = data;

/**
 * @param {import("./profile.js").Ramp} ramp
 * @param {number} amount From 0 to 1.
 * @returns {number}
 */
function rampAt({ start, span }, amount) {
  return start + span * amount;
}

/**
 * @param {import("./profile.js").Tone} tone
 * @param {number} strength From 0, near the background, to 1.
 * @returns {string}
 */
function shade({ hue, saturation }, strength) {
  if (dark) {
    const muted = saturation * 0.58;
    const lightest = readableLightness(hue, muted, 38);
    return `hsl(${hue} ${muted}% ${19 + (lightest - 19) * strength}%)`;
  }
  const { aboveHue, belowHue, factor } = palette.violet;
  if (hue > aboveHue && hue < belowHue) strength *= factor;
  return `hsl(${hue} ${saturation}% ${rampAt(palette.lightness, strength)}%)`;
}

/**
 * @param {number} strength
 * @returns {string}
 */
export function grey(strength) {
  return shade(palette.grey, strength);
}

/**
 * @param {number} module
 * @param {number} [strength]
 * @returns {string}
 */
export function moduleColour(module, strength = palette.legend) {
  const hue = palette.moduleHues[Math.max(module, 0) % palette.moduleHues.length];
  return shade({ hue, saturation: palette.moduleSaturation }, strength);
}

/**
 * @param {import("./profile.js").Kind} kind
 * @param {number} module
 * @param {number} [strength]
 * @returns {string}
 */
export function kindColour(kind, module, strength = palette.legend) {
  if (kind === "native") return moduleColour(module, strength);
  if (kind === "jit") return shade(palette.jit, strength);
  if (kind === "kernel") return shade(palette.kernel, 1);
  return grey(kind === "group" ? palette.group : palette.pseudo);
}

/** @type {Map<number, string>} By frame, inlining and theme. */
const frameColours = new Map();

/**
 * @param {number} frame
 * @param {boolean} [inlined]
 * @returns {string} A little different for each function, so that neighbours stand apart.
 */
export function frameColour(frame, inlined = false) {
  return entryOf(frameColours, 4 * frame + 2 * Number(inlined) + Number(dark), () => {
    const { kind, module } = frames[frame];
    const ramp = inlined ? palette.inlined : palette.physical;
    return kindColour(kind, module, rampAt(ramp, (frame * 0.618) % 1));
  });
}

/**
 * @param {number} change As a fraction of the larger side, from -1 to 1.
 * @returns {string}
 */
export function changeColour(change) {
  return shade(
    change > 0 ? palette.slower : palette.faster,
    rampAt(palette.change, Math.abs(change)),
  );
}

/**
 * @param {import("./call-tree.js").CallNode} node
 * @returns {string}
 */
export function nodeColour(node) {
  if (!data.comparison) return frameColour(node.frame, node.inlined);
  const { cost } = node;
  if (cost.withinError) return grey(palette.withinError);
  return changeColour(cost.value / Math.max(cost.before, cost.after));
}
