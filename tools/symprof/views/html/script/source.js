// A function's source, with the cost of each line.
import { costCells, element, fill } from "./dom.js";
import { data } from "./profile.js";

/** @typedef {Map<number, import("./cost.js").Costs>} LineCosts */

/** Lines shown around each that has a cost, as far as the page holds them. */
const CONTEXT_LINES = 5;

/**
 * @param {Record<number, string>} text
 * @param {LineCosts} costs
 * @returns {number[]}
 */
function linesToShow(text, costs) {
  const sampled = [...costs].filter(([, { total }]) => total.weight > 0).map(([line]) => line);
  const shown = new Set(sampled);
  for (const line of sampled) {
    for (let near = line - CONTEXT_LINES; near <= line + CONTEXT_LINES; near++) {
      if (near in text) shown.add(near);
    }
  }
  return [...shown].filter((line) => line > 0).sort((a, b) => a - b);
}

/**
 * @param {number} file
 * @param {LineCosts} costs
 * @param {number} fullBar
 * @returns {HTMLElement[]}
 */
function annotatedFile(file, costs, fullBar) {
  const [path, text, changed] = data.files[file];
  const lines = linesToShow(text, costs);
  if (lines.length === 0) return [];

  const rows = lines.map((line, index) => {
    const cost = costs.get(line);
    const row = element(
      "tr",
      {},
      ...(cost
        ? [costCells(cost.self, fullBar)[0], ...costCells(cost.total, fullBar)]
        : [element("td", { colSpan: 3 })]),
      element("td", { className: "number faint" }, String(line)),
      element("td", { className: "code" }, text[line] ?? ""),
    );
    row.classList.toggle("after-gap", index > 0 && lines[index - 1] !== line - 1);
    row.style.setProperty("--heat", String(Math.abs(cost?.total.value ?? 0) / (fullBar || 1)));
    return row;
  });
  const body = element("tbody");
  fill(body, rows);
  const headings = element(
    "tr",
    {},
    element("th", { className: "number" }, "Self"),
    element("th", { className: "number", colSpan: 2 }, "Total"),
    element("th", { className: "number" }, "Line"),
    element("th", {}, path),
  );
  const table = element("table", { className: "source" }, element("thead", {}, headings), body);
  if (changed) {
    const warning = "The file has changed since the recording, so lines may be off.";
    return [element("p", { className: "slower" }, warning), table];
  }
  if (lines.some((line) => line in text)) return [table];
  const reason = data.withSource
    ? "The file was not found when this page was made; --source_path says where to look."
    : "This page was made with --no-source.";
  return [element("p", { className: "faint" }, reason), table];
}

/**
 * @param {Map<number, LineCosts>} byFile
 * @param {number} fullBar
 * @returns {HTMLElement[]}
 */
export function annotatedSource(byFile, fullBar) {
  const parts = [...byFile].flatMap(([file, costs]) => annotatedFile(file, costs, fullBar));
  if (parts.length > 0) return parts;
  const advice = "No line numbers. For native code, build with -g or install its debug package.";
  return [element("p", { className: "faint" }, advice)];
}
