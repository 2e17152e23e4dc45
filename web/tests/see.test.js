// The timeline, and the ways to look at a stage.

import assert from "node:assert/strict";
import { test } from "node:test";
import { start } from "./support/harness.js";
import { eventually, shows } from "./support/playground.js";
import { ADD, ANSWER } from "./support/samples.js";

const site = await start();

test("a first visit shows a program, its stages and its result", async (t) => {
  const playground = await site.visit(t);
  await shows(playground.source, /func\.func @saxpy/);
  await shows(playground.stages, /^source\nloop-invariant-code-motion\n.*\nWebAssembly\nNative code$/s);
  await shows(playground.added, /arith\.mulf/);
  await shows(playground.status, /^Ran in .* ms$/);
  assert.equal(await playground.cells.count(), 10);
});

test("the timeline counts and times each stage, folds the idle ones, and follows the keyboard", async (t) => {
  const playground = await site.visit(t, { source: ANSWER, pipeline: "cse, canonicalize" });
  const { keyboard } = playground.page;
  await shows(playground.find(".row .count"), /^5\n=\n3\n/);
  await shows(playground.find(".row .time").first(), /\d ms$/);
  await shows(playground.find(".stage footer"), /^arith 1-2func 2/);

  const [fold, shown] = [playground.find(".rows > .toggle"), await playground.stages.count()];
  const folded = parseInt(await fold.innerText());
  await fold.click();
  await shows(playground.find(".row.unchanged .count"), Array(folded + 1).fill("="));
  assert.equal(await playground.stages.count(), shown + folded);

  await playground.select("source");
  for (const [key, name] of [["ArrowDown", "cse"], ["End", "Native code"], ["ArrowUp", "WebAssembly"], ["Home", "source"]]) {
    await keyboard.press(key);
    await shows(playground.find(".row:focus .name").and(playground.selected), [name]);
  }
  await playground.source.press("Control+.");
  await shows(playground.selected, ["cse"]);
});

test("any two stages are compared, and renumbered values are no change", async (t) => {
  const source = `func.func @main(%x: i32) -> i32 {
  %dead = arith.subi %x, %x : i32
  %a = arith.muli %x, %x : i32
  %b = arith.xori %a, %x : i32
  return %b : i32
}`;
  const playground = await site.visit(t, { source, pipeline: "cse, canonicalize" });
  await shows(playground.removed, /^.*arith\.subi.*$/);
  await shows(playground.added, []);

  await playground.select("canonicalize");
  await shows(playground.find(".stage .controls"), /no change/);
  await playground.select("source", "Shift");
  await shows(playground.removed, /^.*arith\.subi.*$/);
  await playground.select("source");
  await playground.set("Stage to compare with", { label: "1: cse" });
  await shows(playground.added, /^.*arith\.subi.*$/);
  await playground.press("IR");
  await shows(playground.added.or(playground.removed), []);
});

test("an operation's relatives light up from the source to the WebAssembly, and back", async (t) => {
  const playground = await site.visit(t, { source: ADD, pipeline: "lower-affine", view: { tab: "ir" } });
  const [inSource, inListing] = [playground.find(".source .lit"), playground.find(".stage .lit")];
  await playground.line("affine.store").click();
  await shows(inListing, /^.*memref\.store.*$/);
  await shows(playground.find(".row mark"), /^1\n1\n/);
  await playground.listing.filter({ hasText: "arith.addi" }).click();
  await shows(inSource, /^.*arith\.addi.*$/);

  await playground.select("WebAssembly");
  await shows(inListing, /i32(x4)?\.add/);
  await playground.listing.filter({ hasText: /\.store/ }).last().click();
  await shows(inSource, /affine\.store/);
  await playground.page.keyboard.press("Escape");
  await shows(inSource.or(inListing), []);
});

test("a pass is stepped through one named rewrite at a time", async (t) => {
  const playground = await site.visit(t, { source: ANSWER.replace("return %c", "%d = arith.addi %c, %a : i32\nreturn %d"), pipeline: "canonicalize" });
  const name = playground.field("Rewrite").locator("option:checked");
  await playground.press("Rewrites");
  await shows(playground.find(".controls [role=status]"), /^1 of \d+$/);
  await shows(name, /^fold.* on arith\.muli$/);
  await shows(playground.removed, /arith\.muli/);
  await shows(playground.added, /constant 42/);
  await playground.press("Next rewrite");
  await shows(playground.find(".controls [role=status]"), /^2 of/);
  await playground.field("Rewrite").selectOption(await playground.field("Rewrite").getByText("on arith.addi").getAttribute("value"));
  await shows(playground.added, /constant 48/);
});

test("a remark stands under its line, which can still be typed in", async (t) => {
  const playground = await site.visit(t);
  await playground.open("Loop-carried dependences");
  const [line, source] = [playground.find("[data-remark*='not vectorised']"), await playground.text("Source")];
  await shows(line, ["  affine.for %i = 1 to 9 {"]);
  assert.match(await line.evaluate((own) => getComputedStyle(own, "::after").content), /carries a value/);

  await line.getByText("9").click();
  for (const key of ["End", "ArrowLeft", "ArrowLeft"]) await playground.page.keyboard.press(key);
  await playground.page.keyboard.type(" step 1");
  assert.equal(await playground.text("Source"), source.replace("1 to 9", "1 to 9 step 1"));
});

test("control flow and dataflow are drawn, can be picked from, and are saved as SVG", async (t) => {
  const playground = await site.visit(t, { source: ADD, pipeline: "lower-affine, convert-scf-to-cf", stage: 2 });
  await playground.press("Control flow");
  await shows(playground.picture.locator("text"), /\^bb1.*cf\.cond_br.*\^bb2.*\^bb3/s);
  assert.equal(await playground.picture.locator("path[marker-end^=url]").count(), 4);

  await playground.select("source");
  await playground.press("Dataflow");
  await playground.picture.locator("text", { hasText: "arith.addi" }).click();
  await shows(playground.find(".source .lit"), /arith\.addi/);

  const { name, bytes } = await playground.saved(playground.button("Save SVG"));
  assert.equal(name, "picture.svg");
  site.host.extras.set(name, String(bytes));
  await playground.page.goto(site.host.address + name);
  await shows(playground.find("svg:root text"), /arith\.addi/);
  await shows(playground.find("parsererror"), []);
});

test("an iteration space shows its dependences, and the order that tiling gives", async (t) => {
  const playground = await site.visit(t);
  const drawn = () => playground.picture.locator("path").evaluateAll((paths) => paths.map((path) => path.getAttribute("d")));
  await playground.open("Tiling a transpose");
  await shows(playground.picture.locator("text", { hasText: /^6[3-9]$/ }), ["63", "64"]);
  const tiled = await drawn();
  await playground.select("source");
  await shows(playground.picture.locator("text", { hasText: /^6[3-9]$/ }), ["63", "64"]);
  assert.notDeepEqual(await drawn(), tiled);

  await playground.open("Loop-carried dependences");
  // Each loop has seven arrows, and the key has one of each kind.
  const arrows = () => Promise.all([".pic-anti", ".pic-flow"].map((kind) => playground.picture.locator(kind).count()));
  assert.deepEqual(await arrows(), [8, 8]);
  await playground.field("What to draw").selectOption({ index: 1 });
  await eventually(async () => assert.deepEqual(await arrows(), [8, 0]));
});

test("Cranelift is loaded on first use, and lists its IR and three processors' code", async (t) => {
  const playground = await site.visit(t, { source: "func.func @f(%a: f64, %b: f64) -> f64 {\n  %c = arith.divf %a, %b : f64\n  return %c : f64\n}" });
  const isLoaded = () => playground.page.workers().some((worker) => worker.url().includes("native"));
  await playground.line("arith.divf").click();
  assert.ok(!isLoaded());
  await playground.select("Native code");
  assert.ok(isLoaded());
  await shows(playground.find(".stage .lit"), /= fdiv v/);
  for (const [tab, division] of Object.entries({ "x86-64": /divsd/, AArch64: /fdiv d/, "RISC-V": /fdiv\.d/ })) {
    await playground.press(tab);
    await shows(playground.listing, division);
  }
});
