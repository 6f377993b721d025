// The menu that chooses what is measured.
import { byId, fill } from "./dom.js";
import { sampleTypes } from "./sample-types.js";
import { navigate, state } from "./state.js";

const typeMenu = byId("select", "type");

/** In the menu's order. Other types follow, under their own names. */
const TYPE_TITLES = new Map([
  ["inuse_space", "Bytes in use"],
  ["inuse_objects", "Blocks in use"],
  ["peak_space", "Bytes at the peak"],
  ["alloc_space", "Bytes allocated"],
  ["alloc_objects", "Blocks allocated"],
  ["cpu", "CPU time"],
  ["wall", "Elapsed time"],
]);

/** @param {string} type */
function chooseType(type) {
  navigate({ type, crowd: [] });
}

export function chooseNextType() {
  chooseType(typeMenu.options[(typeMenu.selectedIndex + 1) % typeMenu.length].value);
}

export function setUpTypeMenu() {
  const present = sampleTypes.map(({ type }) => type);
  const ordered = new Set([...TYPE_TITLES.keys(), ...present].filter((t) => present.includes(t)));
  fill(
    typeMenu,
    [...ordered].map((type) => new Option(TYPE_TITLES.get(type) ?? type, type)),
  );
  typeMenu.hidden = ordered.size < 2;
  typeMenu.onchange = () => chooseType(typeMenu.value);
}

export function showTypeMenu() {
  typeMenu.value = state.type;
}
