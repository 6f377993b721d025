// Light or dark: the system's choice, until the reader makes another.

const THEME_KEY = "symprof-theme";
const systemDark = matchMedia("(prefers-color-scheme: dark)");

export let dark = false;

/** @type {() => void} */
let themeListener = () => {};

/** @returns {Storage | undefined} Nothing where the browser denies it, as in a sandboxed frame. */
function themeStorage() {
  try {
    return localStorage ?? undefined;
  } catch {
    return undefined;
  }
}

/** @param {boolean} wanted */
function setDark(wanted) {
  dark = wanted;
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  themeListener();
}

function restoreTheme() {
  const chosen = themeStorage()?.getItem(THEME_KEY);
  setDark(chosen ? chosen === "dark" : systemDark.matches);
}

/** Changing back to the system's theme follows the system again. */
export function toggleTheme() {
  setDark(!dark);
  if (dark === systemDark.matches) themeStorage()?.removeItem(THEME_KEY);
  else themeStorage()?.setItem(THEME_KEY, dark ? "dark" : "light");
}

/** @param {() => void} listener Called at once, too. */
export function onThemeChange(listener) {
  themeListener = listener;
  systemDark.addEventListener("change", restoreTheme);
  restoreTheme();
}
