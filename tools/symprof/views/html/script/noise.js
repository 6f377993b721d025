// How far an estimate or a change may be off by chance. It must give what analysis/noise.c gives.
import { data } from "./profile.js";
import { followType } from "./sample-types.js";

/** Such as "sampling error"; empty if costs have no known error. */
export let noiseName = "";
export let runCount = 0;

followType(() => {
  noiseName = data.noise.name;
  runCount = data.noise.runs[0] + data.noise.runs[1];
});

/**
 * @param {number[]} factors
 * @param {number} weight
 * @returns {number} Larger for a small cost, as there are more of those to raise a false alarm.
 */
function factorFor(factors, weight) {
  const place = Math.min(Math.max(Math.log2(data.noise.weight / weight), 0), factors.length - 2);
  const low = Math.floor(place);
  return factors[low] + (place - low) * (factors[low + 1] - factors[low]);
}

/**
 * @param {import("./cost.js").Cost} cost
 * @returns {number}
 */
export function errorOf({ before, after, weight, variance, runSums }) {
  if (!noiseName) return 0;
  const { normal, student, runs } = data.noise;
  const [baseRuns, newRuns] = runs;
  const sampling = Math.sqrt(Math.max(variance, 0));
  if (!runSums) return normal[0] * sampling;

  // Values are scaled so that their sum over all of a side's runs is the mean for one run.
  const squares = runSums.reduce(
    (sum, part, run) =>
      sum + (run < baseRuns ? baseRuns * part - before : newRuns * part - after) ** 2,
    0,
  );
  const spread = Math.sqrt((squares / (runCount - 2)) * (1 / baseRuns + 1 / newRuns));
  return Math.max(factorFor(student, weight) * spread, factorFor(normal, weight) * sampling);
}
