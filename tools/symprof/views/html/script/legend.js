// The key to the flame graph's colours.
import { changeColour, grey, kindColour, moduleColour, palette } from "./colours.js";
import { byId, element, swatch } from "./dom.js";
import { formatShare } from "./format.js";
import { outsideFrames } from "./labels.js";
import { noiseName } from "./noise.js";
import {
  BLOCKED_FRAME,
  data,
  frames,
  functionCount,
  KERNEL_FRAME,
  NO_MODULE,
  READY_FRAME,
  siteInlined,
} from "./profile.js";
import { followType } from "./sample-types.js";
import { startSearch } from "./search-box.js";
import { MODULE_PREFIX } from "./search.js";

const MODULES_IN_LEGEND = 6;

let outsideOfType = new Set();
followType(() => (outsideOfType = new Set(outsideFrames.filter((_, s) => data.values[s] !== 0))));

/**
 * @param {string} colour
 * @param {Node | string} label
 * @returns {HTMLElement}
 */
function legendEntry(colour, label) {
  return element("span", {}, swatch(colour), label);
}

/**
 * @param {import("./cost.js").Costs[]} costs
 * @returns {HTMLElement[]}
 */
function moduleEntries(costs) {
  /** @type {Map<number, number>} */
  const selfCosts = new Map();
  costs.forEach(({ self, total }, fn) => {
    const { module, kind } = frames[fn];
    if (kind !== "native" || module === NO_MODULE || total.weight === 0) return;
    selfCosts.set(module, (selfCosts.get(module) ?? 0) + self.weight);
  });
  return [...selfCosts]
    .sort((a, b) => b[1] - a[1])
    .slice(0, MODULES_IN_LEGEND)
    .map(([module, cost]) => {
      const name = data.modules[module];
      return element(
        "button",
        {
          title: `Self cost of ${name}. Click to find its functions.`,
          onclick: () => startSearch(MODULE_PREFIX + name),
        },
        swatch(moduleColour(module)),
        element("bdi", {}, name),
        element("small", {}, formatShare(cost)),
      );
    });
}

/** @returns {HTMLElement[]} For the kinds of frame that this profile has. */
function kindEntries() {
  const kinds = new Set(frames.slice(0, functionCount).map((frame) => frame.kind));
  /** @type {(frame: number) => boolean} */
  const isOutside = (frame) => outsideOfType.has(frame);
  return [
    siteInlined.includes(1) &&
      legendEntry(moduleColour(0, palette.inlinedLegend), element("i", {}, "inlined")),
    kinds.has("jit") && legendEntry(kindColour("jit", NO_MODULE), "JIT"),
    (kinds.has("kernel") || isOutside(KERNEL_FRAME)) &&
      legendEntry(kindColour("kernel", NO_MODULE), "kernel"),
    (isOutside(BLOCKED_FRAME) || isOutside(READY_FRAME)) &&
      legendEntry(kindColour("blocked", NO_MODULE), "blocked"),
  ].filter((entry) => entry !== false);
}

/** @param {import("./cost.js").Costs[]} costs */
export function showLegend(costs) {
  const entries = data.comparison
    ? [
        legendEntry(changeColour(1), "more than in the base"),
        legendEntry(changeColour(-1), "less"),
        legendEntry(grey(palette.withinError), noiseName ? `within ${noiseName}` : "no change"),
        element("small", {}, "Widths add both profiles, so code that has gone still shows."),
      ]
    : [...moduleEntries(costs), ...kindEntries()];
  byId("div", "legend").replaceChildren(...entries);
}
