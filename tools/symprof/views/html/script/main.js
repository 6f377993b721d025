// Turns the reader's choices into the page, redoing only the steps whose inputs have changed.
import { setUpControls, showControls } from "./controls.js";
import { functionCosts } from "./cost.js";
import { showDetails } from "./details.js";
import { buildFlameTree } from "./flame-tree.js";
import { setUpFlame, showFlame } from "./flame-view.js";
import { showHeader } from "./header.js";
import { samplesWith } from "./labels.js";
import { showLegend } from "./legend.js";
import { findFrames, foundCost } from "./search.js";
import { setUpSplitter } from "./splitter.js";
import { NO_FUNCTION, onStateChange, state } from "./state.js";
import { listFunctions, setUpTable, showTableRows } from "./table.js";
import { dark, onThemeChange } from "./theme.js";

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

function render() {
  const { filters, search, inverted, focus, group, sort, reversed, selected, zoom } = state;
  const samples = step("samples", [String(filters)], () => samplesWith(filters));
  const costs = step("costs", [samples], () => functionCosts(samples));
  const found = step("found", [search], () => findFrames(search));
  const tree = step("tree", [samples, inverted, focus, group], () =>
    buildFlameTree(samples, state),
  );
  const listed = step("table", [costs, found, sort, reversed], () => listFunctions(costs, found));
  const detailed = selected === NO_FUNCTION ? listed[0] : selected;

  showControls(step("matched", [samples, found], () => found && foundCost(samples, found)));
  step("legend", [costs, dark], () => showLegend(costs));
  showFlame(tree.descend(zoom), found);
  showTableRows();
  step("details", [detailed, costs, dark], () => showDetails(detailed, samples, costs));
}

showHeader();
setUpControls();
setUpFlame();
setUpTable();
setUpSplitter();
onStateChange(render);
onThemeChange(render);
