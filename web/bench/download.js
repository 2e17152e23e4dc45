// How much a first visit fetches before its result.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";

/** @type {import("./main.js").Part} */
export async function download(playground, host) {
  host.requests = [];
  await playground.load(host.address);
  console.log("\nGzipped bytes fetched before the first result (goal: at most 1500000)");
  let total = 0;
  for (const name of host.requests) {
    const { length } = gzipSync(readFileSync(join(host.folder, name)));
    console.log(`${String(length).padStart(9)}  ${name}`);
    total += length;
  }
  console.log(`${String(total).padStart(9)}  in all`);
}
