// The facts about what is under the pointer or the keyboard's cursor.
import { costOf } from "./cost.js";
import { byId, element } from "./dom.js";
import { describeBothSides, describeCost, formatDuration, formatShare } from "./format.js";
import {
  BLOCKED_FRAME,
  data,
  frames,
  isFunction,
  KERNEL_FRAME,
  moduleName,
  READY_FRAME,
} from "./profile.js";
import { describeSpan } from "./time-axis.js";

/** @typedef {import("./call-tree.js").CallNode} CallNode */

const tooltip = byId("div", "tooltip");
const TOOLTIP_GAP = 14;
const NAMES_OF_CROWD = 3;

/** @type {import("./flame-layout.js").Box | undefined} */
let describedBox;

/** @type {Partial<Record<import("./profile.js").Kind, string>>} */
export const KIND_DESCRIPTIONS = {
  jit: "JIT-compiled",
  kernel: "in the kernel: system calls and page faults",
  blocked: "waiting, not running",
};

/** @type {[frame: number, term: string][]} */
const OUTSIDE_TERMS = [
  [KERNEL_FRAME, "Of that, in the kernel"],
  [BLOCKED_FRAME, "Of that, blocked"],
  [READY_FRAME, "Of that, with no free core"],
];

/**
 * @param {string} name
 * @param {string} remark
 * @param {string[][]} facts
 * @returns {HTMLElement[]}
 */
export function tooltipParts(name, remark, facts) {
  const terms = facts.flatMap(([term, fact]) => [element("dt", {}, term), element("dd", {}, fact)]);
  return [element("strong", {}, name), element("p", {}, remark), element("dl", {}, ...terms)];
}

/**
 * @param {CallNode[]} crowd
 * @returns {string}
 */
function crowdRemark(crowd) {
  const names = crowd.slice(0, NAMES_OF_CROWD).map((node) => frames[node.frame].name);
  if (crowd.length > NAMES_OF_CROWD) names.push("…");
  return `Click to open: ${names.join(", ")}`;
}

/**
 * @param {CallNode[]} crowd
 * @returns {HTMLElement[]}
 */
function describeCrowd(crowd) {
  return tooltipParts(`${crowd.length} narrow frames`, crowdRemark(crowd), [
    ["Together", describeCost(costOf(crowd.flatMap((node) => node.samples)))],
  ]);
}

/**
 * @param {CallNode} node
 * @returns {string}
 */
function originOf({ frame, inlined }) {
  const origin = [moduleName(frame), inlined && "inlined", KIND_DESCRIPTIONS[frames[frame].kind]];
  return origin.filter(Boolean).join(" · ");
}

/**
 * @param {CallNode} node
 * @returns {HTMLElement[]}
 */
function describeNode(node) {
  const facts = [[node.paths.inverted ? "Cost" : "Total", describeCost(node.cost)]];
  if (data.comparison) facts.push(["Before → after", describeBothSides(node.cost)]);
  if (!node.paths.inverted && isFunction(node.frame)) {
    facts.push(["Self", describeCost(node.endingCost)]);
  }
  for (const [frame, term] of node.paths.inverted ? OUTSIDE_TERMS : []) {
    const outside = costOf(node.samplesOutside(frame));
    if (outside.weight > 0) facts.push([term, describeCost(outside)]);
  }
  if (node.parent?.parent && !data.comparison) {
    facts.push(["Of the frame above", formatShare(node.weight, node.parent.weight)]);
  }
  return tooltipParts(frames[node.frame].name, originOf(node), facts);
}

/**
 * @param {import("./flame-layout.js").Box} box
 * @returns {HTMLElement[]}
 */
function describeBox({ node, crowd = [], span }) {
  if (!span) return crowd.length > 1 ? describeCrowd(crowd) : describeNode(node);
  const when = ["For", describeSpan(span)];
  if (crowd.length > 1) return tooltipParts("Brief frames", crowdRemark(crowd), [when]);
  const facts = [
    when,
    ["Sampled in that", formatDuration(span.sampled)],
    ["In the whole chart", describeCost(node.cost)],
  ];
  return tooltipParts(frames[node.frame].name, originOf(node), facts);
}

/**
 * @param {import("./flame-layout.js").Box} box
 * @param {number} x
 * @param {number} y
 */
export function showTooltip(box, x, y) {
  placeTooltip(box === describedBox ? null : describeBox(box), x, y);
  describedBox = box;
}

/**
 * @param {HTMLElement[] | null} parts Null to keep those that it has.
 * @param {number} x
 * @param {number} y
 */
export function placeTooltip(parts, x, y) {
  if (parts) tooltip.replaceChildren(...parts);
  describedBox = undefined;
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const fitsBelow = y + TOOLTIP_GAP + height <= innerHeight;
  const left = Math.max(0, Math.min(x + TOOLTIP_GAP, innerWidth - width - TOOLTIP_GAP));
  const top = fitsBelow ? y + TOOLTIP_GAP : Math.max(y - TOOLTIP_GAP - height, 0);
  tooltip.style.translate = `${Math.round(left)}px ${Math.round(top)}px`;
}

export function hideTooltip() {
  tooltip.hidden = true;
}
