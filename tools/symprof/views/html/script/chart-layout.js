// The flame chart: the boxes of one thread's call tree, placed in the order of time.
import { FIRST_WAIT, sampleActivities } from "./activities.js";
import { ownValues } from "./cost.js";
import { NARROWEST_BOX, WIDEST_CROWD } from "./flame-layout.js";
import { NO_FRAME } from "./profile.js";
import { eventEnds, eventSamples, eventStarts, sampleThreads, threads } from "./timeline.js";

/** @typedef {import("./call-tree.js").CallNode} CallNode */
/** @typedef {import("./flame-layout.js").Box} Box */
/** @typedef {import("./timeline.js").Span} Span */
/** @typedef {{thread: import("./timeline.js").Thread, span: Span}} Chart */

/** A crowd names only its first few members. */
const NODES_OF_CHART_CROWD = 8;

/**
 * @param {number[]} samples
 * @returns {number} The place of the thread that ran most in them, or else waited most; or -1.
 */
export function busiestThread(samples) {
  const [ran, all] = [new Float64Array(threads.length), new Float64Array(threads.length)];
  for (const sample of samples) {
    const thread = sampleThreads[sample];
    if (thread < 0) continue;
    all[thread] += ownValues[sample];
    if (sampleActivities[sample] < FIRST_WAIT) ran[thread] += ownValues[sample];
  }
  const order = [...threads.keys()].filter((thread) => all[thread] > 0);
  return order.sort((a, b) => ran[b] - ran[a] || all[b] - all[a])[0] ?? -1;
}

/**
 * @param {CallNode} root
 * @returns {Map<number, CallNode[]>} By sample: the nodes on its way, from the root.
 */
function lineagesOfSamples(root) {
  const lineages = new Map();
  const reached = [root];
  for (const node of reached) {
    let lineage;
    for (const child of node.children) reached.push(child);
    for (const sample of node.samples) {
      if (root.paths.frameAt(sample, node.depth + 1) !== NO_FRAME) continue;
      lineages.set(sample, (lineage ??= node.lineage));
    }
  }
  return lineages;
}

/**
 * @param {Box[]} row
 * @param {CallNode} node
 * @param {number} from
 * @param {number} to
 * @param {{from: number, scale: number, width: number}} graph
 */
function placeCall(row, node, from, to, graph) {
  const x = (from - graph.from) * graph.scale;
  const width = (to - from) * graph.scale;
  const last = row[row.length - 1];
  const joins =
    width < NARROWEST_BOX &&
    last?.crowd &&
    x - last.x - last.width < 1 &&
    last.width < WIDEST_CROWD * graph.width;
  if (!joins || !last.crowd || !last.span) {
    const crowd = width < NARROWEST_BOX ? [node] : undefined;
    row.push({ node, x, width, crowd, span: { from, to } });
    return;
  }
  last.width = x + width - last.x;
  last.span.to = to;
  if (last.crowd.length < NODES_OF_CHART_CROWD && !last.crowd.includes(node)) last.crowd.push(node);
}

/**
 * A box lasts as long as successive samples have its frame. It may be several calls.
 * @param {CallNode} root Of the thread's samples.
 * @param {Chart} chart
 * @param {number} width
 * @returns {Box[][]} By depth, and from left to right.
 */
export function layOutChart(root, { thread, span }, width) {
  const lineages = lineagesOfSamples(root);
  const graph = { from: span.from, scale: width / (span.to - span.from), width };
  /** @type {Box[][]} */
  const rows = [[{ node: root, x: 0, width, crowd: undefined, span }]];
  /** @type {number[]} By depth: when the open boxes began. */
  const starts = [];
  let open = [root];
  let reached = span.from;

  /** @param {number} depth */
  const closeFrom = (depth) => {
    for (; depth < open.length; depth++) {
      placeCall((rows[depth] ??= []), open[depth], starts[depth], reached, graph);
    }
  };
  for (let event = thread.first; event < thread.end && eventStarts[event] < span.to; event++) {
    const lineage = eventEnds[event] > reached && lineages.get(eventSamples[event]);
    if (!lineage) continue;
    const start = Math.max(eventStarts[event], reached);
    // Ticks jitter, so a gap that is short beside the event, or too short to see, is none.
    const gap = start - reached;
    const follows = 4 * gap < eventEnds[event] - eventStarts[event] || gap * graph.scale < 0.5;
    let shared = 1;
    while (follows && shared < open.length && open[shared] === lineage[shared]) shared++;
    closeFrom(shared);
    for (let depth = shared; depth < lineage.length; depth++) starts[depth] = start;
    open = lineage;
    reached = Math.min(eventEnds[event], span.to);
  }
  closeFrom(1);
  return rows;
}
