// The profile that symprof embeds in the page (page_data.c writes it), made ready for use.
import { pairLabels } from "./label-pairing.js";

/**
 * All that differs from one sample type to another.
 * @typedef {object} SampleType
 * @property {string} type Such as "inuse_space".
 * @property {string[]} header The lines that open a text report.
 * @property {string[]} notes
 * @property {string} unit Of every value.
 * @property {"timeUnits" | "sizeUnits" | ""} unitList To show values in. None if symprof does not
 *   know `unit`.
 * @property {number} unitScale The scale of `unit` itself; below 1 for fractions of a count.
 * @property {number} total What percentages refer to.
 * @property {string} headline In a comparison, its outcome in one sentence.
 * @property {"less" | "more" | "unclear" | "empty" | "interval"} verdict The same in a word.
 * @property {Noise} noise
 * @property {number[]} values For each sample; 0 if it has only other types. Those of the base are
 *   negative.
 * @property {number[]} variances For each sample, if the noise has a name.
 * @property {number[]} sampleRuns For each sample, if the sides are repeated runs. The base's runs
 *   come first.
 */

/**
 * @typedef {object} SharedData
 * @property {string} title
 * @property {Palette} palette
 * @property {Unit[]} timeUnits Smallest first.
 * @property {Unit[]} sizeUnits
 * @property {boolean} comparison
 * @property {boolean} withSource False under --no-source.
 * @property {string[]} modules
 * @property {[name: string, module: number, kind: Kind][]} functions
 * @property {[fn: number, file: number, line: number, inlined: 0 | 1, match: number, isOwn: 0 | 1][]}
 *   sites
 * @property {[path: string, lines: Record<number, string>, changed: boolean][]} files
 * @property {[key: string, value: string, number?: string][]} labels
 * @property {number[][]} labelSets
 * @property {number[]} stacks For each sample: how many sites it shares with the one before it,
 *   counted from the root; how many follow; and those sites.
 * @property {number[]} sampleLabels For each sample, its label set.
 * @property {SampleType[]} otherTypes Besides the one that the page opens with.
 * @property {import("./timeline.js").TimelineData | null} timeline
 * @property {string} timedType The sample type that the timeline and the waits are of.
 * @property {import("./waits.js").Waits} [waits]
 * @property {number[]} [idleSamples] One for each label set that --no-idle leaves out.
 */

/** @typedef {[symbol: string, scale: number]} Unit */

/** @typedef {SharedData & SampleType} PageData With the type that is being shown. */

/**
 * How far an estimate or a change may be off; analysis/noise.h says how.
 * @typedef {object} Noise
 * @property {string} name Empty if none is known.
 * @property {[inBase: number, inNew: number]} runs Both 0 unless the sides are repeated runs.
 * @property {number} weight
 * @property {number[]} student Factors for costs of 1, 1/2, 1/4 and so on of `weight`.
 * @property {number[]} normal The same for sampling error.
 */

/** @typedef {{hue: number, saturation: number}} Tone */
/** @typedef {{start: number, span: number}} Ramp */

/**
 * views/palette.h says what each is.
 * @typedef {{moduleHues: number[], moduleSaturation: number}
 *   & {violet: {aboveHue: number, belowHue: number, factor: number}}
 *   & Record<"jit" | "kernel" | "grey" | "slower" | "faster", Tone>
 *   & Record<"lightness" | "physical" | "inlined" | "change", Ramp>
 *   & Record<"group" | "pseudo" | "withinError" | "legend" | "inlinedLegend", number>} Palette
 */

/** @typedef {"native" | "jit" | "kernel" | "blocked" | "pseudo" | "group"} Kind */

/**
 * A function, or a made-up frame that only the call tree has.
 * @typedef {{name: string, module: number, kind: Kind}} Frame
 */

/** @type {PageData} */
export const data = JSON.parse(document.getElementById("profile")?.textContent ?? "");
if (data.comparison) pairLabels(data);

export const NO_MODULE = -1;
export const NO_FRAME = -1;

/** The bits of a site's `match`, as in analysis/line_match.h. */
export const LINE_OF_BASE = 1;
export const LINE_UNMATCHED = 2;

/**
 * @param {string} name
 * @param {Kind} kind
 * @returns {Frame}
 */
function madeUpFrame(name, kind) {
  return { name, module: NO_MODULE, kind };
}

/** @type {Frame[]} */
export const frames = data.functions.map(([name, module, kind]) => ({ name, module, kind }));
export const functionCount = frames.length;
export const ROOT_FRAME = frames.push(madeUpFrame("all", "group")) - 1;
export const KERNEL_FRAME = frames.push(madeUpFrame("[kernel]", "kernel")) - 1;
export const BLOCKED_FRAME = frames.push(madeUpFrame("[blocked]", "blocked")) - 1;
export const READY_FRAME = frames.push(madeUpFrame("[no free core]", "blocked")) - 1;
export const UNLABELLED_FRAME = frames.push(madeUpFrame("(no label)", "group")) - 1;
/** Label number N has frame FIRST_LABEL_FRAME + N. */
export const FIRST_LABEL_FRAME = frames.length;
for (const [, value] of data.labels) frames.push(madeUpFrame(value, "group"));

/** By frame: its place in the order of names, which many sorts need for ties. */
const nameRanks = new Int32Array(frames.length);
[...frames.keys()]
  .sort((a, b) => compareText(frames[a].name, frames[b].name))
  .forEach((frame, rank) => (nameRanks[frame] = rank));

export const sampleCount = data.values.length;
const siteFunction = Int32Array.from(data.sites, (site) => site[0]);
export const siteInlined = Uint8Array.from(data.sites, (site) => site[3]);

/** By sample: the first with its stack. Those of one stack follow each other. */
export const sampleStacks = new Int32Array(sampleCount);
/** The stack of sample S, root first, is stackSites[stackStart[S] .. stackStart[S + 1]). */
export const stackStart = new Int32Array(sampleCount + 1);
export const stackSites = expandStacks();
export const stackFunctions = stackSites.map((site) => siteFunction[site]);

/** @returns {Int32Array} */
function expandStacks() {
  const packed = data.stacks;
  for (let sample = 0, at = 0; sample < sampleCount; sample++) {
    stackStart[sample + 1] = stackStart[sample] + packed[at] + packed[at + 1];
    const repeats = sample > 0 && packed[at + 1] === 0;
    sampleStacks[sample] = repeats ? sampleStacks[sample - 1] : sample;
    at += 2 + packed[at + 1];
  }
  const sites = new Int32Array(stackStart[sampleCount]);
  for (let sample = 0, at = 0; sample < sampleCount; sample++) {
    const shared = packed[at];
    const previous = stackStart[Math.max(sample - 1, 0)];
    sites.copyWithin(stackStart[sample], previous, previous + shared);
    at += 2;
    for (let to = stackStart[sample] + shared; to < stackStart[sample + 1]; to++) {
      sites[to] = packed[at++];
    }
  }
  return sites;
}

/**
 * @param {string} a
 * @param {string} b
 * @returns {number}
 */
export function compareText(a, b) {
  return a < b ? -1 : Number(a > b);
}

/**
 * @param {number} a A frame.
 * @param {number} b
 * @returns {number}
 */
export function compareNames(a, b) {
  return nameRanks[a] - nameRanks[b];
}

/**
 * @param {number} frame
 * @returns {boolean}
 */
export function isFunction(frame) {
  return frame >= 0 && frame < functionCount;
}

/**
 * @param {number} frame
 * @returns {string}
 */
export function moduleName(frame) {
  return data.modules[frames[frame].module] ?? "";
}
