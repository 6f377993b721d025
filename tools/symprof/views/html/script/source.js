// A function's source, with the cost of each line.
import { costCells, remarkRow } from "./cells.js";
import { byId, element, fill } from "./dom.js";
import { formatValue } from "./format.js";
import { data, frames, LINE_OF_BASE, LINE_UNMATCHED } from "./profile.js";

/** @typedef {import("./function-calls.js").Listing} Listing */
/** @typedef {import("./cost.js").Costs} Costs */

/** Lines shown around each that has a cost, as far as the page holds them. */
const CONTEXT_LINES = 5;

/** By how its lines match the other profile's. */
const LISTING_TITLES = ["", "Only in the base: ", "Unmatched, new: ", "Unmatched, base: "];

/**
 * @param {Listing} listing
 * @returns {number[]}
 */
function linesToShow({ file, lines }) {
  const text = data.files[file][1];
  const sampled = [...lines.keys()];
  const shown = new Set(sampled);
  for (const line of sampled) {
    for (let near = line - CONTEXT_LINES; near <= line + CONTEXT_LINES; near++) {
      if (near in text) shown.add(near);
    }
  }
  return [...shown].filter((line) => line > 0).sort((a, b) => a - b);
}

/**
 * @param {Listing} listing
 * @returns {HTMLTableCellElement[]} For lineCells.
 */
function lineHeadings({ match }) {
  /** @type {(title: string, className?: string) => HTMLTableCellElement} */
  const heading = (title, className = "") =>
    element("th", { className: `number ${className}` }, title);
  if (match & LINE_UNMATCHED) return [heading(match & LINE_OF_BASE ? "Before" : "After")];
  if (!data.comparison) return [heading("Self"), heading("", "value"), heading("Total")];
  return [heading("Before"), heading("After"), heading("", "value"), heading("Change")];
}

/**
 * @param {Listing} listing
 * @param {Costs} costs
 * @param {number} fullBar
 * @returns {HTMLTableCellElement[]} A line without a counterpart has a cost, but no change.
 */
function lineCells({ match }, { self, total }, fullBar) {
  /** @type {(value: number) => HTMLTableCellElement} */
  const plain = (value) => element("td", { className: "number" }, formatValue(value));
  if (match & LINE_UNMATCHED) return [plain(total.weight)];
  const first = data.comparison ? [total.before, total.after] : [self.value];
  return [...first.map(plain), ...costCells(total, fullBar)];
}

/**
 * @param {Listing} listing
 * @param {Costs | undefined} costs
 * @returns {number} How much a line calls for attention; negative if it shrank.
 */
function heatOf({ match }, costs) {
  if (!costs || match & LINE_UNMATCHED) return 0;
  return data.comparison && costs.total.withinError ? 0 : costs.total.value;
}

/**
 * @param {Listing} listing
 * @param {number[]} shown
 * @returns {HTMLElement[]} What the reader must know about it. It stays in view with the heading.
 */
function caveatsOf({ file, match }, shown) {
  const [, text, changed] = data.files[file];
  /** @type {(className: string, caveat: string) => HTMLElement[]} */
  const say = (className, caveat) => [remarkRow(element("p", { className }, caveat))];
  if (!data.withSource)
    return say("faint", "This page was made with --no-source, or served without --listen-source.");
  if (changed && match & LINE_OF_BASE)
    return say("faint", "The base's text of these lines is gone.");
  if (changed)
    return say("slower", "The file has changed since the recording, so lines may be off.");
  if (shown.some((line) => line in text)) return [];
  return say("faint", "The file was not found; --source_path says where to look.");
}

/**
 * @param {Listing} listing
 * @param {number} fullBar
 * @param {Costs | undefined} hottest
 * @returns {HTMLElement[]}
 */
function annotatedListing(listing, fullBar, hottest) {
  const [path, text] = data.files[listing.file];
  const shown = linesToShow(listing);
  if (shown.length === 0) return [];

  const headings = lineHeadings(listing);
  const rows = shown.map((line, index) => {
    const costs = listing.lines.get(line);
    const row = element(
      "tr",
      {},
      ...(costs
        ? lineCells(listing, costs, fullBar)
        : headings.map(({ className }) => element("td", { className }))),
      element("td", { className: "number faint" }, String(line)),
      element("td", { className: "code" }, text[line] ?? ""),
    );
    const heat = heatOf(listing, costs);
    row.classList.toggle("after-gap", index > 0 && shown[index - 1] !== line - 1);
    row.classList.toggle("cooler", heat < 0);
    row.style.setProperty("--heat", String(Math.abs(heat) / (fullBar || 1)));
    row.classList.toggle("hottest", costs !== undefined && costs === hottest);
    return row;
  });
  const body = element("tbody");
  fill(body, rows);
  const folder = path.slice(0, path.lastIndexOf("/") + 1);
  const title = element(
    "div",
    {},
    element("span", { className: "mark" }, LISTING_TITLES[listing.match]),
    element("span", { className: folder ? "scope" : "" }, folder),
    element("span", {}, path.slice(folder.length)),
  );
  const head = element(
    "tr",
    {},
    ...headings,
    element("th", { className: "number" }, "Line"),
    element("th", { className: "name", title: path }, title),
  );
  const top = element("thead", {}, ...caveatsOf(listing, shown), head);
  return [element("table", { className: "source" }, top, body)];
}

/**
 * @param {Listing[]} listings
 * @returns {Costs | undefined} Of the line that changed most, or else of the costliest.
 */
function hottestLine(listings) {
  const candidates = listings.flatMap((listing) =>
    [...listing.lines]
      .filter(([line]) => line > 0)
      .map(([, costs]) => ({ costs, heat: Math.abs(heatOf(listing, costs)) })),
  );
  candidates.sort((a, b) => b.heat - a.heat || b.costs.total.weight - a.costs.total.weight);
  return candidates[0]?.costs;
}

/**
 * @param {HTMLElement} panel
 * @param {HTMLElement | null} row
 */
function scrollToLine(panel, row) {
  panel.scrollTo(0, 0);
  if (!row) return;
  const bottom = row.getBoundingClientRect().bottom - panel.getBoundingClientRect().top;
  if (bottom <= panel.clientHeight) return;
  // To the middle of what the heading leaves uncovered.
  const heading = row.closest("table")?.tHead?.offsetHeight ?? 0;
  panel.scrollTop = bottom - (heading + panel.clientHeight + row.offsetHeight) / 2;
}

/**
 * @param {number} fn
 * @returns {string}
 */
function whyNoLines(fn) {
  const { kind } = frames[fn];
  if (kind === "jit") return "No line numbers: the JIT compiler gave none.";
  if (kind !== "native") return "No line numbers: this is no function of the program.";
  return "No line numbers. For native code, build with -g or install its debug package.";
}

/**
 * @param {number} fn
 * @param {Listing[]} listings
 * @param {number} fullBar
 */
export function showSource(fn, listings, fullBar) {
  const panel = byId("div", "source");
  const hottest = hottestLine(listings);
  const parts = listings.flatMap((listing) => annotatedListing(listing, fullBar, hottest));
  fill(panel, parts.length > 0 ? parts : [element("p", { className: "faint" }, whyNoLines(fn))]);
  panel.classList.toggle("has-code", panel.querySelector(".code:not(:empty)") !== null);
  scrollToLine(panel, panel.querySelector(".hottest"));
}
