// The handles that share the height between the tracks, the graph and the panels below it.
import { byId } from "./dom.js";

const SPLITTER_STEP = 40;
const LEAST_TRACKS_HEIGHT = 36;

/**
 * @param {string} id
 * @param {(y: number) => void} moveTo
 */
function setUpSplitter(id, moveTo) {
  const splitter = byId("div", id);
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

export function setUpSplitters() {
  setUpSplitter("splitter", (y) => {
    const panels = byId("main", "panels");
    const { top, height } = panels.getBoundingClientRect();
    const percent = Math.max(10, Math.min((100 * (y - top)) / height, 95));
    panels.style.setProperty("--flame-height", `${percent}fr`);
    panels.style.setProperty("--rest-height", `${100 - percent}fr`);
  });
  setUpSplitter("timeline-splitter", (y) => {
    const moved = y - byId("div", "timeline-splitter").getBoundingClientRect().top;
    const height = Math.max(byId("div", "tracks").offsetHeight + moved, LEAST_TRACKS_HEIGHT);
    byId("section", "timeline").style.setProperty("--tracks-height", `${height}px`);
  });
}
