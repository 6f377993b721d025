// The toolbar's buttons and the keyboard shortcuts.
import { byId } from "./dom.js";
import { splitMenu } from "./filters.js";
import { activeGraph, goToGraph } from "./graphs.js";
import { data, frames, NO_FRAME } from "./profile.js";
import { searchBox, stepToMatch } from "./search-box.js";
import { INITIAL_STATE, navigate, splitKey, state, UNZOOMED } from "./state.js";
import { NO_STRETCH, selectedStretch } from "./stretch.js";
import { toggleTheme } from "./theme.js";
import { goToTracks } from "./timeline-input.js";
import { viewSpan } from "./timeline-view.js";
import { hasTimeline, threads, WHOLE_RUN } from "./timeline.js";
import { chooseNextType, setUpTypeMenu, showTypeMenu } from "./type-menu.js";
import { chooseNextList } from "./wait-lists.js";

/** @param {boolean} inverted */
function setInverted(inverted) {
  if (inverted !== state.inverted) navigate({ inverted, ...UNZOOMED });
}

/** @param {Partial<import("./state.js").State>} graph */
function changeGraph(graph) {
  const hadFocus = document.activeElement === activeGraph().panel;
  navigate(graph);
  if (hadFocus) goToGraph();
}

/** @param {boolean} chart */
function showChart(chart) {
  if (threads.length > 0) changeGraph({ type: data.timedType, tree: false, chart });
}

function goToFunctions() {
  navigate({ list: INITIAL_STATE.list });
  byId("div", "functions").focus();
}

/** Takes back one kind of narrowing at a time. */
function widenView() {
  const isZoomed = state.zoom.length + state.crowd.length > 0;
  if (state.search) navigate({ search: "" });
  else if (isZoomed && !state.tree && !state.chart) navigate(UNZOOMED);
  else if (state.focus === NO_FRAME && selectedStretch()) navigate(NO_STRETCH);
  else navigate({ focus: NO_FRAME, ...UNZOOMED });
}

function resetView() {
  navigate({ ...INITIAL_STATE, type: state.type, tree: state.tree, list: state.list });
  viewSpan(WHOLE_RUN);
}

/** @param {string} id Of a button that acts on the function in the details. */
function pressForFunction(id) {
  const graph = activeGraph();
  if (document.activeElement !== graph.panel || !graph.isOffFunctions()) byId("button", id).click();
}

/** @type {Map<string, () => void>} */
const SHORTCUTS = new Map([
  ["/", () => searchBox.select()],
  ["n", () => stepToMatch(1)],
  ["N", () => stepToMatch(-1)],
  ["g", goToGraph],
  ["f", goToFunctions],
  ["w", chooseNextList],
  ["m", chooseNextType],
  ["l", goToTracks],
  ["v", () => changeGraph({ tree: !state.tree })],
  ["o", () => showChart(!state.chart)],
  ["i", () => setInverted(!state.inverted)],
  ["c", () => pressForFunction("focus-callers")],
  ["d", () => pressForFunction("focus-callees")],
  ["r", resetView],
  ["t", toggleTheme],
  ["?", () => byId("dialog", "help").showModal()],
  ["Escape", widenView],
]);

/** @param {KeyboardEvent} event */
function onShortcut(event) {
  if (event.altKey || byId("dialog", "help").open) return;
  const typing = event.target instanceof HTMLInputElement && event.key !== "Escape";
  let action = typing ? undefined : SHORTCUTS.get(event.key);
  // The browser's own search cannot see into a canvas.
  if (event.ctrlKey || event.metaKey) action = event.key === "f" ? SHORTCUTS.get("/") : undefined;
  if (!action) return;
  event.preventDefault();
  // Firefox lets a letter choose from a menu even so.
  if (event.target instanceof HTMLSelectElement) event.target.blur();
  if (event.key === "Escape") searchBox.blur();
  action();
}

export function setUpControls() {
  setUpTypeMenu();
  byId("button", "show-flame").onclick = () => navigate({ tree: false, chart: false });
  byId("button", "show-chart").onclick = () => showChart(true);
  byId("button", "show-tree").onclick = () => navigate({ tree: true });
  byId("button", "too-narrow").onclick = () => navigate({ tree: true });
  byId("button", "top-down").onclick = () => setInverted(false);
  byId("button", "inverted").onclick = () => setInverted(true);
  byId("button", "unfocus").onclick = () => navigate({ focus: NO_FRAME, ...UNZOOMED });
  byId("button", "reset").onclick = resetView;
  byId("button", "theme").onclick = toggleTheme;
  byId("button", "no-timeline").hidden = hasTimeline || data.comparison;
  for (const id of ["show-help", "no-timeline"]) {
    byId("button", id).onclick = () => byId("dialog", "help").showModal();
  }
  document.body.classList.toggle("with-timeline", hasTimeline);
  addEventListener("keydown", onShortcut);
}

export function showControls() {
  showTypeMenu();
  byId("section", "graph").classList.toggle("as-tree", state.tree);
  byId("button", "show-flame").ariaPressed = String(!state.tree && !state.chart);
  byId("button", "show-chart").ariaPressed = String(state.chart);
  byId("button", "show-chart").hidden = threads.length === 0;
  byId("button", "show-tree").ariaPressed = String(state.tree);
  byId("button", "top-down").ariaPressed = String(!state.inverted);
  byId("button", "inverted").ariaPressed = String(state.inverted);
  splitMenu.value = splitKey();
  const unfocus = byId("button", "unfocus");
  unfocus.hidden = state.focus === NO_FRAME;
  if (!unfocus.hidden) {
    const relation = state.inverted ? "Callers" : "Callees";
    unfocus.textContent = `✕ ${relation} of ${frames[state.focus].name}`;
  }
}
