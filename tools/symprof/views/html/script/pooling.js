// A thousand threads may each have a sample of one stack. The graph and the tables cannot tell those
// apart, so one of them stands for all, and a redraw costs what the distinct stacks do.
import { ownValues, setValue } from "./cost.js";
import { labelFrames, outsideFrames } from "./labels.js";
import { noiseName } from "./noise.js";
import { data, frames, sampleStacks } from "./profile.js";

/**
 * Sets the values that costs are summed from. Errors and changes need each sample's own.
 * @param {number[]} samples In order.
 * @param {string} split The label key that must still tell them apart.
 * @param {(sample: number) => boolean} staysApart
 * @returns {number[]}
 */
export function poolSamples(samples, split, staysApart) {
  const labels = labelFrames(split);
  const canPool = !noiseName && !data.comparison;
  const sums = ownValues.slice();
  /** @type {Map<number, number>} The latest pool of each label and outside frame. */
  const pools = new Map();
  const pooled = samples.filter((sample) => {
    if (!canPool || staysApart(sample)) return true;
    const key = labels[data.sampleLabels[sample]] * frames.length + outsideFrames[sample];
    const pool = pools.get(key);
    if (pool === undefined || sampleStacks[pool] !== sampleStacks[sample]) {
      pools.set(key, sample);
      return true;
    }
    sums[pool] += sums[sample];
    return false;
  });
  for (const sample of pooled) setValue(sample, sums[sample]);
  return pooled;
}
