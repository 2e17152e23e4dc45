// How soon an edit to each example gives new stages, a listing and a result, beside MLIR's own tools.
//
// Each example gets one more function, and an edit changes the constant that this returns, so all of the module is
// compiled and run again. The native tools lower and compile the same text. They are spared the example's own
// pipeline, which may name passes that they lack, and they call only the added function.

import { spawnSync } from "node:child_process";

const ROUNDS = 7;
const ADDITION = "\nfunc.func @edited() -> i32 {\n  %c = arith.constant 1 : i32\n  return %c : i32\n}";
const TAIL = " : i32\n  return %c : i32\n}";
const LOWERING = [
  "convert-elementwise-to-linalg",
  "one-shot-bufferize=bufferize-function-boundaries",
  "convert-linalg-to-loops",
  "convert-vector-to-scf",
  "expand-strided-metadata",
  "lower-affine",
  "convert-scf-to-cf",
  "convert-complex-to-standard",
  "convert-vector-to-llvm",
  "convert-to-llvm",
  "reconcile-unrealized-casts",
];
const NATIVE = `mlir-opt-22 --${LOWERING.join(" --")} | mlir-runner-22 -e edited --entry-point-result=i32`;
const UTILITIES = "--shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1";

/** @type {import("./main.js").Part} */
export async function edits(playground, host) {
  const { keyboard } = playground.page;
  await playground.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await playground.load(host.address);
  console.log(`\nFrom an edit to its outcome being drawn, in milliseconds: medians of ${ROUNDS} (goal: a ratio of at least 2)`);
  print("", "page", "native", "ratio");
  const ratios = [];
  for (const title of await playground.examples()) {
    await playground.open(title);
    if ((await playground.find(".language").textContent()) !== "MLIR") continue;
    // A picture is not a listing, and that of a loop nest takes two runs in the interpreter.
    if (await playground.picture.count()) await playground.press("Diff");
    const source = (await playground.text("Source")) + ADDITION;
    await playground.write(source);
    for (let left = TAIL.length; left > 0; left--) await keyboard.press("ArrowLeft");
    const isAccepted = timeNative(source) !== undefined;
    const [page, native] = [/** @type {number[]} */ ([]), /** @type {number[]} */ ([])];
    for (let round = 0; round < ROUNDS; round++) {
      await playground.settled();
      const timing = await playground.page.evaluateHandle(timeNextEdit);
      await keyboard.insertText("1");
      page.push(await timing.evaluate(({ milliseconds }) => milliseconds));
      native.push(timeNative(isAccepted ? source : ADDITION) ?? NaN);
    }
    ratios.push(median(native) / median(page));
    print(title + (isAccepted ? "" : " *"), median(page), median(native), median(native) / median(page));
  }
  print("Median", "", "", median(ratios));
  print("Least", "", "", Math.min(...ratios));
  console.log("* The native tools were timed on the added function alone. NaN means that they are not installed.");
}

/** Runs in the page. Times the next edit, up to the end of the frame that shows all of its answers. */
function timeNextEdit() {
  const main = /** @type {HTMLElement} */ (document.querySelector("main"));
  let start = 0;
  addEventListener("beforeinput", () => (start = performance.now()), { capture: true, once: true });
  /** @type {Promise<number>} */
  const milliseconds = new Promise((resolve) => {
    const watcher = new MutationObserver(() => {
      // The page takes this as the end of the typing pause.
      if (main.ariaBusy === "true") return void dispatchEvent(new Event("visibilitychange"));
      watcher.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    });
    watcher.observe(main, { attributeFilter: ["aria-busy"] });
  });
  return { milliseconds };
}

/**
 * How many milliseconds the native tools take, if they succeed.
 * @param {string} input
 */
function timeNative(input) {
  const start = performance.now();
  const { status } = spawnSync(input.includes("vector.print") ? `${NATIVE} ${UTILITIES}` : NATIVE, { input, shell: true });
  return status === 0 ? performance.now() - start : undefined;
}

/** @param {number[]} numbers */
function median(numbers) {
  return numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
}

/**
 * @param {string} title
 * @param {(string | number)[]} columns
 */
function print(title, ...columns) {
  console.log(title.padEnd(34) + columns.map((column) => (typeof column === "number" ? column.toFixed(1) : column).padStart(8)).join(""));
}
