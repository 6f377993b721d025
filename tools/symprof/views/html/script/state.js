// What the reader has chosen. It lives in the address, so Back, Forward and links all work.
import { labelsByKey } from "./labels.js";
import { data, frames, functionCount } from "./profile.js";

/**
 * @typedef {object} State
 * @property {number[]} zoom The frames from the root to the one that fills the width.
 * @property {boolean} inverted
 * @property {number} focus The function at which stacks are cut and merged, or NO_FUNCTION.
 * @property {string} group The label key that makes the first row, if any.
 * @property {number[]} filters Labels that samples must carry.
 * @property {string} search
 * @property {number} selected The function in the details, or NO_FUNCTION.
 * @property {string} sort A column of the table.
 * @property {boolean} reversed Whether the column's usual order is turned round.
 */

export const NO_FUNCTION = -1;

/** @type {State} */
export const INITIAL_STATE = {
  zoom: [],
  inverted: false,
  focus: NO_FUNCTION,
  group: labelsByKey.has("program") ? "program" : "",
  filters: [],
  search: "",
  selected: NO_FUNCTION,
  sort: "self",
  reversed: false,
};

/** @returns {State} With whatever does not fit this profile left out. */
function stateFromAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  /** @type {(name: string, limit: number) => number[]} */
  const numbers = (name, limit) =>
    (fields.get(name)?.match(/\d+/g) ?? []).map(Number).filter((number) => number < limit);
  const group = fields.get("group") ?? INITIAL_STATE.group;
  return {
    zoom: numbers("zoom", frames.length),
    inverted: fields.has("inverted"),
    focus: numbers("focus", functionCount)[0] ?? NO_FUNCTION,
    group: labelsByKey.has(group) ? group : "",
    filters: numbers("filters", data.labels.length),
    search: fields.get("search") ?? "",
    selected: numbers("selected", functionCount)[0] ?? NO_FUNCTION,
    sort: fields.get("sort") ?? INITIAL_STATE.sort,
    reversed: fields.has("reversed"),
  };
}

/**
 * @param {State} chosen
 * @returns {string}
 */
function addressOf(chosen) {
  const fields = new URLSearchParams();
  for (const [name, value] of Object.entries(chosen)) {
    if (String(value) === String(INITIAL_STATE[/** @type {keyof State} */ (name)])) continue;
    fields.set(name, Array.isArray(value) ? value.join(".") : String(value));
  }
  return `#${fields}`;
}

export let state = stateFromAddress();

/** @type {() => void} */
let stateListener = () => {};

/** @param {() => void} listener */
export function onStateChange(listener) {
  stateListener = listener;
  addEventListener("popstate", () => {
    state = stateFromAddress();
    listener();
  });
}

/**
 * @param {Partial<State>} changes
 * @param {{replace?: boolean}} how Small steps, such as each letter of a search, replace the last
 *   entry of the history.
 */
export function navigate(changes, { replace = false } = {}) {
  const previous = addressOf(state);
  state = { ...state, ...changes };
  const address = addressOf(state);
  if (address === previous) return;
  stateListener();
  history[replace ? "replaceState" : "pushState"](null, "", address);
}
