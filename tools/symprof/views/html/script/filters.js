// The menus that keep the samples with one label, or split the graph by a label.
import { costOf } from "./cost.js";
import { byId, element, fill } from "./dom.js";
import { costShare, describeBothSides, describeCost, formatValue } from "./format.js";
import { labelCosts, labelsByKey, samplesWith } from "./labels.js";
import { data } from "./profile.js";
import { navigate, state, UNZOOMED } from "./state.js";

export const splitMenu = byId("select", "group");
/** @type {Map<string, HTMLSelectElement>} */
const filterMenus = new Map();

const KEY_TITLES = new Map([
  ["bytes", "block size"],
  ["heap_inherited", "inheritance"],
  ["heap_kind", "kind"],
  ["pid_ns", "namespace"],
  ["pid", "process"],
  ["tid", "thread id"],
]);

/** Each sample type has labels of its own. */
export function setUpFilters() {
  filterMenus.clear();
  splitMenu.length = 1;
  for (const [key, labels] of labelsByKey) {
    const title = KEY_TITLES.get(key) ?? key;
    const menu = element("select", { name: key, ariaLabel: `Filter by ${title}` });
    fill(menu, [new Option(`Any ${title}`, ""), ...labels.map((l) => new Option("", String(l)))]);
    menu.onchange = () => {
      const chosen = [...filterMenus.values()].filter(({ value }) => value !== "");
      navigate({ filters: chosen.map(({ value }) => Number(value)), crowd: [] });
    };
    filterMenus.set(key, menu);
    splitMenu.add(new Option(`Split by ${title}`, key));
  }
  fill(byId("span", "filters"), [...filterMenus.values()]);
  byId("div", "label-tools").hidden = labelsByKey.size === 0;
  splitMenu.onchange = () => navigate({ group: splitMenu.value, ...UNZOOMED });
}

/**
 * Each choice shows what it would keep, together with the choices of the other menus.
 * @param {string} key
 * @param {HTMLSelectElement} menu
 */
function showFilterMenu(key, menu) {
  const own = state.filters.find((label) => data.labels[label][0] === key);
  const costs = labelCosts(samplesWith(state.filters.filter((label) => label !== own)));
  for (const option of [...menu.options].slice(1)) {
    const label = Number(option.value);
    const share = costs[label].weight > 0 ? costShare(costs[label]) : "none";
    option.textContent = `${data.labels[label][1]} (${share})`;
  }
  menu.value = String(own ?? "");
  menu.classList.toggle("active", own !== undefined);
}

/**
 * @param {number[]} samples
 * @returns {string}
 */
function describeKept(samples) {
  if (state.filters.length === 0) return "";
  if (samples.length === 0) return "Kept nothing";
  const cost = costOf(samples);
  if (data.comparison) return `Kept ${describeBothSides(cost)}: ${describeCost(cost)}`;
  return `Kept ${describeCost(cost)} of ${formatValue(data.total)}`;
}

/** @param {number[]} samples Those that the filters keep. */
export function showFilters(samples) {
  for (const [key, menu] of filterMenus) showFilterMenu(key, menu);
  byId("output", "kept").value = describeKept(samples);
}
