// How the page and the SVG flame graph read a search.

/**
 * Names such as `operator[]` are found as they are typed, although they are not valid expressions.
 * @param {string} query
 * @returns {(name: string) => boolean}
 */
export function nameMatcher(query) {
  const flags = query === query.toLowerCase() ? "i" : "";
  const literal = query.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  let pattern = new RegExp(literal, flags);
  try {
    pattern = new RegExp(`${new RegExp(query).source}|${literal}`, flags);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  }
  return (name) => pattern.test(name);
}
