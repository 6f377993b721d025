// Light or dark: the system's choice, until the reader makes another.

const systemDark = matchMedia("(prefers-color-scheme: dark)");

export let dark = systemDark.matches;

/** @type {() => void} */
let themeListener = () => {};

/** @param {boolean} wanted */
export function setDark(wanted) {
  dark = wanted;
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  themeListener();
}

/** @param {() => void} listener Called at once, too. */
export function onThemeChange(listener) {
  themeListener = listener;
  systemDark.addEventListener("change", () => setDark(systemDark.matches));
  setDark(dark);
}
