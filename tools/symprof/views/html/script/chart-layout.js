// The flame chart: the boxes of one thread's call tree, placed in the order of time.
import { FIRST_WAIT, sampleActivities } from "./activities.js";
import { ownValues } from "./cost.js";
import { NARROWEST_BOX, WIDEST_CROWD } from "./flame-layout.js";
import { NO_FRAME } from "./profile.js";
import {
  eventEnds,
  eventSamples,
  eventStarts,
  overlapOf,
  sampleThreads,
  threads,
} from "./timeline.js";

/** @typedef {import("./call-tree.js").CallNode} CallNode */
/** @typedef {import("./flame-layout.js").Box} Box */
/** @typedef {import("./timeline.js").Span} Span */
/** @typedef {{thread: import("./timeline.js").Thread, span: Span}} Chart */

/** A crowd names only its first few members. */
const NODES_OF_CHART_CROWD = 8;
/** A box spans a gap as short as a turn of the scheduler, unless that is much of the width. */
const LONGEST_BRIDGE = 20000;
const WIDEST_BRIDGE = 0.05;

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
 * @param {Span & {sampled: number}} span
 * @param {{from: number, scale: number, width: number}} graph
 */
function placeCall(row, node, span, graph) {
  const x = (span.from - graph.from) * graph.scale;
  const width = (span.to - span.from) * graph.scale;
  const last = row.at(-1);
  if (width >= NARROWEST_BOX) {
    row.push({ node, x, width, crowd: undefined, span });
  } else if (
    last?.crowd &&
    last.span &&
    x - last.x - last.width < 1 &&
    last.width < WIDEST_CROWD * graph.width
  ) {
    last.width = x + width - last.x;
    last.span.to = span.to;
    last.span.sampled += span.sampled;
    if (last.crowd.length < NODES_OF_CHART_CROWD && !last.crowd.includes(node))
      last.crowd.push(node);
  } else {
    row.push({ node, x, width, crowd: [node], span });
  }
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
  const longestGap = Math.min(LONGEST_BRIDGE, WIDEST_BRIDGE * (span.to - span.from));
  const invisibleGap = 1 / graph.scale;
  /** @type {Box[][]} */
  const rows = [];
  /** @type {number[][]} By depth: when each open box began, and what had been sampled by then. */
  const [starts, sampledBefore] = [[], []];
  let open = [root];
  let [reached, sampled, skipped] = [span.from, 0, 0];

  /** @param {number} depth */
  const closeFrom = (depth) => {
    for (; depth < open.length; depth++) {
      const own = { from: starts[depth], to: reached, sampled: sampled - sampledBefore[depth] };
      placeCall((rows[depth] ??= []), open[depth], own, graph);
    }
  };
  for (let event = thread.first; event < thread.end && eventStarts[event] < span.to; event++) {
    const time = overlapOf(event, span);
    if (time <= 0) continue;
    const lineage = lineages.get(eventSamples[event]);
    if (!lineage) {
      skipped += time;
      continue;
    }
    const start = Math.max(eventStarts[event], reached);
    // What the filters left out was spent elsewhere.
    const gap = start - reached;
    const follows = gap < invisibleGap || (gap <= longestGap && skipped === 0);
    let shared = 1;
    while (follows && shared < open.length && open[shared] === lineage[shared]) shared++;
    closeFrom(shared);
    for (let depth = shared; depth < lineage.length; depth++) {
      starts[depth] = start;
      sampledBefore[depth] = sampled;
    }
    open = lineage;
    reached = Math.max(reached, Math.min(eventEnds[event], span.to));
    sampled += time;
    skipped = 0;
  }
  closeFrom(1);
  rows[0] = [{ node: root, x: 0, width, crowd: undefined, span: { ...span, sampled } }];
  return rows;
}
