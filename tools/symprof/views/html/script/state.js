// What the reader has chosen. It lives in the address, so Back, Forward and links all work.
import { recordStep, setUpHistory } from "./history.js";
import { hasIdleThreads, labelsByKey } from "./labels.js";
import { data, frames, functionCount, isFunction, NO_FRAME } from "./profile.js";
import { useType } from "./sample-types.js";
import { threads } from "./timeline.js";

/**
 * @typedef {object} State
 * @property {string} type The sample type.
 * @property {boolean} tree Whether the tree table stands in place of the flame graph.
 * @property {boolean} chart Whether the flame graph shows one thread, in the order of time.
 * @property {number | null} from The stretch of time, in seconds; null for the start of the run.
 * @property {number | null} to
 * @property {number | null} baseFrom The stretch to compare it with, on the command line.
 * @property {number | null} baseTo
 * @property {boolean} noIdle
 * @property {string} list What stands under the graph: "functions", "locks" or "stalls".
 * @property {number[]} zoom The frames from the root to the one that fills the width.
 * @property {number[]} crowd If only some of its children do: the first one's place, and the end.
 * @property {boolean} inverted
 * @property {number} focus The function at which stacks are cut and merged, or NO_FRAME.
 * @property {string | null} group The label key to split by, if any; null leaves it to splitKey.
 * @property {number[]} filters Samples must carry one of these labels for each of their keys.
 * @property {string} search
 * @property {number} selected The function in the details, or NO_FRAME.
 * @property {string} sort A column of the table.
 * @property {string} order "usual" or "reversed"; in a comparison also "grew" or "shrank".
 */

/** @type {Pick<State, "zoom" | "crowd">} */
export const UNZOOMED = { zoom: [], crowd: [] };

/** @type {State} */
export const INITIAL_STATE = {
  type: data.type,
  tree: false,
  chart: false,
  from: null,
  to: null,
  baseFrom: null,
  baseTo: null,
  noIdle: false,
  list: "functions",
  ...UNZOOMED,
  inverted: false,
  focus: NO_FRAME,
  group: null,
  filters: [],
  search: "",
  selected: NO_FRAME,
  sort: "self",
  order: "usual",
};

/**
 * Switches to the chosen type, since that decides which labels there are.
 * @param {State} chosen
 * @returns {State} Without the labels that it lacks.
 */
function adopt(chosen) {
  useType(chosen.type);
  const { group, filters } = chosen;
  return {
    ...chosen,
    type: data.type,
    chart: chosen.chart && !chosen.tree && data.type === data.timedType && threads.length > 0,
    noIdle: chosen.noIdle && data.type === data.timedType && hasIdleThreads,
    group: group === null || labelsByKey.has(group) ? group : "",
    filters: filters.filter((label) => labelsByKey.get(data.labels[label][0])?.includes(label)),
  };
}

/** @returns {State} With whatever does not fit this profile left out. */
function stateFromAddress() {
  const fields = new URLSearchParams(location.hash.slice(1));
  /** @type {(name: string, limit: number) => number[]} */
  const numbers = (name, limit) =>
    (fields.get(name)?.match(/\d+/g) ?? []).map(Number).filter((number) => number < limit);
  /** @type {(start: string, end: string) => (number | null)[]} */
  const stretch = (start, end) => {
    const [from, to] = [start, end].map((name) => {
      const time = parseFloat(fields.get(name) ?? "");
      return threads.length > 0 && time >= 0 && time < Infinity ? time : null;
    });
    return (from ?? 0) < (to ?? Infinity) ? [from, to] : [null, null];
  };
  const [[from, to], [baseFrom, baseTo]] = [stretch("from", "to"), stretch("baseFrom", "baseTo")];
  return adopt({
    type: fields.get("type") ?? INITIAL_STATE.type,
    tree: fields.has("tree"),
    chart: fields.has("chart"),
    from,
    to,
    baseFrom,
    baseTo,
    noIdle: fields.has("noIdle"),
    list: fields.get("list") ?? INITIAL_STATE.list,
    zoom: numbers("zoom", frames.length),
    crowd: numbers("crowd", frames.length),
    inverted: fields.has("inverted"),
    focus: numbers("focus", functionCount)[0] ?? NO_FRAME,
    group: fields.get("group"),
    filters: numbers("filters", data.labels.length),
    search: fields.get("search") ?? "",
    selected: numbers("selected", functionCount)[0] ?? NO_FRAME,
    sort: fields.get("sort") ?? INITIAL_STATE.sort,
    order: fields.get("order") ?? INITIAL_STATE.order,
  });
}

/**
 * @param {State} chosen
 * @returns {string}
 */
function addressOf(chosen) {
  const fields = new URLSearchParams();
  for (const [name, value] of Object.entries(chosen)) {
    const initial = INITIAL_STATE[/** @type {keyof State} */ (name)];
    if (JSON.stringify(value) === JSON.stringify(initial)) continue;
    fields.set(name, Array.isArray(value) ? value.join(".") : String(value));
  }
  return `#${fields}`;
}

export let state = stateFromAddress();

/** @returns {string} Unasked, programs stand apart only where no merged figure is expected. */
export function splitKey() {
  const merges = data.comparison || state.chart || state.inverted || state.focus !== NO_FRAME;
  return state.group ?? (!merges && labelsByKey.has("program") ? "program" : "");
}

/** @type {() => void} */
let stateListener = () => {};

/** @param {() => void} listener */
export function onStateChange(listener) {
  stateListener = listener;
  setUpHistory(() => {
    state = stateFromAddress();
    listener();
  });
}

/**
 * @param {Partial<State>} changes
 * @param {string} [series] See recordStep.
 */
export function navigate(changes, series = "") {
  const previous = addressOf(state);
  state = adopt({ ...state, ...changes });
  const address = addressOf(state);
  if (address === previous) return;
  recordStep(address, series);
  stateListener();
}

/**
 * @param {number} frame
 * @returns {Partial<State>} The change that selects it, if it is a function.
 */
export function selecting(frame) {
  return isFunction(frame) ? { selected: frame } : {};
}
