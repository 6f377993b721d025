// The toolbar and the keyboard shortcuts.
import { byId, element, fill } from "./dom.js";
import { describeCost, formatShare } from "./format.js";
import { labelCosts, labelsByKey } from "./labels.js";
import { data, frames } from "./profile.js";
import { INITIAL_STATE, navigate, NO_FUNCTION, state } from "./state.js";
import { dark, setDark } from "./theme.js";

const searchBox = byId("input", "search");
const groupMenu = byId("select", "group");
/** @type {Map<string, HTMLSelectElement>} */
const filterMenus = new Map();

const KEY_TITLES = new Map([
  ["pid_ns", "namespace"],
  ["pid", "process"],
  ["tid", "thread id"],
]);

/**
 * @param {string} key
 * @param {number[]} labels
 * @returns {HTMLSelectElement}
 */
function filterMenu(key, labels) {
  const title = KEY_TITLES.get(key) ?? key;
  const whole = data.values.reduce((sum, value) => sum + Math.abs(value), 0);
  const menu = element("select", { name: key, ariaLabel: `Filter by ${title}` });
  const options = labels.map((label) => {
    const share = formatShare(labelCosts[label].weight, data.comparison ? whole : data.total);
    return new Option(`${data.labels[label][1]} (${share})`, String(label));
  });
  fill(menu, [new Option(`Any ${title}`, ""), ...options]);
  menu.onchange = () => {
    const chosen = [...filterMenus.values()].filter(({ value }) => value !== "");
    navigate({ filters: chosen.map(({ value }) => Number(value)) });
  };
  return menu;
}

/** @param {boolean} inverted */
function setInverted(inverted) {
  if (inverted !== state.inverted) navigate({ inverted, zoom: [] });
}

/** Takes back one kind of narrowing at a time. */
function widenView() {
  if (state.search) navigate({ search: "" });
  else if (state.zoom.length > 0) navigate({ zoom: [] });
  else navigate({ focus: NO_FUNCTION });
}

/** @type {Map<string, () => void>} */
const SHORTCUTS = new Map([
  ["/", () => searchBox.select()],
  ["g", () => byId("div", "flame").focus()],
  ["f", () => byId("div", "functions").focus()],
  ["i", () => setInverted(!state.inverted)],
  ["c", () => byId("button", "focus-callers").click()],
  ["d", () => byId("button", "focus-callees").click()],
  ["r", () => navigate(INITIAL_STATE)],
  ["t", () => setDark(!dark)],
  ["?", () => byId("dialog", "help").showModal()],
  ["Escape", widenView],
]);

/** @param {KeyboardEvent} event */
function onShortcut(event) {
  if (event.altKey || byId("dialog", "help").open) return;
  const typing = event.target === searchBox || event.target instanceof HTMLSelectElement;
  let action = typing && event.key !== "Escape" ? undefined : SHORTCUTS.get(event.key);
  // The browser's own search cannot see into a canvas.
  if (event.ctrlKey || event.metaKey) action = event.key === "f" ? SHORTCUTS.get("/") : undefined;
  if (!action) return;
  event.preventDefault();
  if (event.key === "Escape") searchBox.blur();
  action();
}

export function setUpControls() {
  for (const [key, labels] of labelsByKey) {
    filterMenus.set(key, filterMenu(key, labels));
    groupMenu.add(new Option(`Split by ${KEY_TITLES.get(key) ?? key}`, key));
  }
  fill(byId("span", "filters"), [...filterMenus.values()]);
  groupMenu.hidden = labelsByKey.size === 0;
  groupMenu.onchange = () => navigate({ group: groupMenu.value, zoom: [] });
  searchBox.oninput = () => navigate({ search: searchBox.value }, { replace: state.search !== "" });
  searchBox.onkeydown = (event) => {
    if (event.key === "Enter") byId("div", "functions").focus();
  };
  byId("button", "top-down").onclick = () => setInverted(false);
  byId("button", "inverted").onclick = () => setInverted(true);
  byId("button", "unfocus").onclick = () => navigate({ focus: NO_FUNCTION, zoom: [] });
  byId("button", "reset").onclick = () => navigate(INITIAL_STATE);
  byId("button", "theme").onclick = () => setDark(!dark);
  byId("button", "show-help").onclick = () => byId("dialog", "help").showModal();
  addEventListener("keydown", onShortcut);
}

/** @param {import("./cost.js").Cost | null} matched What the search finds. */
export function showControls(matched) {
  if (searchBox.value !== state.search) searchBox.value = state.search;
  byId("output", "matched").value = !matched
    ? ""
    : matched.weight
      ? `Matched ${describeCost(matched)}`
      : "No match";
  byId("button", "top-down").ariaPressed = String(!state.inverted);
  byId("button", "inverted").ariaPressed = String(state.inverted);
  groupMenu.value = state.group;
  for (const [key, menu] of filterMenus) {
    menu.value = String(state.filters.find((label) => data.labels[label][0] === key) ?? "");
    menu.classList.toggle("active", menu.value !== "");
  }
  const unfocus = byId("button", "unfocus");
  unfocus.hidden = state.focus === NO_FUNCTION;
  if (!unfocus.hidden) {
    const relation = state.inverted ? "Callers" : "Callees";
    unfocus.textContent = `✕ ${relation} of ${frames[state.focus].name}`;
  }
}
