// The longest task of the page's main thread while a large module is typed in.

import { fragment } from "../tests/support/samples.js";

const LINES = 20_000;
/** Typed a key at a time, with every answer awaited after each piece. Some pieces leave the text unreadable. */
const PIECES = ["%new = arith.", "muli %x, %x", " : i32\n", "%newer = arith.addi %new, %x : i32\n"];

/**
 * A function of some lines that no pass can shorten.
 * @param {number} number
 * @param {number} lines
 */
function chain(number, lines) {
  const step = (/** @type {number} */ index) => `  %v${index + 1} = arith.${["addi", "muli", "xori"][index % 3]} %v${index}, %x : i32\n`;
  const steps = Array.from({ length: lines - 4 }, (_, index) => step(index)).join("");
  return `func.func @f${number}(%x: i32, %m: memref<4xi32>) -> i32 {\n  %v0 = affine.load %m[0] : memref<4xi32>\n${steps}  return %v${lines - 4} : i32\n}\n`;
}

const MODULES = {
  "1,000 functions": Array.from({ length: 1000 }, (_, number) => chain(number, LINES / 1000)).join(""),
  "one function": chain(0, LINES),
};
/** The last stage against the first is the largest comparison that there is. */
const VIEWS = { "default view": {}, "last stage against the source": { stage: 999, view: { against: 0 } } };

/** @type {import("./main.js").Part} */
export async function typing(playground, host) {
  const { page } = playground;
  const browser = /** @type {import("playwright-core").Browser} */ (page.context().browser());
  console.log(`\nThe longest main-thread task while typing in ${LINES} lines, in milliseconds (goal: at most 50)`);
  console.log(`${"".padEnd(48)}   clock     CPU  answers`);
  for (const [module, source] of Object.entries(MODULES)) {
    for (const [view, link] of Object.entries(VIEWS)) {
      await playground.load(host.address + fragment({ source, ...link }));
      await playground.source.press("ControlOrMeta+Home");
      await page.keyboard.press("ArrowDown");
      await browser.startTracing(page, { categories: ["disabled-by-default-devtools.timeline", "devtools.timeline"] });
      let answers = 0;
      for (const piece of PIECES) {
        await page.keyboard.type(piece, { delay: 60 });
        const start = performance.now();
        await playground.settled();
        answers = Math.max(answers, performance.now() - start);
      }
      const figures = [...longestTask(JSON.parse(String(await browser.stopTracing())).traceEvents), answers];
      console.log(`${module}, ${view}`.padEnd(48) + figures.map((figure) => figure.toFixed(0).padStart(8)).join(""));
    }
  }
  console.log("The last column is the longest wait for the workers' answers, with the typing pause.");
}

/**
 * The most time, by the clock and of the processor, that a task took on the thread that heard the keys.
 * @param {{ name: string, pid: number, tid: number, dur?: number, tdur?: number, args?: { data?: { type?: string } } }[]} events
 */
function longestTask(events) {
  const key = events.find(({ name, args }) => name === "EventDispatch" && args?.data?.type === "keydown");
  const tasks = events.filter(({ name, pid, tid }) => name === "RunTask" && pid === key?.pid && tid === key?.tid);
  return [tasks.map(({ dur = 0 }) => dur), tasks.map(({ tdur = 0 }) => tdur)].map((times) => Math.max(...times) / 1000);
}
