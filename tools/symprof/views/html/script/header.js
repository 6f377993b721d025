// What the profile is of, how a comparison came out, and the notes on it.
import { byId, element, fill } from "./dom.js";
import { data } from "./profile.js";
import { deadlocks } from "./waits.js";

/** Of the window's height, for the facts and again for the notes. */
const LIST_SHARE = 0.2;

/** Ends the listeners of the header that was shown before. */
let headerLife = new AbortController();

/**
 * Lines are never cut. Those that would crowd out the panels wait behind a button.
 * @param {HTMLElement} list
 * @param {string[]} lines
 */
function showLines(list, lines) {
  const items = lines.map((line) => element("li", {}, line));
  const button = element("button", { className: "link" });
  const last = element("li", { className: "more" }, button);
  let showsAll = false;

  const fit = () => {
    for (const item of items) item.hidden = false;
    const limit = list.getBoundingClientRect().top + LIST_SHARE * innerHeight;
    const excess = items.slice(1).filter((item) => item.getBoundingClientRect().bottom > limit);
    for (const item of excess) item.hidden = !showsAll;
    if (excess.length === 0) last.remove();
    else if (!last.isConnected) list.append(last);
    button.textContent = showsAll ? "Show fewer" : `Show ${excess.length} more`;
  };
  button.onclick = () => {
    showsAll = !showsAll;
    fit();
  };
  fill(list, items);
  addEventListener("resize", fit, { signal: headerLife.signal });
  list.closest("details")?.addEventListener("toggle", fit, { signal: headerLife.signal });
  fit();
}

export function showHeader() {
  headerLife.abort();
  headerLife = new AbortController();
  document.title = `${data.title} – symprof`;
  document.body.classList.toggle("comparison", data.comparison);
  document.body.classList.toggle("with-errors", data.noise.name !== "");
  byId("h1", "title").textContent = data.title;
  Object.assign(byId("p", "headline"), {
    hidden: !data.comparison,
    textContent: data.headline,
    className: data.verdict === "more" ? "slower" : data.verdict === "less" ? "faster" : "",
  });
  showLines(byId("ul", "facts"), data.header);

  // A deadlock has an alarm of its own.
  const notes = data.notes.filter((note) => !deadlocks.some(({ text }) => note.startsWith(text)));
  const count = notes.length;
  byId("details", "diagnosis").hidden = count === 0;
  byId("summary", "note-count").textContent = count === 1 ? "1 note" : `${count} notes`;
  showLines(byId("ul", "notes"), notes);
}
