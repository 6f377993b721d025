// The facts about the box under the pointer or the keyboard's cursor.
import { byId, element } from "./dom.js";
import { weightOf } from "./flame-layout.js";
import { describeBothSides, describeCost, formatShare } from "./format.js";
import { data, frames, functionCount, moduleName } from "./profile.js";
import { state } from "./state.js";

const tooltip = byId("div", "tooltip");
const TOOLTIP_GAP = 14;

/** @type {Partial<Record<import("./profile.js").Kind, string>>} */
export const KIND_DESCRIPTIONS = {
  jit: "JIT-compiled",
  kernel: "in the kernel: system calls and page faults",
  blocked: "waiting, not running",
};

/**
 * @param {import("./flame-layout.js").Box} box
 * @returns {HTMLElement[]}
 */
function describeBox({ node, crowd }) {
  const { name, kind } = frames[node.frame];
  if (crowd) {
    const share = formatShare(weightOf(crowd), node.cost.weight);
    return [
      element(
        "strong",
        {},
        crowd.length > 1 ? `${crowd.length} narrow frames` : frames[crowd[0].frame].name,
      ),
      element("p", {}, `${share} of ${name}. Click to zoom in on that.`),
    ];
  }

  const facts = [["Total", describeCost(node.cost)]];
  if (data.comparison) facts.push(["Before → after", describeBothSides(node.cost)]);
  if (!state.inverted && node.frame < functionCount) {
    facts.push(["Self", describeCost(node.endingCost)]);
  }
  if (node.parent?.parent && !data.comparison) {
    facts.push(["Of the frame above", formatShare(node.cost.weight, node.parent.cost.weight)]);
  }
  const origin = [moduleName(node.frame), node.inlined && "inlined", KIND_DESCRIPTIONS[kind]];
  return [
    element("strong", {}, name),
    element("p", {}, origin.filter(Boolean).join(" · ")),
    element(
      "dl",
      {},
      ...facts.flatMap(([term, fact]) => [element("dt", {}, term), element("dd", {}, fact)]),
    ),
  ];
}

/**
 * @param {import("./flame-layout.js").Box} box
 * @param {number} x
 * @param {number} y
 */
export function showTooltip(box, x, y) {
  tooltip.replaceChildren(...describeBox(box));
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const fitsBelow = y + TOOLTIP_GAP + height <= innerHeight;
  const left = Math.max(0, Math.min(x + TOOLTIP_GAP, innerWidth - width - TOOLTIP_GAP));
  const top = fitsBelow ? y + TOOLTIP_GAP : y - TOOLTIP_GAP - height;
  tooltip.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
}

export function hideTooltip() {
  tooltip.hidden = true;
}
