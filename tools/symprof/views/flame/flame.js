// Zoom and search for the standalone flame graph, which is complete without them.
import { nameMatcher } from "../name-matcher.js";

/** @type {(id: string) => HTMLElement} */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

const { left, width, padding, characterWidth, wholePercent, complete } = Object.fromEntries(
  Object.entries(part("frames").dataset).map(([name, value]) => [name, Number(value)]),
);

/** Callers come before their callees. `start` and `size` are in the profile's own unit. */
const boxes = [...part("frames").querySelectorAll("g")].map((group) => {
  const [title, rect, label] = group.children;
  const description = title.textContent ?? "";
  const [start, size] = (group.dataset.span ?? "").split(" ").map(Number);
  const name = description.slice(0, description.lastIndexOf(" ("));
  return { group, rect, label, description, name, start, size, y: Number(rect.getAttribute("y")) };
});

/** @typedef {(typeof boxes)[number]} SvgBox */

/**
 * @param {SvgBox} box
 * @param {number} x
 * @param {number} room
 */
function place({ group, rect, label, name }, x, room) {
  const fitting = Math.floor((room - 2 * padding) / characterWidth);
  const characters = [...(name.length <= fitting ? name : (group.dataset.short ?? name))];
  if (characters.length > fitting) characters.splice(fitting - 1, Infinity, "…");
  rect.setAttribute("x", String(x));
  rect.setAttribute("width", String(room));
  label.setAttribute("x", String(x + padding));
  label.textContent = fitting < 3 ? "" : characters.join("");
}

/** @param {SvgBox} target */
function zoom(target) {
  const scale = width / target.size;
  for (const box of boxes) {
    const overlaps = box.start < target.start + target.size && target.start < box.start + box.size;
    const isCaller = box.y > target.y;
    box.group.classList.toggle("out-of-view", !overlaps);
    box.group.classList.toggle("caller-of-zoom", isCaller);
    if (overlaps && isCaller) place(box, left, width);
    else if (overlaps) place(box, left + (box.start - target.start) * scale, box.size * scale);
  }
}

/** @param {string} query */
function search(query) {
  const matches = nameMatcher(
    query,
    boxes.map((box) => box.name),
  );
  let matched = 0;
  let end = 0;
  for (const box of boxes.slice(1)) {
    if (
      box.group.classList.toggle("found", query !== "" && matches(box.name)) &&
      box.start >= end
    ) {
      matched += box.size;
      end = box.start + box.size;
    }
  }
  const percent = ((wholePercent * matched) / boxes[0].size).toFixed(2);
  part("matched").textContent = query && `Matched ${complete ? "" : "at least "}${percent}%`;
}

function askAndSearch() {
  search(prompt("Search by text or regular expression") ?? "");
}

function reset() {
  zoom(boxes[0]);
  search("");
}

for (const box of boxes) {
  box.group.onclick = () => zoom(box);
  box.group.onmouseenter = () => (part("pointed").textContent = box.description);
}
part("controls").removeAttribute("display");
part("search").onclick = askAndSearch;
part("reset").onclick = reset;
addEventListener("keydown", (event) => {
  if (event.key === "Escape") reset();
  if (event.key !== "/" && !(event.key === "f" && (event.ctrlKey || event.metaKey))) return;
  event.preventDefault();
  askAndSearch();
});
addEventListener("load", () => boxes[0].group.scrollIntoView({ block: "center" }));
