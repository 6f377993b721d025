// The stretch of time that the reader has selected. Its figures must be those of --from and --to.
import { ownValues } from "./cost.js";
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

/** @type {{from: null, to: null}} */
export const NO_STRETCH = { from: null, to: null };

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
  return state.type === timeline.type ? selectedStretch() : null;
}

/**
 * @param {Span} span
 * @returns {Partial<import("./state.js").State>} The change that selects it, in a type that has it.
 */
export function selectingStretch({ from, to }) {
  return {
    type: timeline.type,
    from: Math.max(Math.round(from), 0) / MICROSECONDS,
    to: Math.max(Math.round(to), 1) / MICROSECONDS,
  };
}

/**
 * Makes every cost, and the total, those of the stretch.
 * @param {Span | null} stretch
 */
export function useStretch(stretch) {
  if (!stretch) {
    ownValues.set(data.values);
    data.total = wholeOfType().total;
    return;
  }
  const { from, to } = stretch;
  const scale = 1000 / data.unitScale;
  // The last is for the events that symprof's filters left out.
  const values = new Float64Array(sampleCount + 1);
  for (let event = 0; event < eventSamples.length; event++) {
    const start = eventStarts[event];
    const end = eventEnds[event];
    if (end <= from || start >= to) continue;
    values[eventSamples[event]] += scale * ((end < to ? end : to) - (start > from ? start : from));
  }
  ownValues.set(values.subarray(0, sampleCount));
  data.total = values.reduce((sum, value) => sum + value, 0);
}
