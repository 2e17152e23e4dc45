// Uses the built playground in Chromium, as a user would.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { ROOT, start, terrace } from "./harness.js";

const site = await start();
after(site.stop);

const ANSWER = `func.func @main() -> i32 {
  %a = arith.constant 6 : i32
  %b = arith.constant 7 : i32
  %c = arith.muli %a, %b : i32
  return %c : i32
}`;

const DIVIDE = `func.func @divide(%a: i32, %b: i32) -> i32 {
  %c = arith.divsi %a, %b : i32
  return %c : i32
}
func.func @first(%a: i32, %b: i32) -> i32 {
  return %a : i32
}`;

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

test("a first visit shows a program, its stages and its result", async (t) => {
  const playground = await site.visit(t);
  assert.match(await playground.text("Source"), /func\.func @saxpy/);
  assert.ok((await playground.stages.count()) > 5);
  assert.match(await playground.text("Listing"), /affine\.for/);
  assert.match(await playground.status.innerText(), /^Ran in .* ms$/);
  assert.ok((await playground.values.count()) > 0);
});

test("the full compiler is fetched only when a pipeline needs it", async (t) => {
  const playground = await site.visit(t);
  const editions = () => playground.page.workers().filter((worker) => worker.url().includes("full_compiler")).length;
  assert.equal(editions(), 0);
  await playground.pipeline.fill("sccp");
  await playground.write(ANSWER);
  assert.equal(editions(), 1);
  assert.deepEqual((await playground.stages.allInnerTexts()).slice(0, 2), ["source", "sccp"]);
  assert.deepEqual(await playground.values.allInnerTexts(), ["42"]);
});

test("a program and a pipeline give stages, diffs, WebAssembly and a result", async (t) => {
  const playground = await site.visit(t);
  const { page } = playground;
  await playground.pipeline.fill("cse, canonicalize");
  await playground.write(ANSWER);
  assert.deepEqual(await playground.values.allInnerTexts(), ["42"]);
  assert.deepEqual((await playground.stages.allInnerTexts()).slice(0, 3), ["source", "cse", "canonicalize"]);
  assert.equal(await playground.stages.nth(1).getAttribute("class"), "unchanged");
  assert.equal(await playground.stages.nth(2).getAttribute("class"), null);

  await playground.press("canonicalize");
  assert.match(await page.locator(".listing .added").first().innerText(), /arith\.constant 42/);
  assert.match((await page.locator(".listing .removed").allInnerTexts()).join(), /arith\.muli/);
  await playground.press("IR");
  assert.doesNotMatch(await playground.text("Listing"), /arith\.muli/);
  await playground.press("WebAssembly");
  assert.match(await playground.text("Listing"), /i32\.const 42/);
});

test("an error is marked as it is typed, and goes when it is mended", async (t) => {
  const playground = await site.visit(t);
  await playground.write(`// 🦀 é\n${ANSWER.replace("%a, %b", "%a, %missing")}`);
  assert.match(await playground.problems.innerText(), /^5:23\s.*missing/);
  assert.equal(await playground.marks.innerText(), "%missing");
  assert.equal(await playground.values.count(), 0);

  await playground.problems.click();
  for (let left = "%missing".length; left > 0; left--) await playground.page.keyboard.press("Delete");
  await playground.page.keyboard.type("%a");
  await playground.values.getByText("36").waitFor();
  assert.equal(await playground.problems.count(), 0);
  assert.equal(await playground.marks.count(), 0);
});

test("a remark says why a loop stayed scalar", async (t) => {
  const playground = await site.visit(t);
  await playground.menu.selectOption({ label: "Loop-carried dependences" });
  await playground.settled();
  assert.match(await playground.page.locator(".problems .info").innerText(), /^18:3\s.*not vectorised/);
});

test("an unknown pass is reported at the pipeline", async (t) => {
  const playground = await site.visit(t);
  await playground.pipeline.fill("cse, no-such-pass");
  await playground.settled();
  assert.match(await playground.problems.innerText(), /^pipeline\s.*no-such-pass/);
  assert.equal(await playground.pipeline.getAttribute("aria-invalid"), "true");
  assert.equal(await playground.marks.count(), 0);
});

test("arguments can be typed, and a trap marks its operation", async (t) => {
  const playground = await site.visit(t);
  await playground.write(DIVIDE);
  await playground.pass("84", "2");
  assert.deepEqual(await playground.values.allInnerTexts(), ["42"]);
  await playground.pass("84", "two");
  assert.match(await playground.failure.innerText(), /two/);
  await playground.pass("84", "0");
  assert.match(await playground.failure.innerText(), /^2:\d+.*zero/s);
  assert.equal(await playground.marks.count(), 1);
});

test("arguments too large for the page are refused", async (t) => {
  const playground = await site.visit(t);
  await playground.write("func.func @main(%a: memref<250000000xf64>) { return }");
  assert.match(await playground.failure.innerText(), /limit of 256 MiB/);
});

test("Stop ends an endless loop, and the next program runs", async (t) => {
  const playground = await site.visit(t);
  await playground.type(endless(""));
  await playground.printed.waitFor();
  assert.equal(await playground.status.innerText(), "Running…");
  await playground.stages.first().click();
  await playground.page.getByText("as the compiler read it").waitFor();

  await playground.press("Stop");
  assert.equal(await playground.status.innerText(), "Stopped");
  assert.equal(await playground.printed.textContent(), "7\n");
  await playground.write(ANSWER);
  assert.deepEqual(await playground.values.allInnerTexts(), ["42"]);
});

test("endless printing is cut off, and an edit replaces the run", async (t) => {
  const playground = await site.visit(t);
  await playground.type(endless("vector.print %seven : i32"));
  await playground.printed.getByText("the rest is not shown").waitFor();
  await playground.write(ANSWER);
  assert.deepEqual(await playground.values.allInnerTexts(), ["42"]);
  assert.equal(await playground.printed.count(), 0);
});

test("every example runs", async (t) => {
  const playground = await site.visit(t);
  const titles = await playground.menu.locator("option").allInnerTexts();
  assert.equal(titles.length, readdirSync(join(ROOT, "examples")).filter((name) => name.endsWith(".mlir")).length);
  for (const label of titles) {
    await playground.menu.selectOption({ label });
    await playground.settled();
    assert.deepEqual(await playground.problems.allInnerTexts(), [], label);
    assert.match(await playground.status.innerText(), /^Ran in/, label);
    assert.ok((await playground.values.count()) > 0, label);
  }
});

test("Share gives a link that restores the view and runs", async (t) => {
  const author = await site.visit(t);
  await author.pipeline.fill("cse");
  await author.write(DIVIDE);
  await author.page.getByRole("combobox", { name: "Function to run" }).selectOption("first");
  await author.pass("123", "4");
  await author.press("WebAssembly");
  await author.press("Share");
  await author.page.getByRole("button", { name: "Copied" }).waitFor();

  const reader = await site.visit(t, await author.clipboard());
  assert.equal(await reader.text("Source"), DIVIDE);
  assert.equal(await reader.pipeline.inputValue(), "cse");
  assert.match(await reader.text("Listing"), /i32\.div_s/);
  assert.deepEqual(await reader.values.allInnerTexts(), ["123"]);
});

test("a link from `terrace share` gives wasmtime's values for a vectorised kernel", async (t) => {
  const file = "examples/saxpy.mlir";
  const playground = await site.visit(t, terrace("share", file, "--base", site.address).trim());
  assert.equal(await playground.menu.inputValue(), "link");
  await playground.press("WebAssembly");
  assert.match(await playground.text("Listing"), /f32x4\.mul/);

  /** @param {string} text */
  const numbers = (text) => text.match(/-?\d+\.\d+(?:e-?\d+)?/g) ?? [];
  const expected = numbers(terrace("run", file, "--engine", "wasm"));
  assert.ok(new Set(expected).size >= 10);
  assert.deepEqual(numbers((await playground.values.allInnerTexts()).join("\n")), expected);
});

test("a broken link says so, and the user's text stays", async (t) => {
  const playground = await site.visit(t);
  await playground.write(ANSWER);
  const cutShort = terrace("share", "examples/matmul.mlir", "--base", site.address).trim().slice(0, -40);

  await playground.open(cutShort);
  assert.match(await playground.notice.innerText(), /link could not be opened/);
  assert.equal(await playground.text("Source"), ANSWER);
  await playground.press("Dismiss");

  // Only the fragment changes this time, so the page is not loaded again.
  await playground.page.goto(`${site.address}#nonsense`);
  assert.match(await playground.notice.innerText(), /link could not be opened/);
  assert.equal(await playground.text("Source"), ANSWER);
  assert.deepEqual(await playground.values.allInnerTexts(), ["42"]);
});

test("a draft outlives a reload, and edits to a link or an example", async (t) => {
  const playground = await site.visit(t);
  await playground.type(ANSWER);
  await playground.page.reload();
  await playground.settled();
  assert.equal(await playground.text("Source"), ANSWER);

  await playground.open(terrace("share", "examples/matmul.mlir", "--base", site.address).trim());
  await playground.write(DIVIDE);
  assert.equal(playground.page.url(), site.address);
  await playground.menu.selectOption({ index: 1 });
  await playground.write("// A third text.");

  for (const [label, text] of [["@main, 6 lines", ANSWER], ["@divide, 7 lines", DIVIDE]]) {
    await playground.menu.selectOption({ label });
    assert.equal(await playground.text("Source"), text);
  }
});

test("markup in a program stays text", async (t) => {
  const playground = await site.visit(t);
  const markup = "<b id=bold>bold</b>";
  await playground.write(`func.func @"${markup}"() {
  %no = arith.constant false
  vector.print str "${markup}"
  cf.assert %no, "${markup}"
  return
}`);
  assert.ok((await playground.printed.innerText()).includes(markup));
  assert.ok((await playground.failure.innerText()).includes(markup));
  assert.equal(await playground.page.locator("#bold").count(), 0);
});

test("the theme follows the system until it is switched", async (t) => {
  const playground = await site.visit(t);
  const background = () => playground.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await playground.page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await playground.press("Switch theme");
  await playground.open(site.address);
  assert.equal(await background(), light);
});
