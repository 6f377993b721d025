// What the profile is of, how much of the run it covers, and the notes on it.
import { byId, element, fill } from "./dom.js";
import { data } from "./profile.js";

export function showHeader() {
  document.title = `${data.title} – symprof`;
  byId("h1", "title").textContent = data.title;
  fill(
    byId("ul", "facts"),
    data.header.map((line) => element("li", {}, line)),
  );
  fill(
    byId("ul", "notes"),
    data.notes.map((note) => element("li", {}, note)),
  );
  const count = data.notes.length;
  Object.assign(byId("details", "diagnosis"), { hidden: count === 0, open: true });
  byId("summary", "note-count").textContent = count === 1 ? "1 note" : `${count} notes`;
  document.body.classList.toggle("comparison", data.comparison);
}
