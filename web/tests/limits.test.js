// Text stays text, and no kernel takes the page with it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { start } from "./support/harness.js";
import { shows } from "./support/playground.js";
import { ADD, ANSWER, npy } from "./support/samples.js";

const site = await start();

const MARKUP = "<b id=bold>bold</b>";

/**
 * A program that prints 7, and then does `body` for ever.
 * @param {string} body
 */
const endless = (body) => `func.func @main() {
  %seven = arith.constant 7 : i32
  vector.print %seven : i32
  cf.br ^again
^again:
  ${body}
  cf.br ^again
}`;

test("an endless loop leaves the page alive, and is ended by Stop", async (t) => {
  const playground = await site.visit(t, { source: ANSWER });
  await playground.type(endless(""));
  // A run that the user asks for has no time limit.
  await playground.page.keyboard.press("Control+Enter");
  await shows(playground.printed, ["7\n"]);
  await playground.stages.first().click();
  await shows(playground.find(".stage h2"), ["As it was read"]);
  await shows(playground.status, ["Running…"]);

  await playground.press("Stop");
  await shows(playground.failure, ["Stopped."]);
  await shows(playground.printed, ["7\n"]);
  await playground.write(ANSWER);
  await shows(playground.values, ["42"]);
});

test("endless printing is cut off, and then stopped without being asked", async (t) => {
  const playground = await site.visit(t, { source: endless("vector.print %seven : i32") });
  await shows(playground.printed, /^(7\n){1000}… the rest is not shown$/);
  await shows(playground.failure, /^Stopped after 5 seconds/);
});

test("an edit replaces an endless run", async (t) => {
  const playground = await site.visit(t, { source: ANSWER });
  await playground.type(endless(""));
  await playground.page.keyboard.press("Control+Enter");
  await shows(playground.printed, ["7\n"]);
  await playground.write(ANSWER);
  await shows(playground.values, ["42"]);
  await shows(playground.printed, []);
});

test("greedy kernels and arguments are refused", async (t) => {
  const playground = await site.visit(t, { source: "func.func @main(%a: memref<250000000xf64>) { return }" });
  await shows(playground.failure, /limit of 256 MiB/);
  await playground.write(`func.func @main() -> memref<?xi8> {
  %size = arith.constant 1500000000 : index
  %all = memref.alloc(%size) : memref<?xi8>
  return %all : memref<?xi8>
}`);
  await shows(playground.failure, /^Line 3.*(memory|cannot be allocated)/);
  await playground.write(endless("%more = memref.alloc() : memref<100000000xi8>\n  %at = memref.extract_aligned_pointer_as_index %more : memref<100000000xi8> -> index\n  vector.print %at : index"));
  await shows(playground.failure, /^Line 6.*(memory|cannot be allocated)/);
  await playground.write("func.func @main(%n: i32) -> i32 {\n  %m = call @main(%n) : (i32) -> i32\n  %k = arith.xori %m, %n : i32\n  return %k : i32\n}");
  await shows(playground.failure, /stack|deep/);
  await playground.write(ANSWER);
  await shows(playground.values, ["42"]);
});

test("markup in a program, its names and what it prints stays text", async (t) => {
  const source = `// ${MARKUP}
func.func @"${MARKUP}"() {
  %no = arith.constant false
  vector.print str "${MARKUP}"
  cf.assert %no, "${MARKUP}"
  return
}`;
  const playground = await site.visit(t, { source, stage: 0 });
  /** @param {import("playwright-core").Locator} place */
  async function hasItAsText(place) {
    await shows(place, new RegExp(MARKUP));
    assert.equal(await playground.find("#bold").count(), 0);
  }
  for (const place of [playground.source, playground.listing, playground.printed, playground.failure]) await hasItAsText(place);
  await playground.marks.first().hover();
  await hasItAsText(playground.find(".cm-diagnostic"));
  await playground.press("Control flow");
  await hasItAsText(playground.picture);
  assert.doesNotMatch(String((await playground.saved(playground.button("Save SVG"))).bytes), /<b /);
  await playground.press("Step", "Last step");
  await hasItAsText(playground.find(".live"));
  await playground.write(`func.func @main() { call @"${MARKUP}"() : () -> () return }`);
  await hasItAsText(playground.problems);
});

test("markup in the names of files and in lessons stays text", async (t) => {
  const playground = await site.visit(t);
  await playground.drop({ [`${MARKUP}.mlir`]: ADD });
  await shows(playground.title, [`${MARKUP}.mlir`]);
  await playground.settled();
  await playground.drop({ [`${MARKUP}.npy`]: npy(1, 2, 3, 4) });
  await shows(playground.find(".attachment"), [`${MARKUP}.npy`]);
  await playground.drop({ [`${MARKUP}.npz`]: "noise" });
  await shows(playground.notice, new RegExp(MARKUP));

  const lesson = `# ${MARKUP}\n\n${MARKUP}\n\n<script>document.title = 1</script>\n\n[a link](javascript:void(0)) ![a picture](icon.svg)`;
  await playground.drop({ "lesson.md": lesson });
  await shows(playground.find(".lesson article"), /<b id=bold>.*<script>.*a link/s);
  assert.equal(await playground.find("#bold, .lesson :is(script, a, img)").count(), 0);
});
