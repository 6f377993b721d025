// Turns the reader's choices into the page, redoing only the steps whose inputs have changed.
import { buildCallTree } from "./call-tree.js";
import { setUpControls, showControls } from "./controls.js";
import { functionCosts } from "./cost.js";
import { showDetails } from "./details.js";
import { setUpFilters, showFilters } from "./filters.js";
import { setUpFlameInput } from "./flame-input.js";
import { anchorTooltip, setUpFlame, showFlame } from "./flame-view.js";
import { firstListed, listFunctions, setUpFunctionTable, showFunctions } from "./function-table.js";
import { showHeader } from "./header.js";
import { samplesWith } from "./labels.js";
import { showLegend } from "./legend.js";
import { TreeMatches } from "./matches.js";
import { NO_FRAME } from "./profile.js";
import { followType } from "./sample-types.js";
import { setUpSearchBox, showSearchBox } from "./search-box.js";
import { foundCost, searchFor } from "./search.js";
import { setUpSplitter } from "./splitter.js";
import { onStateChange, splitKey, state } from "./state.js";
import { dark, onThemeChange } from "./theme.js";
import { setUpTreeTable, showTreeTable } from "./tree-table.js";

/** @type {Map<string, {inputs: unknown[], result: unknown}>} */
const lastSteps = new Map();

/**
 * @template Result
 * @param {string} name
 * @param {unknown[]} inputs
 * @param {() => Result} compute
 * @returns {Result}
 */
function step(name, inputs, compute) {
  let last = lastSteps.get(name);
  if (!last?.inputs.every((input, index) => input === inputs[index])) {
    last = { inputs, result: compute() };
    lastSteps.set(name, last);
  }
  return /** @type {Result} */ (last.result);
}

/**
 * @param {import("./call-tree.js").CallNode} root
 * @param {TreeMatches | null} matches
 */
function renderGraph(root, matches) {
  const zoomed = root.descend(state.zoom);
  if (state.tree) {
    anchorTooltip(null);
    showTreeTable(root, zoomed, matches);
    return;
  }
  const opened = step("opened", [zoomed, String(state.crowd)], () => {
    const members = state.crowd.length === 2 ? zoomed.children.slice(...state.crowd) : [];
    return members.length > 0 ? members : null;
  });
  showFlame(zoomed, opened, matches);
}

function render() {
  const { type, filters, inverted, focus, sort, order, selected } = state;
  const [query, split] = [state.search.trim(), splitKey()];
  const samples = step("samples", [type, String(filters)], () => samplesWith(filters));
  const costs = step("costs", [samples], () => functionCosts(samples));
  const search = step("search", [query, split], () => searchFor(query, split));
  const found = search?.found;
  const root = step("tree", [samples, inverted, focus, split], () =>
    buildCallTree(samples, { inverted, focus, split }),
  );
  const matches = step("matches", [root, found], () => found && new TreeMatches(root, found));
  const matched = step(
    "matched",
    [samples, found],
    () => found && foundCost(samples, found, split),
  );
  const listed = step("listed", [costs, found, sort, order], () => listFunctions(costs, found));
  const detailed = selected === NO_FRAME ? firstListed(listed) : selected;

  showControls();
  showSearchBox(search?.mistake, matched ?? null, matches ?? null);
  step("filters", [samples], () => showFilters(samples));
  step("legend", [costs, dark], () => showLegend(costs));
  renderGraph(root, matches ?? null);
  step("table", [listed, detailed, dark], () => showFunctions(costs, listed, detailed));
  step("details", [detailed, costs, dark], () => showDetails(detailed, samples, costs));
}

followType(showHeader);
setUpControls();
setUpSearchBox();
followType(setUpFilters);
setUpFlame();
setUpFlameInput();
setUpTreeTable();
setUpFunctionTable();
setUpSplitter();
onStateChange(render);
onThemeChange(render);
