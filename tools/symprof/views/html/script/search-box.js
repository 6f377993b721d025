// The search box, what it has found, and the steps from one match to the next.
import { byId } from "./dom.js";
import { describeCost } from "./format.js";
import { activeGraph } from "./graphs.js";
import { NO_FRAME } from "./profile.js";
import { navigate, state } from "./state.js";

export const searchBox = byId("input", "search");
const matchPlace = byId("output", "match-place");

/** @type {import("./matches.js").TreeMatches | null} */
let steppedMatches = null;
/** @type {number | undefined} */
let currentMatch;

/** @param {-1 | 1} direction */
export function stepToMatch(direction) {
  if (!steppedMatches) return;
  const { stops } = steppedMatches;
  if (stops.length === 0) {
    matchPlace.value = "none in this graph";
    return;
  }
  const from = currentMatch ?? (direction > 0 ? -1 : 0);
  currentMatch = (from + direction + stops.length) % stops.length;
  matchPlace.value = `${currentMatch + 1} of ${stops.length}`;
  activeGraph().reveal(stops[currentMatch], "match");
}

/**
 * @param {string} search
 * @param {string} [series]
 */
export function startSearch(search, series) {
  // The details then follow the first function found.
  const isNew = search.trim() !== "" && search.trim() !== state.search.trim();
  navigate(isNew ? { search, selected: NO_FRAME } : { search }, series);
}

export function setUpSearchBox() {
  searchBox.oninput = () => startSearch(searchBox.value, "search");
  searchBox.onkeydown = (event) => {
    if (event.key === "Enter") stepToMatch(event.shiftKey ? -1 : 1);
    if (event.key === "ArrowDown") byId("div", "functions").focus();
  };
  byId("button", "previous-match").onclick = () => stepToMatch(-1);
  byId("button", "next-match").onclick = () => stepToMatch(1);
}

/**
 * @param {string | undefined} mistake
 * @param {import("./cost.js").Cost | null} matched
 * @param {import("./matches.js").TreeMatches | null} matches
 */
export function showSearchBox(mistake, matched, matches) {
  if (searchBox.value !== state.search) searchBox.value = state.search;
  searchBox.ariaInvalid = String(Boolean(mistake));
  const outcome = matched?.weight ? `Matched ${describeCost(matched)}` : "No match";
  const output = byId("output", "matched");
  output.value = mistake ? `Broken pattern: ${mistake.toLowerCase()}` : matched ? outcome : "";
  output.classList.toggle("slower", Boolean(mistake));
  byId("span", "match-steps").hidden = !matched?.weight;
  if (matches !== steppedMatches) {
    [steppedMatches, currentMatch, matchPlace.value] = [matches, undefined, ""];
  }
}
