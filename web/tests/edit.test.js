// Editing the source and the pipeline, and the files that go in and out.

import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { start } from "./support/harness.js";
import { eventually, shows } from "./support/playground.js";
import { ADD, ANSWER, JAXPR } from "./support/samples.js";

const site = await start();

/**
 * @param {import("./support/playground.js").Playground} playground
 * @param {string} text
 */
const hasPipeline = (playground, text) => eventually(async () => assert.equal(await playground.pipeline.inputValue(), text));

test("the source is coloured, and an error is marked as it is typed and goes when it is mended", async (t) => {
  const playground = await site.visit(t, { source: ANSWER });
  const { keyboard } = playground.page;
  await shows(playground.line("muli").locator(".tok-operation, .tok-value, .tok-type"), ["%c", "arith.muli", "%a", "%b", "i32"]);

  await playground.write(`// 🦀 é\n${ANSWER.replace("%a, %b", "%a, %missing")}`);
  await shows(playground.problems, /^5:23.*missing/);
  await shows(playground.marks, ["%missing"]);
  await shows(playground.values, []);

  await playground.problems.click();
  for (let left = "%missing".length; left > 0; left--) await keyboard.press("Delete");
  await keyboard.type("%a");
  await shows(playground.values, ["36"]);
  await shows(playground.problems.or(playground.marks), []);
});

test("operations and values are completed", async (t) => {
  const playground = await site.visit(t, { source: ANSWER.replace("return %c : i32", "%product = ") });
  const [{ keyboard }, labels] = [playground.page, playground.find(".cm-completionLabel")];
  await playground.line("%product").click();
  await keyboard.press("End");
  await keyboard.type("arith.sub");
  await labels.getByText("arith.subi", { exact: true }).click();
  await keyboard.type(" %c, %a : i32\nreturn %pro");
  await shows(playground.find(".cm-tooltip-autocomplete li"), ["%product : i32"]);
  await labels.click();
  await keyboard.type(" : i32");
  await shows(playground.values, ["36"]);
});

test("a dialect that the first compiler lacks is completed too", async (t) => {
  const playground = await site.visit(t, { source: ANSWER.replace("return %c : i32", "%product = ") });
  const [{ keyboard }, labels] = [playground.page, playground.find(".cm-completionLabel")];
  await playground.line("%product").click();
  await keyboard.press("End");
  await keyboard.type("compl");
  await labels.getByText("complex.", { exact: true }).click();
  await labels.getByText("complex.abs", { exact: true }).click();
  await shows(playground.line("%product"), /= complex\.abs$/);
});

test("hovering gives an operation's summary and a value's type", async (t) => {
  const playground = await site.visit(t, { source: ANSWER });
  await playground.source.getByText("arith.muli").hover();
  await shows(playground.find(".cm-explanation"), /^arith\.muli.*(multipl|product)/i);
  await playground.line("return").getByText("%c").hover();
  await shows(playground.find(".cm-explanation code"), /%c.*i32/);
});

test("a value leads to its definition and its uses", async (t) => {
  const playground = await site.visit(t, { source: ADD });
  const [{ keyboard }, cursorLine] = [playground.page, playground.find(".cm-activeLineGutter")];
  await playground.line("affine.store").getByText("%i").click();
  await shows(playground.find(".source .cm-use"), ["%i", "%i", "%i"]);
  await shows(playground.line("affine.for").locator(".cm-definition"), ["%i"]);
  await keyboard.press("F12");
  await shows(cursorLine, ["3"]);
  await keyboard.press("Shift+F12");
  await shows(cursorLine, ["4"]);
  await playground.line("affine.store").getByText("%sum").click({ modifiers: ["ControlOrMeta"] });
  await shows(cursorLine, ["6"]);
});

test("a pasted jaxpr is detected, coloured and run, and an equation shows its rule", async (t) => {
  const playground = await site.visit(t, { source: ANSWER });
  await shows(playground.find(".language"), /mlir/i);
  await playground.page.evaluate((text) => navigator.clipboard.writeText(text), JAXPR);
  await playground.source.press("ControlOrMeta+a");
  await playground.source.press("ControlOrMeta+v");
  await shows(playground.find(".language"), /jaxpr/i);
  await shows(playground.source.locator(".tok-operation"), ["sin", "mul", "add"]);
  await playground.find(".argument > input").first().fill("0");
  await playground.find(".argument > input").last().fill("3");
  await shows(playground.values, /^9(\.0)?$/);

  await playground.select("source");
  await playground.line("mul").click();
  await shows(playground.find(".facts"), /rule.*mul/is);
  await shows(playground.find(".stage .lit"), /^[^\n]*stablehlo\.multiply[^\n]*$/);
  assert.equal((await playground.exported("Source")).name, "source.jaxpr");
});

test("files are opened and dropped, whatever their encoding and line breaks", async (t) => {
  const playground = await site.visit(t);
  const windows = `\ufeff// pipeline: cse\n// é\n${ANSWER}`.replaceAll("\n", "\r\n");
  await playground.openFile("wide.mlir", Buffer.from(windows, "utf16le"));
  await shows(playground.title, ["wide.mlir"]);
  await shows(playground.values, ["42"]);
  assert.equal(await playground.text("Source"), `// é\n${ANSWER}`);
  await hasPipeline(playground, "cse");

  await playground.drop({ "broken.mlir": windows.replace("%a, %b", "%a, %missing") });
  await shows(playground.title, ["broken.mlir"]);
  await shows(playground.marks, ["%missing"]);

  await playground.openFile("huge.mlir", Buffer.alloc((16 << 20) + 1));
  await shows(playground.notice, /huge\.mlir is larger than the limit of 16 MiB/);
  await shows(playground.title, ["broken.mlir"]);
});

test("the source and any stage can be saved, and the saved kernel runs in Node", async (t) => {
  const playground = await site.visit(t, { source: ADD, pipeline: "lower-affine" });
  assert.equal(String((await playground.exported("Source")).bytes), ADD);
  const stage = await playground.exported("Selected stage");
  assert.equal(stage.name, "stage-1.mlir");
  assert.match(String(stage.bytes), /^module \{.*scf\.for/s);
  assert.match(String((await playground.exported("kernel.d.mts")).bytes), /add.*Int32Array/s);

  const folder = await mkdtemp(join(tmpdir(), "terrace-"));
  t.after(() => rm(folder, { recursive: true }));
  for (const item of ["kernel.wasm", "kernel.mjs"]) {
    const { name, bytes } = await playground.exported(item);
    await writeFile(join(folder, name), bytes);
  }
  const kernel = await (await import(pathToFileURL(join(folder, "kernel.mjs")).href)).load();
  const [x, y] = [Int32Array.of(1, 2, 3, 4), Int32Array.of(10, 20, 30, 40)];
  await kernel.add({ shape: [4], data: x }, { shape: [4], data: y });
  assert.deepEqual([...y], [11, 22, 33, 44]);
});

test("an unknown pass is reported at the pipeline", async (t) => {
  const playground = await site.visit(t, { source: ANSWER });
  await playground.set("Pipeline", "cse, no-such-pass");
  await shows(playground.problems, /^pipeline.*no-such-pass/);
  assert.equal(await playground.pipeline.getAttribute("aria-invalid"), "true");
  await shows(playground.marks, []);
});

test("the list of passes reorders them, switches them and gives them options", async (t) => {
  const playground = await site.visit(t, { source: ADD, pipeline: "cse, affine-loop-unroll, canonicalize" });
  const names = playground.find(".passes summary");
  await playground.press("Passes", "Move cse down");
  await hasPipeline(playground, "affine-loop-unroll, cse, canonicalize");
  await names.last().dragTo(names.nth(1));
  await hasPipeline(playground, "affine-loop-unroll, canonicalize, cse");
  await playground.field("Run canonicalize").uncheck();
  await hasPipeline(playground, "affine-loop-unroll, !canonicalize, cse");
  await shows(playground.stages, /^source\naffine-loop-unroll\ncse\n/);

  await names.first().click();
  await playground.field("unroll-factor").fill("2");
  await playground.page.keyboard.press("Enter");
  await shows(playground.added, /0 to 4 step 2/);
  await playground.press("Remove cse");
  await hasPipeline(playground, "affine-loop-unroll{unroll-factor=2}, !canonicalize");
  await playground.set("Pipeline", "sccp");
  await shows(names, ["sccp"]);
});

test("the passes that would change the IR are offered, and Finish lowering adds the rest", async (t) => {
  const playground = await site.visit(t, { source: ADD, arguments: ["[1, 2, 3, 4]", "[1, 1, 1, 1]"] });
  const offers = playground.find(".chips button");
  await playground.press("Run", "Passes");
  await shows(offers, /^lower-affine/m);
  assert.doesNotMatch((await offers.allTextContents()).join("\n"), /^convert-scf-to-cf/m);
  await offers.filter({ hasText: /^lower-affine/ }).click();
  await shows(playground.selected, ["lower-affine"]);
  await playground.press("Run");
  await shows(offers, /^convert-scf-to-cf/m);

  await playground.press("Finish lowering");
  assert.match(await playground.pipeline.inputValue(), /^lower-affine, .*export-entries/);
  assert.ok(await playground.button("Finish lowering").isDisabled());
  await shows(playground.cells, ["2", "3", "4", "5"]);
});
