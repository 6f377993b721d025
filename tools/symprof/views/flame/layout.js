// Fits the standalone flame graph to the window and to the zoom.
import { boxes, facts, part } from "./picture.js";

/** @typedef {import("./picture.js").SvgBox} SvgBox */

const CONTROL_ROWS = 3;
const SHORTEST_LABEL = 3;

const image = document.documentElement;
const rowTops = boxes.map((box) => Number(box.rect.getAttribute("y")));
const graphTop = rowTops.reduce((a, b) => Math.min(a, b));
const graphHeight = rowTops.reduce((a, b) => Math.max(a, b)) + facts.rowHeight - graphTop;

const captionItems = [...part("caption").querySelectorAll("g")].map((group) => {
  const line = /** @type {Element} */ (group.lastElementChild);
  const scale = Number(group.getAttribute("font-size")) / facts.fontSize;
  const text = group.dataset.whole ?? line.textContent ?? "";
  return { group, line, text, scale, indent: Number(line.getAttribute("x")) };
});

/** Kept, since measuring makes the browser lay out every box. */
let graphWidth = 0;

/** @type {(text: string, room: number) => string} */
function cutToFit(text, room) {
  const fitting = Math.floor(room / facts.characterWidth);
  if (fitting < SHORTEST_LABEL) return "";
  const characters = [...text];
  return characters.length > fitting ? `${characters.slice(0, fitting - 1).join("")}…` : text;
}

/**
 * Breaks after blanks, or anywhere in a word that is too long.
 * @param {(typeof captionItems)[number]} item
 * @param {number} columns
 * @returns {number} The lines that it takes.
 */
function wrapItem({ line, text, indent }, columns) {
  const pieces = text.match(new RegExp(`.{1,${columns}}(?: +|$)|.{${columns}}`, "gsu")) ?? [""];
  const spans = pieces.map((piece, index) => {
    const span = document.createElementNS(image.namespaceURI, "tspan");
    span.setAttribute("x", String(indent));
    span.setAttribute("dy", String(index && facts.rowHeight));
    span.textContent = piece;
    return span;
  });
  line.replaceChildren(...spans);
  return pieces.length;
}

/**
 * As caption.c does, but for any width.
 * @param {number} width
 * @returns {number} Its height.
 */
function placeCaption(width) {
  let x = 0;
  let y = 0;
  let spacing = 1;
  for (const item of captionItems) {
    const characterWidth = item.scale * facts.characterWidth;
    const length = item.indent + [...item.text].length * characterWidth;
    if ("beginsRow" in item.group.dataset || x + length > width) {
      x = 0;
      y += spacing * facts.rowHeight;
    }
    item.group.setAttribute("transform", `translate(${facts.margin + x} ${y})`);
    const columns = Math.max(Math.floor((width - item.indent) / characterWidth), 1);
    y += (wrapItem(item, columns) - 1) * facts.rowHeight;
    x += length + Number(part("caption").dataset.gap);
    spacing = item.scale > 1 ? 1.5 : 1;
  }
  return y + facts.rowHeight;
}

/**
 * @param {SvgBox} box
 * @param {number} x
 * @param {number} width
 */
function placeBox({ group, rect, label, name }, x, width) {
  const room = width - 2 * facts.padding;
  const fits = name.length * facts.characterWidth <= room;
  rect.setAttribute("x", String(facts.margin + x));
  rect.setAttribute("width", String(width));
  label.setAttribute("x", String(facts.margin + x + facts.padding));
  label.textContent = cutToFit(fits ? name : (group.dataset.short ?? name), room);
}

/** @param {SvgBox} target The box that fills the width. */
export function placeBoxes(target) {
  const scale = graphWidth / target.size;
  for (const box of boxes) {
    const overlaps = box.start < target.start + target.size && target.start < box.start + box.size;
    const fillsWidth = box === target || (overlaps && box.depth < target.depth);
    box.group.classList.toggle("out-of-view", !overlaps && !fillsWidth);
    box.group.classList.toggle("caller-of-zoom", box.depth < target.depth);
    if (fillsWidth) placeBox(box, 0, graphWidth);
    else if (overlaps) placeBox(box, (box.start - target.start) * scale, box.size * scale);
  }
}

/** They follow the window's lower edge, since the graph may be taller. */
export function placeControls() {
  const { top, height } = image.getBoundingClientRect();
  const y = Math.min(height, innerHeight - top) - (CONTROL_ROWS - 0.5) * facts.rowHeight;
  part("controls").setAttribute("transform", `translate(0 ${y})`);
}

/** Gives the picture the window's width, with text of the usual size. */
export function placeCaptionAndGraph() {
  image.removeAttribute("viewBox");
  part("frames").classList.add("out-of-view");
  // A new height can bring a scroll bar, and so another width.
  for (let pass = 0; pass < 2; pass++) {
    graphWidth = image.getBoundingClientRect().width - 2 * facts.margin;
    const top = placeCaption(graphWidth) + facts.rowHeight;
    part("frames").setAttribute("transform", `translate(0 ${top - graphTop})`);
    image.setAttribute("height", String(top + graphHeight + CONTROL_ROWS * facts.rowHeight));
  }
  placeControls();
  part("frames").classList.remove("out-of-view");
}

/**
 * Sets a line of the controls. The end of the text is kept whole.
 * @param {string} id
 * @param {string} start
 * @param {string} end
 */
export function showStatus(id, start, end = "") {
  const room = facts.margin + graphWidth - Number(part(id).getAttribute("x"));
  part(id).textContent = cutToFit(start, room - end.length * facts.characterWidth) + end;
}
