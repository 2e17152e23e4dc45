// How long the page says that each program of `bench/programs.py` ran for, on one thread. PROGRAMS names their folder.

import { readFileSync } from "node:fs";
import { join } from "node:path";

const RUNS = 5;

/** @type {import("./main.js").Part} */
export async function kernels(playground, host) {
  const folder = process.env.PROGRAMS ?? "target/bench/large";
  await playground.load(host.address);
  console.log(`\nMilliseconds of the first run, which the browser has not optimised yet, and of the fastest of ${RUNS} more`);
  for (const name of Object.keys(JSON.parse(readFileSync(join(folder, "shapes.json"), "utf8")))) {
    await playground.openFile(`${name}.mlir`, readFileSync(join(folder, `${name}.static.mlir`)));
    await playground.title.filter({ hasText: name }).waitFor();
    const times = [];
    while (times.length <= RUNS) {
      await playground.settled();
      const [, amount, unit] = /([\d.]+) (m?s)/.exec((await playground.status.textContent()) ?? "") ?? [];
      times.push(Number(amount) * (unit === "s" ? 1000 : 1));
      await playground.press("Run");
    }
    console.log(name.padEnd(18), ...[times[0], Math.min(...times.slice(1))].map((time) => time.toFixed(1).padStart(7)));
  }
}
