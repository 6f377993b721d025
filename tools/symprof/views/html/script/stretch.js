// The stretch of time that the reader has selected. Its figures must be those of --from and --to.
import { ownValues } from "./cost.js";
import { isIdle } from "./labels.js";
import { data, sampleCount } from "./profile.js";
import { wholeOfType } from "./sample-types.js";
import { state } from "./state.js";
import {
  eventEnds,
  eventSamples,
  eventStarts,
  MICROSECONDS,
  timeline,
  WHOLE_RUN,
} from "./timeline.js";

/** @typedef {import("./timeline.js").Span} Span */

/** Where a stretch may begin at the earliest, if older events were dropped. */
export const FIRST_WHOLE =
  timeline.wholeFrom > timeline.start ? 1000 * Math.ceil(timeline.wholeFrom / 1000) : 0;

const EVENTS_IN_BLOCK = 64;

/** @type {Span[]} What each block of events covers, so that a stretch can pass over most. */
const blockSpans = [];
for (let event = 0; event < eventSamples.length; event++) {
  if (event % EVENTS_IN_BLOCK === 0) blockSpans.push({ from: Infinity, to: -Infinity });
  const block = blockSpans[blockSpans.length - 1];
  block.from = Math.min(block.from, eventStarts[event]);
  block.to = Math.max(block.to, eventEnds[event]);
}

export const NO_STRETCH = { from: null, to: null, baseFrom: null, baseTo: null };

/**
 * @param {number | null} from In seconds; null for the start of the run.
 * @param {number | null} to
 * @returns {Span | null}
 */
export function spanOfSeconds(from, to) {
  if (from === null && to === null) return null;
  return {
    from: from === null ? WHOLE_RUN.from : Math.round(from * MICROSECONDS),
    to: to === null ? WHOLE_RUN.to : Math.round(to * MICROSECONDS),
  };
}

/** @returns {Span | null} */
export function selectedStretch() {
  return spanOfSeconds(state.from, state.to);
}

/** @returns {Span | null} The selected one, unless the type that is shown has no times. */
export function stretchInForce() {
  return state.type === data.timedType ? selectedStretch() : null;
}

/**
 * @param {Span} span
 * @returns {Partial<import("./state.js").State>} The change that selects it, in a type that has it.
 */
export function selectingStretch({ from, to }) {
  const start = Math.max(Math.round(from), to > FIRST_WHOLE ? FIRST_WHOLE : 0);
  const end = Math.max(Math.round(to), start + 1);
  return { type: data.timedType, from: start / MICROSECONDS, to: end / MICROSECONDS };
}

/**
 * As profile/narrowing.c cuts them.
 * @param {Span} stretch
 * @returns {Float64Array} By sample; the last is for all that symprof's filters left out.
 */
function valuesWithin(stretch) {
  // A first sample may reach back a little before the run.
  const from = stretch.from > 0 ? stretch.from : -Infinity;
  const to = stretch.to < WHOLE_RUN.to ? stretch.to : Infinity;
  const scale = 1000 / data.unitScale;
  const values = new Float64Array(sampleCount + 1);
  blockSpans.forEach((block, place) => {
    if (block.to <= from || block.from >= to) return;
    const stop = Math.min((place + 1) * EVENTS_IN_BLOCK, eventSamples.length);
    for (let event = place * EVENTS_IN_BLOCK; event < stop; event++) {
      const start = eventStarts[event];
      const end = eventEnds[event];
      const time = (end < to ? end : to) - (start > from ? start : from);
      if (time > 0) values[eventSamples[event]] += scale * time;
    }
  });
  for (const [sample, value, start, end] of timeline.untimed) {
    if (from <= start && end <= to) values[sample] += value;
  }
  for (let sample = 0; sample < sampleCount; sample++) {
    values[sample] = Math.min(values[sample], data.values[sample]);
  }
  return values;
}

/**
 * Makes every cost, and the total, those of the stretch.
 * @param {Span | null} stretch
 * @param {boolean} noIdle As with --no-idle, the total then lacks the idle threads.
 */
export function useStretch(stretch, noIdle) {
  const values = stretch && valuesWithin(stretch);
  ownValues.set(values?.subarray(0, sampleCount) ?? data.values);
  if (!values && !noIdle) {
    data.total = wholeOfType().total;
    return;
  }
  let total = values && !noIdle ? values[sampleCount] : 0;
  for (let sample = 0; sample < sampleCount; sample++) {
    if (!noIdle || !isIdle(sample)) total += ownValues[sample];
  }
  data.total = total;
}
