// How light a colour may be under the dark theme's text.

/** That text has a contrast of 4.5 against a luminance of 0.15. */
const MOST_LUMINANCE = 0.145;

/**
 * @param {number} hue In degrees.
 * @param {number} saturation In percent.
 * @param {number} lightness In percent, at most 50.
 * @returns {number} From 0 to 1, as WCAG defines it.
 */
function luminance(hue, saturation, lightness) {
  /** @type {(sector: number) => number} */
  const channel = (sector) => {
    const turn = (sector + hue / 30) % 12;
    const swing = Math.max(-1, Math.min(turn - 3, 9 - turn, 1));
    const value = (lightness / 100) * (1 - (saturation / 100) * swing);
    return ((value + 0.055) / 1.055) ** 2.4;
  };
  return 0.2126 * channel(0) + 0.7152 * channel(8) + 0.0722 * channel(4);
}

/**
 * Yellows and greens are bright for their lightness.
 * @param {number} hue
 * @param {number} saturation
 * @param {number} lightness
 * @returns {number} That lightness, or as much of it as leaves the text readable.
 */
export function readableLightness(hue, saturation, lightness) {
  while (luminance(hue, saturation, lightness) > MOST_LUMINANCE) lightness--;
  return lightness;
}
