// One function: its costs, callers, callees and source.
import { costCells, nameCell, remarkRow } from "./cells.js";
import { byId, element, fill } from "./dom.js";
import { describeBothSides, describeCost } from "./format.js";
import { callsOf } from "./function-calls.js";
import { data, frames, moduleName, NO_FRAME } from "./profile.js";
import { showSource } from "./source.js";
import { navigate, state, UNZOOMED } from "./state.js";
import { stretchInForce } from "./stretch.js";
import { KIND_DESCRIPTIONS } from "./tooltip.js";

/** More callers or callees than this wait behind a button, so that the source stays near. */
const EDGES_AT_FIRST = 6;

/**
 * @param {HTMLTableSectionElement} body
 * @param {import("./function-calls.js").Edge[]} edges
 * @param {number} fullBar
 * @param {number} [limit]
 */
function showEdges(body, edges, fullBar, limit = EDGES_AT_FIRST) {
  const rows = edges.slice(0, limit).map(({ fn, cost }) =>
    element(
      "tr",
      {
        tabIndex: 0,
        onclick: ({ detail }) => detail < 2 && navigate({ selected: fn }),
        onkeydown: (event) => {
          if (event.key !== "Enter") return;
          navigate({ selected: fn });
          byId("section", "details").focus();
        },
      },
      ...costCells(cost, fullBar),
      nameCell(fn),
    ),
  );
  if (edges.length === 0) rows.push(remarkRow("None"));
  if (edges.length > limit) {
    const onclick = () => showEdges(body, edges, fullBar, 10 * limit);
    rows.push(
      remarkRow(element("button", { className: "link", onclick }, `${edges.length - limit} more`)),
    );
  }
  fill(body, rows);
}

/**
 * @param {number} fn
 * @param {string[]} facts
 * @param {boolean} hasSamples
 */
function showDetailsHeading(fn, facts, hasSamples) {
  const name = frames[fn]?.name ?? "";
  byId("section", "details").classList.toggle("empty", !hasSamples);
  Object.assign(byId("h2", "details-name"), { textContent: name, title: name });
  fill(
    byId("p", "details-facts"),
    facts.flatMap((fact) => (fact ? [element("span", {}, fact)] : [])),
  );
  for (const inverted of [true, false]) {
    Object.assign(byId("button", inverted ? "focus-callers" : "focus-callees"), {
      disabled: !hasSamples,
      onclick: () => navigate({ focus: fn, selected: fn, inverted, ...UNZOOMED }),
    });
  }
}

/**
 * @param {number} fn
 * @param {number[]} samples
 * @returns {string}
 */
function whyNoDetails(fn, samples) {
  if (!data.values.some(Boolean)) {
    return `The profile has no ${data.otherTypes.length > 0 ? data.type : "samples"}.`;
  }
  const where = stretchInForce() ? " in this stretch" : "";
  if (samples.length === 0) return `No sample${where} passes all the filters.`;
  if (fn === NO_FRAME) return "No function matches the search.";
  if (state.filters.length === 0 && !state.noIdle)
    return `This function has no ${data.type}${where}.`;
  return `None of this function's samples${where} passes the filters.`;
}

/**
 * @param {number} fn Or NO_FRAME.
 * @param {number[]} samples
 * @param {import("./cost.js").Costs[]} costs
 */
export function showDetails(fn, samples, costs) {
  if (fn === NO_FRAME || costs[fn].total.weight === 0) {
    showDetailsHeading(fn, [whyNoDetails(fn, samples)], false);
    for (const id of ["callers", "callees", "source"])
      document.getElementById(id)?.replaceChildren();
    return;
  }

  const { self, total } = costs[fn];
  const facts = [
    moduleName(fn),
    KIND_DESCRIPTIONS[frames[fn].kind] ?? "",
    `self ${describeCost(self)}`,
    `total ${describeCost(total)}`,
    data.comparison ? describeBothSides(total) : "",
  ];
  showDetailsHeading(fn, facts, true);

  const { callers, callees, listings } = callsOf(samples, fn);
  const fullBar = Math.max(total.before, total.after);
  showEdges(byId("tbody", "callers"), callers, fullBar);
  showEdges(byId("tbody", "callees"), callees, fullBar);
  showSource(fn, listings, fullBar);
  byId("div", "edges").scrollTop = 0;
}
