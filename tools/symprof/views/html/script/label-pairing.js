// Makes a comparison's labels fit to filter and split by. A label that only one profile has, such
// as a process id or the name of a renamed program, would show all of its cost as a change.

const IN_BASE = 1;
const IN_NEW = 2;
const NAMES_IN_PAIRED_LABEL = 2;

/** Their values mean the same in every profile. */
const FIXED_KEYS = [
  "mode",
  "state",
  "bytes",
  "heap_kind",
  "heap_inherited",
  "wait",
  "wait_on",
  "held_lock",
];
/** A run is on one side by its nature, and figures are means over all runs. */
const RUN_KEY = "run";

/**
 * @param {string[]} names
 * @returns {string}
 */
function listOfNames(names) {
  const rest = names.length - NAMES_IN_PAIRED_LABEL;
  return names.slice(0, NAMES_IN_PAIRED_LABEL).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/**
 * Drops each key that only one profile has. Of any other key, the labels without a counterpart
 * become one, "old → new", or else say which profile has them.
 * @param {import("./profile.js").PageData} page
 */
export function pairLabels(page) {
  const { labels, labelSets } = page;
  const sides = labels.map(() => 0);
  for (const { values } of [page, ...page.otherTypes]) {
    values.forEach((value, sample) => {
      const side = value < 0 ? IN_BASE : value > 0 ? IN_NEW : 0;
      for (const label of labelSets[page.sampleLabels[sample]]) sides[label] |= side;
    });
  }

  const replacements = labels.map((_, label) => [label]);
  for (const key of new Set(labels.map((label) => label[0]))) {
    const all = [...labels.keys()].filter((label) => labels[label][0] === key);
    const [gone, added] = [IN_BASE, IN_NEW].map((side) => all.filter((l) => sides[l] === side));
    const isRun = key === RUN_KEY && page.sampleRuns.length > 0;
    if (isRun || gone.length === all.length || added.length === all.length) {
      for (const label of all) replacements[label] = [];
    } else if (FIXED_KEYS.includes(key)) {
      continue;
    } else if (gone.length > 0 && added.length > 0) {
      const names = [gone, added].map((side) => listOfNames(side.map((label) => labels[label][1])));
      labels[gone[0]][1] = names.join(" → ");
      for (const label of [...gone, ...added]) replacements[label] = [gone[0]];
    } else {
      for (const label of gone) labels[label][1] += ", only in the base";
      for (const label of added) labels[label][1] += ", not in the base";
    }
  }
  page.labelSets = labelSets.map((set) => [...new Set(set.flatMap((l) => replacements[l]))]);
}
