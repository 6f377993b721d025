// The handle that shares the height between the graph and the panels below it.
import { byId } from "./dom.js";

const SPLITTER_STEP = 40;

export function setUpSplitter() {
  const splitter = byId("div", "splitter");
  const panels = byId("main", "panels");
  /** @type {(y: number) => void} */
  const moveTo = (y) => {
    const { top, height } = panels.getBoundingClientRect();
    const percent = Math.max(10, Math.min((100 * (y - top)) / height, 95));
    panels.style.setProperty("--flame-height", `${percent}fr`);
    panels.style.setProperty("--rest-height", `${100 - percent}fr`);
  };
  splitter.onpointerdown = (event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  };
  splitter.onpointermove = (event) => {
    if (splitter.hasPointerCapture(event.pointerId)) moveTo(event.clientY);
  };
  splitter.onkeydown = ({ key }) => {
    const direction = Number(key === "ArrowDown") - Number(key === "ArrowUp");
    if (direction) moveTo(splitter.getBoundingClientRect().top + direction * SPLITTER_STEP);
  };
}
