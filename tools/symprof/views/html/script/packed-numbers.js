// Reads the lists of integers that packed_numbers.h describes.

const PACKED_DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const PACKED_BASE = 32;

const digitValues = new Uint8Array(128);
[...PACKED_DIGITS].forEach((digit, value) => (digitValues[digit.charCodeAt(0)] = value));

/**
 * @param {string} text
 * @returns {() => number} Gives the next number at each call.
 */
export function numberReader(text) {
  let at = 0;
  return () => {
    let number = 0;
    // Times outgrow the 32 bits that shifts work on.
    for (let scale = 1, digit = PACKED_BASE; digit >= PACKED_BASE; scale *= PACKED_BASE) {
      digit = digitValues[text.charCodeAt(at++)];
      number += (digit % PACKED_BASE) * scale;
    }
    return number & 1 ? -(number + 1) / 2 : number / 2;
  };
}
