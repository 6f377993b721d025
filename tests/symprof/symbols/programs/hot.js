// Spends its time in one JavaScript function, called from another.

/* global process */

/** @param {number} seed */
function churn(seed) {
  let value = seed;
  for (let i = 0; i < 200000; i++) value = (value * 31 + i) % 1000003;
  return value;
}

let total = 0;
while (process.cpuUsage().user < 600000) total += churn(total % 7);
