// Zoom and search for the standalone flame graph, which is complete without them.
import { placeBoxes, placeCaptionAndGraph, placeControls, showStatus } from "./layout.js";
import { markMatches } from "./matches.js";
import { boxes, part } from "./picture.js";

/** @typedef {import("./picture.js").SvgBox} SvgBox */

let zoomed = boxes[0];
/** @type {[string, string]} */
let pointed = [part("pointed").textContent ?? "", ""];
let query = "";
let found = markMatches("");

function showSearch() {
  const stop = found.stops.indexOf(zoomed) + 1;
  const place = stop ? ` (${stop} of ${found.stops.length})` : "";
  showStatus("matched", query, query && `: ${found.summary}${place}`);
  part("next").classList.toggle("out-of-view", !found.stops.length);
}

/** @param {SvgBox} target */
function zoom(target) {
  zoomed = target;
  placeBoxes(target);
  showSearch();
}

/** @param {SvgBox} box */
function describe({ name, description }) {
  pointed = [name, description.slice(name.length)];
  showStatus("pointed", ...pointed);
}

/** @param {string} text */
function search(text) {
  query = text.trim();
  found = markMatches(query);
  showSearch();
}

function askAndSearch() {
  const answer = prompt("Search by name or regular expression", query);
  if (answer !== null) search(answer);
}

/** @param {-1 | 1} direction */
function stepToMatch(direction) {
  const { stops } = found;
  const from = stops.indexOf(zoomed);
  const target = stops.at(from < 0 ? Math.min(direction, 0) : (from + direction) % stops.length);
  if (!target) return;
  zoom(target);
  describe(target);
  target.rect.scrollIntoView({ block: "center" });
}

function reset() {
  search("");
  zoom(boxes[0]);
}

function fitWindow() {
  placeCaptionAndGraph();
  zoom(zoomed);
  showStatus("pointed", ...pointed);
}

/** @type {Map<string, () => void>} */
const keyActions = new Map([
  ["Escape", reset],
  ["/", askAndSearch],
  ["Control f", askAndSearch],
  ["n", () => stepToMatch(1)],
  ["N", () => stepToMatch(-1)],
]);

for (const box of boxes) {
  box.group.onclick = () => zoom(box);
  box.group.onmouseenter = () => describe(box);
}
part("controls").removeAttribute("display");
part("search").onclick = askAndSearch;
part("next").onclick = () => stepToMatch(1);
part("reset").onclick = reset;
addEventListener("keydown", (event) => {
  const action = keyActions.get((event.ctrlKey || event.metaKey ? "Control " : "") + event.key);
  if (action) event.preventDefault();
  action?.();
});
addEventListener("resize", fitWindow);
addEventListener("scroll", placeControls);
addEventListener("load", () => boxes[0].rect.scrollIntoView({ block: "center" }));
fitWindow();
