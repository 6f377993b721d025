// Marks what a search finds in the standalone flame graph.
import { nameMatcher } from "../name-matcher.js";
import { boxes, facts, hiddenNames } from "./picture.js";

/** @typedef {import("./picture.js").SvgBox} SvgBox */

const allNames = boxes.flatMap((box) => (box.isNamed ? box.name : [])).concat(hiddenNames);

/**
 * `stops` are the outermost boxes that match or hide a match, widest first.
 * @typedef {{stops: SvgBox[], summary: string}} Matches
 */

/**
 * @param {(name: string) => boolean} matches
 * @returns {Matches}
 */
function markBoxes(matches) {
  const hiddenMatches = hiddenNames.map(matches);
  /** @type {SvgBox[]} */
  const path = [];
  /** @type {SvgBox[]} */
  const stops = [];
  let matched = 0;
  let end = 0;
  let isExact = true;
  for (const box of boxes) {
    const isFound = box.group.classList.toggle("found", box.isNamed && matches(box.name));
    const hidesMatch = !isFound && box.hidden.some((name) => hiddenMatches[name]);
    box.group.classList.toggle("leads-to-match", hidesMatch);
    path.splice(box.depth, Infinity, box);
    if (box.start < end || !(isFound || hidesMatch)) continue;
    for (const below of path.slice(0, -1)) below.group.classList.add("leads-to-match");
    stops.push(box);
    isExact &&= isFound;
    if (isFound) {
      matched += box.size;
      end = box.start + box.size;
    }
  }
  return { stops: stops.sort((a, b) => b.size - a.size), summary: summarize(matched, isExact) };
}

/** @type {(matched: number, isExact: boolean) => string} */
function summarize(matched, isExact) {
  if (!matched) return isExact ? "No match" : "Matched only narrow frames; use --focus";
  const percent = ((facts.wholePercent * matched) / boxes[0].size).toFixed(2);
  const whole = facts.comparison ? " of the width" : "";
  return `Matched ${isExact ? "" : "at least "}${percent}%${whole}`;
}

/**
 * @param {string} query
 * @returns {Matches}
 */
export function markMatches(query) {
  let summary = "";
  try {
    if (query) return markBoxes(nameMatcher(query, allNames));
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    summary = "Neither part of a name nor a valid pattern";
  }
  return { ...markBoxes(() => false), summary };
}
