// Works on the main thread and in a worker, and runs a child process.
import console from "node:console";
import { URL } from "node:url";
import { execFileSync } from "node:child_process";
import { Worker, isMainThread, parentPort } from "node:worker_threads";

function crunch() {
  let sum = 0;
  for (let i = 0; i < 1000000; i++) {
    sum = (sum + JSON.stringify([i]).length) % 1000003;
  }
  return sum;
}

if (isMainThread) {
  new Worker(new URL(import.meta.url)).on("message", console.log);
  console.log(crunch(), execFileSync("echo", ["child"]).toString());
} else {
  parentPort.postMessage(crunch());
}
