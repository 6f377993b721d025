// The menus that keep the samples with one label, or split the graph by a label.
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
  ["held_lock", "lock held"],
  ["heap_inherited", "inheritance"],
  ["heap_kind", "kind"],
  ["pid_ns", "namespace"],
  ["pid", "process"],
  ["tid", "thread id"],
  ["wait_cycle", "deadlock"],
  ["wait_holder", "holder"],
  ["wait_on", "lock waited for"],
]);

/** The other choices of a longer menu are brought up to date only when it is used. */
const LONGEST_EAGER_MENU = 100;

/** The list of locks chooses these, so their menus appear only then. */
const LOCK_KEYS = ["held_lock", "wait_cycle", "wait_holder", "wait_on"];

/**
 * @param {string} key
 * @returns {number[]}
 */
function filtersWithout(key) {
  return state.filters.filter((label) => data.labels[label][0] !== key);
}

/**
 * @param {number} label
 * @returns {Partial<import("./state.js").State>} The change that keeps its samples, in place of
 *   another's with its key; or that ends this.
 */
export function togglingLabel(label) {
  const others = filtersWithout(data.labels[label][0]);
  return { filters: state.filters.includes(label) ? others : [...others, label], crowd: [] };
}

/** Each sample type has labels of its own. */
export function setUpFilters() {
  filterMenus.clear();
  splitMenu.length = 1;
  for (const [key, labels] of labelsByKey) {
    const title = KEY_TITLES.get(key) ?? key;
    const menu = element("select", {
      name: key,
      autocomplete: "off",
      ariaLabel: `Filter by ${title}`,
    });
    fill(menu, [
      new Option(`Any ${title}`, ""),
      ...labels.map((l) => new Option(data.labels[l][1], String(l))),
    ]);
    menu.onchange = () => {
      const chosen = menu.value === "" ? [] : [Number(menu.value)];
      navigate({ filters: [...filtersWithout(key), ...chosen], crowd: [] });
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
 * @param {import("./cost.js").Cost[]} kept What the filters keep of each label.
 */
function showFilterMenu(key, menu, kept) {
  const own = state.filters.filter((label) => data.labels[label][0] === key);
  /** @type {(option: HTMLOptionElement, costs: import("./cost.js").Cost[]) => void} */
  const describe = (option, costs) => {
    const label = Number(option.value);
    const share = costs[label].weight > 0 ? costShare(costs[label]) : "none";
    option.textContent = `${data.labels[label][1]} (${share})`;
  };
  const describeAll = () => {
    const costs =
      own.length === 0 ? kept : labelCosts(samplesWith(filtersWithout(key), state.noIdle));
    for (const option of menu.options) if (option.value !== "") describe(option, costs);
  };
  if (menu.options[menu.length - 1].hidden) menu.length--;
  menu.value = String(own[0] ?? "");
  if (own.length > 1) {
    const text = `${KEY_TITLES.get(key) ?? key}: any of ${own.length}`;
    menu.add(element("option", { text, value: "", hidden: true, selected: true }));
  }
  menu.classList.toggle("active", own.length > 0);
  menu.hidden = own.length === 0 && LOCK_KEYS.includes(key);
  const waits = menu.length > LONGEST_EAGER_MENU && menu !== document.activeElement;
  menu.onfocus = menu.onpointerdown = waits ? describeAll : null;
  if (!waits) describeAll();
  else if (own.length === 1) describe(menu.selectedOptions[0], kept);
}

/**
 * @param {import("./cost.js").Cost} cost
 * @returns {string}
 */
function describeKept(cost) {
  if (state.filters.length === 0 && !state.noIdle) return "";
  if (cost.weight === 0) return "Kept nothing";
  if (data.comparison) return `Kept ${describeBothSides(cost)}: ${describeCost(cost)}`;
  return `Kept ${describeCost(cost)} of ${formatValue(data.total)}`;
}

/**
 * @param {number[]} samples Those that the filters keep.
 * @param {import("./cost.js").Cost} cost Theirs.
 */
export function showFilters(samples, cost) {
  const kept = labelCosts(samples);
  for (const [key, menu] of filterMenus) showFilterMenu(key, menu, kept);
  byId("output", "kept").value = describeKept(cost);
}
