// How the page and the SVG flame graph read a search.

/** As patterns, `[kernel]` and `operator()` would find other names than themselves. */
const NAME_WITH_SYMBOLS = /^\[[a-z][^\]-]*\]$|\boperator(?:\(\)|\[\]|[|^*+]+=?)$/;

/**
 * A query is text if some name contains it, and else a regular expression. In text, `…` stands for
 * what a shortened name leaves out.
 * @param {string} query
 * @param {string[]} names All that can be found.
 * @returns {(name: string) => boolean}
 * @throws {SyntaxError} If it is neither.
 */
export function nameMatcher(query, names) {
  query = query.trim();
  const flags = query === query.toLowerCase() ? "i" : "";
  const escaped = query.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  const text = new RegExp(escaped.replaceAll("…", ".*"), flags);
  const isText = NAME_WITH_SYMBOLS.test(query) || names.some((name) => text.test(name));
  const pattern = isText ? text : new RegExp(query, flags);
  return (name) => pattern.test(name);
}
