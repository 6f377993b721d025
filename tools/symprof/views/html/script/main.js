// Turns the reader's choices into the page, redoing only the steps whose inputs have changed.
import { buildCallTree } from "./call-tree.js";
import { busiestThread } from "./chart-layout.js";
import { setUpControls, showControls } from "./controls.js";
import { costOf, functionCosts } from "./cost.js";
import { showDetails } from "./details.js";
import { setUpFilters, showFilters } from "./filters.js";
import { setUpFlameInput } from "./flame-input.js";
import { anchorTooltip, setUpFlame, showFlame } from "./flame-view.js";
import { firstListed, listFunctions, setUpFunctionTable, showFunctions } from "./function-table.js";
import { showHeader } from "./header.js";
import { samplesWith, setsKeptBy } from "./labels.js";
import { showLegend } from "./legend.js";
import { TreeMatches } from "./matches.js";
import { poolSamples } from "./pooling.js";
import { data, NO_FRAME } from "./profile.js";
import { followType } from "./sample-types.js";
import { setUpSearchBox, showSearchBox } from "./search-box.js";
import { foundTest, searchFor } from "./search.js";
import { setUpSplitters } from "./splitter.js";
import { onStateChange, splitKey, state } from "./state.js";
import { stretchInForce, useStretch } from "./stretch.js";
import { dark, onThemeChange } from "./theme.js";
import { setUpTimelineInput } from "./timeline-input.js";
import { setUpTimelineTools, showTimelineTools } from "./timeline-tools.js";
import { setUpTimelineView, showTimeMarks, showTracks } from "./timeline-view.js";
import { hasTimeline, sampleThreads, threads, WHOLE_RUN } from "./timeline.js";
import { setUpTreeTable, showTreeTable } from "./tree-table.js";
import { setUpWaitLists, showWaitLists } from "./wait-lists.js";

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
 * @param {import("./chart-layout.js").Chart | null} chart
 */
function renderGraph(root, matches, chart) {
  if (chart) {
    showFlame(root, null, matches, chart);
    return;
  }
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
  showFlame(zoomed, opened, matches, null);
}

/**
 * @param {number[]} kept
 * @param {string} split
 * @returns {{samples: number[], drawn: number[], chart: import("./chart-layout.js").Chart | null}}
 *   The pooled samples, and those of them that the graph shows.
 */
function prepareSamples(kept, split) {
  const place = state.chart ? busiestThread(kept) : -1;
  /** @type {(sample: number) => boolean} */
  const isCharted = (sample) => place >= 0 && sampleThreads[sample] === place;
  const samples = poolSamples(kept, split, isCharted);
  const chart = place < 0 ? null : { thread: threads[place], span: stretchInForce() ?? WHOLE_RUN };
  return { samples, drawn: state.chart ? samples.filter(isCharted) : samples, chart };
}

/** @param {((sample: number) => boolean) | undefined} isFound */
function renderTimeline(isFound) {
  const { filters, noIdle } = state;
  step("tracks", [String(filters), noIdle, isFound, dark], () => {
    const kept = setsKeptBy(filters, false);
    showTracks((sample) => kept[data.sampleLabels[sample]] && (!isFound || isFound(sample)));
  });
  showTimeMarks();
  showTimelineTools();
}

function render() {
  const { type, from, to, filters, noIdle, inverted, focus, sort, order, selected } = state;
  const [query, split] = [state.search.trim(), splitKey()];
  step("values", [type, from, to, noIdle], () => useStretch(stretchInForce(), noIdle));
  const kept = step("kept", [type, from, to, String(filters), noIdle], () =>
    samplesWith(filters, noIdle),
  );
  const { samples, drawn, chart } = step("samples", [kept, split, state.chart], () =>
    prepareSamples(kept, split),
  );
  const costs = step("costs", [samples], () => functionCosts(samples));
  const search = step("search", [query, split], () => searchFor(query, split));
  const found = search?.found;
  const isFound = step("isFound", [found], () => found && foundTest(found, split));
  const root = step("tree", [drawn, inverted, focus, split], () =>
    buildCallTree(drawn, { inverted, focus, split }),
  );
  const matches = step("matches", [root, found], () => found && new TreeMatches(root, found));
  const matched = step(
    "matched",
    [samples, found],
    () => isFound && costOf(samples.filter(isFound)),
  );
  const listed = step("listed", [costs, found, sort, order], () => listFunctions(costs, found));
  const detailed = selected === NO_FRAME ? firstListed(listed) : selected;

  showControls();
  showSearchBox(search?.mistake, matched ?? null, matches ?? null);
  step("filters", [kept], () => showFilters(kept, costOf(samples)));
  step("legend", [costs, dark], () => showLegend(costs));
  if (hasTimeline) renderTimeline(isFound);
  renderGraph(root, matches ?? null, chart);
  showWaitLists();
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
setUpWaitLists();
setUpSplitters();
if (hasTimeline) {
  setUpTimelineTools();
  setUpTimelineView();
  setUpTimelineInput();
}
onStateChange(render);
onThemeChange(render);
