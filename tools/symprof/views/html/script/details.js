// One function: its costs, callers, callees and source.
import { edgesOf, lineCosts } from "./cost.js";
import { byId, costCells, element, fill } from "./dom.js";
import { describeBothSides, describeCost } from "./format.js";
import { data, frames, moduleName } from "./profile.js";
import { annotatedSource } from "./source.js";
import { navigate } from "./state.js";
import { functionCell } from "./table.js";
import { KIND_DESCRIPTIONS } from "./tooltip.js";

/** More callers or callees than this wait behind a button, so that the source stays near. */
const EDGES_AT_FIRST = 6;

/**
 * @param {HTMLTableSectionElement} body
 * @param {import("./cost.js").Edge[]} edges
 * @param {number} fullBar
 * @param {number} [limit]
 */
function showEdges(body, edges, fullBar, limit = EDGES_AT_FIRST) {
  const rows = edges.slice(0, limit).map(({ fn, cost }) =>
    element(
      "tr",
      {
        tabIndex: 0,
        onclick: () => navigate({ selected: fn }),
        onkeydown: (event) => {
          if (event.key !== "Enter") return;
          navigate({ selected: fn });
          byId("section", "details").focus();
        },
      },
      ...costCells(cost, fullBar),
      functionCell(fn),
    ),
  );
  /** @type {(content: Node | string) => HTMLTableRowElement} */
  const remark = (content) =>
    element("tr", {}, element("td", { className: "faint", colSpan: 3 }, content));
  if (edges.length === 0) rows.push(remark("None"));
  if (edges.length > limit) {
    const onclick = () => showEdges(body, edges, fullBar, 10 * limit);
    rows.push(
      remark(element("button", { className: "link", onclick }, `${edges.length - limit} more`)),
    );
  }
  fill(body, rows);
}

/**
 * @param {number | undefined} fn
 * @param {number[]} samples
 * @param {import("./cost.js").Costs[]} costs
 */
export function showDetails(fn, samples, costs) {
  const panel = byId("section", "details");
  panel.scrollTop = 0;
  panel.classList.toggle("empty", fn === undefined);
  if (fn === undefined) return;

  const { self, total } = costs[fn];
  const { name, kind } = frames[fn];
  const facts = [
    moduleName(fn),
    KIND_DESCRIPTIONS[kind],
    `self ${describeCost(self)}`,
    `total ${describeCost(total)}`,
    data.comparison && describeBothSides(total),
  ];
  Object.assign(byId("h2", "details-name"), { textContent: name, title: name });
  fill(
    byId("p", "details-facts"),
    facts.flatMap((fact) => (fact ? [element("span", {}, fact)] : [])),
  );
  byId("button", "focus-callers").onclick = () =>
    navigate({ focus: fn, selected: fn, inverted: true, zoom: [] });
  byId("button", "focus-callees").onclick = () =>
    navigate({ focus: fn, selected: fn, inverted: false, zoom: [] });

  const fullBar = Math.max(total.before, total.after);
  showEdges(byId("tbody", "callers"), edgesOf(samples, fn, -1), fullBar);
  showEdges(byId("tbody", "callees"), edgesOf(samples, fn, 1), fullBar);
  fill(byId("div", "source"), annotatedSource(lineCosts(samples, fn), fullBar));
}
