// Arguments, results, and the other ways to run a program.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { start } from "./support/harness.js";
import { shows } from "./support/playground.js";
import { ADD, ANSWER, DIVIDE, npy } from "./support/samples.js";

const site = await start();

test("the form follows the signature, and a trap marks its operation", async (t) => {
  const playground = await site.visit(t, { source: DIVIDE });
  await shows(playground.find(".argument"), ["ai32", "bi32"]);
  const [a, b] = await Promise.all(["a", "b"].map(async (name) => Number(await playground.field(name).getAttribute("placeholder"))));
  await shows(playground.values, [String(Math.trunc(a / b))]);
  await playground.set("a", "84");
  await playground.set("b", "2");
  await shows(playground.values, ["42"]);
  await playground.set("b", "two");
  await shows(playground.failure, /two/);
  await playground.set("b", "0");
  await shows(playground.failure, /^Line 2.*zero/);
  await shows(playground.line("arith.divsi").locator(".cm-lintRange-error"), /./);
  await playground.press("Line 2");
  await shows(playground.find(".cm-activeLineGutter"), ["2"]);

  await playground.set("Function to run", { label: "@first" });
  await playground.set("a", "5");
  await shows(playground.values, ["5"]);
  await shows(playground.marks, []);
});

test("arrays are generated, typed in, or read from NumPy's files", async (t) => {
  const playground = await site.visit(t, { source: ADD });
  await shows(playground.cells, /^(-?\d+\n?){4}$/);
  await playground.set("y", "[10, 20, 30, 40]");
  await playground.openFile("ones.npy", npy(1, 1, 1, 1), "Read x from a NumPy file");
  await shows(playground.cells, ["11", "21", "31", "41"]);

  await playground.drop({ "y.npy": npy(5, 6, 7, 8), "x.npy": npy(2, 2, 2, 2) });
  await shows(playground.find(".attachment"), ["x.npy", "y.npy"]);
  await shows(playground.cells, ["7", "8", "9", "10"]);
  await playground.press("Remove y.npy from y");
  await shows(playground.cells, ["12", "22", "32", "42"]);

  // It holds x = [1, 2, 3, 4] and y = [100, 200, 300, 400].
  await playground.drop({ "both.npz": readFileSync(join(import.meta.dirname, "support/arguments.npz")) });
  await shows(playground.cells, ["101", "202", "303", "404"]);
  await playground.drop({ "short.npy": npy(1, 2) });
  await shows(playground.notice, /^short\.npy: .*takes/);
  await playground.drop({ "noise.npy": "noise" });
  await shows(playground.notice, /^noise\.npy: /);
  await shows(playground.cells, ["101", "202", "303", "404"]);
});

test("an array is shown as a table, a heat map or text", async (t) => {
  const playground = await site.visit(t, { source: ADD, arguments: ["[0, 0, 0, 0]", "[1, 9, 1, 5]"] });
  await shows(playground.cells, ["1", "9", "1", "5"]);
  await playground.press("Text");
  await shows(playground.values, ["[1, 9, 1, 5]"]);
  await playground.press("Heat map");
  const colours = await playground.find("canvas").evaluate((/** @type {HTMLCanvasElement} */ canvas) => {
    return [0, 1, 2, 3].map((x) => String(canvas.getContext("2d")?.getImageData(x, 0, 1, 1).data));
  });
  assert.deepEqual(colours.map((colour) => colours.indexOf(colour)), [0, 1, 0, 3]);
});

test("a program prints, and reads the clock, on both engines", async (t) => {
  const source = `func.func private @rtclock() -> f64
func.func @main() -> i1 {
  %start = call @rtclock() : () -> f64
  vector.print str "tick"
  %end = call @rtclock() : () -> f64
  %zero = arith.constant 0.0 : f64
  %is_set = arith.cmpf ogt, %start, %zero : f64
  %goes_on = arith.cmpf oge, %end, %start : f64
  %both = arith.andi %is_set, %goes_on : i1
  return %both : i1
}`;
  const playground = await site.visit(t, { source, stage: 0 });
  for (const label of ["Whole pipeline", "Stage, interpreted"]) {
    await playground.set("What to run", { label });
    await shows(playground.printed, /^tick\n?$/);
    await shows(playground.values, /^(true|1)$/);
  }
});

test("any stage can be run, compiled or interpreted", async (t) => {
  // The second pass fails, so only a stage before it has a result.
  const playground = await site.visit(t, { source: ANSWER, pipeline: "canonicalize, transform-interpreter", stage: 1 });
  await shows(playground.problems, /transform/);
  await shows(playground.values, []);
  for (const label of ["Selected stage", "Stage, interpreted"]) {
    await playground.set("What to run", { label });
    await shows(playground.values, ["42"]);
  }
});

test("every pass is checked", async (t) => {
  const playground = await site.visit(t, { source: ADD, pipeline: "affine-loop-unroll, lower-affine" });
  await playground.press("Run", "Check passes");
  await shows(playground.find(".checked strong"), /^No pass changes the answer/);
  await shows(playground.find(".checked .met"), /affine-loop-unroll.*\n.*lower-affine/);
});

test("two pipelines race in a chart", async (t) => {
  const playground = await site.visit(t, { source: ADD, pipeline: "affine-loop-unroll", view: { rival: "lower-affine" } });
  await playground.press("Run", "Race");
  await shows(playground.find(".lane"), /^Yours[\d.]+ [µm]s\nRival[\d.]+ [µm]s$/);
  await shows(playground.find(".race"), /Their results are the same/);
  assert.ok((await playground.find(".track i").count()) >= 2);
  await playground.set("Rival pipeline", "no-such-pass");
  await shows(playground.failure, /no-such-pass/);
});

test("the interpreter is stepped, with its live values", async (t) => {
  const playground = await site.visit(t, { source: ANSWER, stage: 0 });
  const [current, live] = [playground.find(".stage .current"), playground.find(".live td:last-child")];
  await playground.press("Step");
  await shows(current, /constant 6/);
  await playground.press("Step on", "Step on");
  await shows(current, /arith\.muli/);
  await shows(live, ["7", "6"]);
  await playground.press("Last step");
  await shows(current, /return/);
  await shows(live, /42/);
  await playground.press("Step back");
  await shows(current, /arith\.muli/);

  await playground.open("Recursion, step by step");
  await playground.set("n", "3");
  await playground.press("Step on", "Step on", "Step on", "Step on");
  await shows(current, /call @factorial/);
  await playground.press("Step over");
  await shows(current, /arith\.muli/);
  await playground.press("Step back");
  await shows(playground.find(".controls [role=status]"), /@factorial ‹ @factorial$/);
});
