// Python scripts: their stages, the tools for a TIRx tree, and the views of a Loopy kernel.

import assert from "node:assert/strict";
import { test } from "node:test";
import { start } from "./support/harness.js";
import { eventually, shows } from "./support/playground.js";

const site = await start();

const SCRIPT = `@T.function
def fill(A: T.Tensor((2, 3), "int32")):
    for i in range(2):
        for j in T.unroll(3):
            A[i, j] = i * 7 + j
`;
const FILLED = ["0", "1", "2", "7", "8", "9"];

test("a pasted script fetches the Python compiler alone, and runs at every stage", async (t) => {
  const playground = await site.visit(t);
  site.host.requests = [];
  await playground.write(SCRIPT);
  await shows(playground.find(".language"), ["TIRx"]);
  await shows(playground.find(".source .tok-symbol"), /^@T.function\ndef\nfor\nin/);
  await shows(playground.stages, /^tree\nunroll-loops\ntranslation\n/);
  await shows(playground.selected, ["tree"]);
  await shows(playground.cells, FILLED);
  await playground.select("unroll-loops");
  await shows(playground.removed, /T.unroll/);
  assert.equal(await playground.added.count(), 3);
  await playground.press("Step", "Step on");
  await shows(playground.listing, /memref.store/);
  await playground.press("Iterations");
  await playground.picture.waitFor();
  assert.match(site.host.requests.join(), /python_compiler_bg\.wasm/);
  assert.doesNotMatch(site.host.requests.join(), /full_compiler/);
});

test("a line lights each of its copies, and each leads back to it", async (t) => {
  const playground = await site.visit(t, { source: SCRIPT, stage: 1, view: { tab: "ir" } });
  const lit = playground.find(".stage .cm-line.lit");
  await playground.line("* 7").click();
  await shows(lit, /^(?:.*A\[i, \d\].*\n?){3}$/);
  await playground.select("translation");
  await eventually(async () => assert.equal(await lit.filter({ hasText: "memref.store" }).count(), 3));
  await playground.listing.filter({ hasText: "scf.for" }).click();
  await shows(playground.find(".source .cm-line.lit"), /for i in range/);
  await playground.select("tree");
  await playground.press("Dataflow");
  await playground.picture.locator("text", { hasText: "memref.store" }).first().click();
  await shows(playground.find(".source .cm-line.lit"), /\* 7/);
});

test("a tree folds by click, by key and by selector, and a link keeps the selectors", async (t) => {
  const playground = await site.visit(t, { source: SCRIPT });
  const stores = playground.listing.filter({ hasText: "TensorStore" });
  await playground.find(".cm-foldGutter span:visible").first().click();
  await shows(playground.listing, /^Function.*…\n?$/);
  await playground.find(".cm-foldPlaceholder").click();
  await playground.listing.filter({ hasText: "For(" }).first().click();
  await playground.page.keyboard.press("Enter");
  await shows(stores, []);
  await playground.page.keyboard.press("Enter");
  await shows(stores, /TensorStore/);

  await playground.set("Fold", "TensorStore.value");
  await shows(stores, /value=Add/);
  await playground.set("Hide", "params, dest");
  await playground.load(await playground.share());
  await shows(stores, /TensorStore\(indices.*value=Add/);
});

test("a tree is saved as a script and as JSON, and both are programs", async (t) => {
  const playground = await site.visit(t, { source: SCRIPT });
  await playground.press("Script");
  const script = await playground.saved(playground.button("Save"));
  assert.equal(script.name, "stage-0.tir.py");
  await playground.press("JSON", "Copy");
  await playground.button("Copied").waitFor();
  for (const text of [await playground.clipboard(), script.bytes.toString()]) {
    await playground.write(text);
    await shows(playground.problems, []);
    await shows(playground.cells, FILLED);
  }
});

test("equality gives the path of the first difference, against a stage or a script", async (t) => {
  const playground = await site.visit(t, { source: SCRIPT, stage: 1, view: { tab: "equality" } });
  const [verdict, other] = [playground.find(".table figcaption"), playground.find("textarea")];
  await shows(verdict, /first differ at <root>.body/);
  await playground.select("tree");
  await other.fill(SCRIPT.replace("7", "8"));
  await shows(verdict, /\.value\.a\.b\.value\.$/);
  await shows(playground.find(".table td:last-child"), ["7", "8"]);
  await other.fill("def (");
  await shows(playground.find(".stage .remark"), /other:1:.*not Python/i);
  await other.fill(SCRIPT.replaceAll("j", "column"));
  await shows(verdict, /structurally equal/);
});

test("a script that fails part of the way keeps its earlier stages", async (t) => {
  const playground = await site.visit(t, { source: SCRIPT.replace("unroll(3)", "unroll(10000000)") });
  await shows(playground.problems, /^4:.*limit/);
  await shows(playground.stages, ["tree"]);
  await shows(playground.listing, /TensorStore/);
});

test("a chain of any length is refused in words, and does not overflow the stack", async (t) => {
  const playground = await site.visit(t, { source: SCRIPT });
  for (const links of [4990, 9900]) {
    await playground.write(SCRIPT.replace("i * 7", "1+".repeat(links) + "1").replace("A[i, j]", "x"));
    await shows(playground.problems, /^5:.*limit of/);
  }
});
