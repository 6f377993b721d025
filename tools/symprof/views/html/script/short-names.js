// Shorter forms of a name, for a box that is too narrow for all of it.

/** What tells a name from its like: an offset, a source position, or a remark in brackets. */
const DISTINGUISHING_END = /(?:\+0x[0-9a-f]+|[^ /]+:\d+\)?| \([^()/]+\))$/;

/**
 * @param {string} name
 * @returns {string} With `<…>` for each outermost list of template arguments.
 */
function withoutTemplateArguments(name) {
  let result = "";
  let depth = 0;
  for (const character of name) {
    if (character === ">" && depth > 0) depth--;
    if (depth === 0) result += character;
    if (character === "<" && depth++ === 0) result += "…";
  }
  return depth === 0 ? result : name;
}

/**
 * @param {string} name
 * @returns {string[]} Longest first. The function's own name, which says the most, goes last.
 */
export function shortNames(name) {
  const offset = /\+0x[0-9a-f]+$/.exec(name);
  if (offset) return [name, offset[0]];

  const plain = withoutTemplateArguments(name).replace(/(^| )[^ ()<>]*\/(?=\w)/g, "$1");
  const scopes = plain.split("::");
  const last = scopes[scopes.length - 1];
  const goMethod = /^\w+\.(?:\(.*?\)\.)?([A-Za-z_][\w.]*)$/.exec(last)?.[1];
  const isCompilerSuffix = /^(cold|part|isra|constprop|lto_priv|llvm|so)\b/.test(goMethod ?? "");
  const own = goMethod && !isCompilerSuffix ? goMethod : last;
  const bare = own.replace(/^_+(?=[A-Za-z])/, "");
  return [...new Set([name, plain, scopes.slice(-2).join("::"), last, own, bare])];
}

/**
 * @param {string} name
 * @returns {string} Up to and with the last `::` outside brackets.
 */
function scopeOf(name) {
  let end = 0;
  let depth = 0;
  for (const { 0: token, index } of name.matchAll(/::|[<>()]/g)) {
    if (token !== "::") depth += "<(".includes(token) ? 1 : -1;
    else if (depth === 0) end = index + token.length;
  }
  return name.slice(0, end);
}

/**
 * @param {string} name
 * @returns {{scope: string, own: string, mark: string}} In the order that a narrow cell cuts them.
 */
export function partsOfName(name) {
  const mark = DISTINGUISHING_END.exec(name)?.[0] ?? "";
  const rest = name.slice(0, name.length - mark.length);
  const scope = scopeOf(rest);
  return { scope, own: rest.slice(scope.length), mark };
}

/**
 * @param {string[]} names From shortNames.
 * @param {number} room
 * @param {(text: string) => number} measure
 * @returns {string} The longest that fits, or else the start of the shortest. Of an offset it is
 *   the end, in which neighbours differ.
 */
export function fitName(names, room, measure) {
  const whole = names.find((name) => measure(name) <= room);
  if (whole !== undefined) return whole;
  const shortest = names[names.length - 1];
  const keepsEnd = shortest.startsWith("+0x");
  let fitted = "";
  room -= measure("…");
  for (const character of keepsEnd ? [...shortest].reverse() : shortest) {
    room -= measure(character);
    if (room < 0) break;
    fitted = keepsEnd ? character + fitted : fitted + character;
  }
  if (fitted.length < 2) return "";
  return keepsEnd ? `…${fitted}` : `${fitted}…`;
}
