// The parts of the standalone flame graph, as flame.c wrote them.

/** @type {(id: string) => HTMLElement} */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

export const facts = Object.fromEntries(
  Object.entries(part("frames").dataset).map(([name, value]) => [name, Number(value)]),
);

/** Of the boxes that are too narrow to be drawn. */
export const hiddenNames = (part("hidden-names").textContent ?? "").split("\n");

/** Each comes before those that stand on it. `start` and `size` are in the profile's own unit. */
export const boxes = [...part("frames").querySelectorAll("g")].map((group) => {
  const [title, rect, label] = group.children;
  const description = title.textContent ?? "";
  const [start, size, depth] = (group.dataset.span ?? "").split(" ").map(Number);
  const name = description.slice(0, description.lastIndexOf(" ("));
  const hidden = group.dataset.hidden?.split(" ").map(Number) ?? [];
  const isNamed = depth > 0 && !group.classList.contains("crowd");
  return { group, rect, label, description, name, isNamed, start, size, depth, hidden };
});

/** @typedef {(typeof boxes)[number]} SvgBox */
