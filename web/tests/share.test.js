// Permalinks, drafts and the embed mode.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { terrace } from "./support/browsers.js";
import { start } from "./support/harness.js";
import { ROOT } from "./support/host.js";
import { Playground, shows } from "./support/playground.js";
import { ADD, ANSWER, DIVIDE, fragment, npy } from "./support/samples.js";

const site = await start();
const { address } = site.host;

/**
 * What each link in tests/links must open as.
 * @type {Record<string, (playground: Playground) => Promise<void>>}
 */
const STORED = {
  async "1-plain.txt"(playground) {
    assert.equal(await playground.text("Source"), "// é\nfunc.func @f(%x: i32) { return }");
    assert.equal(await playground.field("x").inputValue(), "-3");
    await shows(playground.selected, ["cse"]);
    await shows(playground.status, /^Ran in/);
  },
  async "1-whole.txt"(playground) {
    assert.equal(await playground.pipeline.inputValue(), "lower-affine, !cse");
    await shows(playground.find(".attachment"), ["m.npy"]);
    await shows(playground.values, ["21"]);
    await shows(playground.find(".lesson h2"), ["Products"]);
    await shows(playground.find(".source .lit"), /arith\.muli/);
    await shows(playground.find("[aria-pressed=true]"), /^Passes\nResult\n\d+ changed nothing\nControl flow\nFull size$/);
    await shows(playground.field("What to run").locator("option:checked"), ["Stage, interpreted"]);
  },
};

for (const name of readdirSync(join(ROOT, "tests/links"))) {
  test(`the stored link ${name} opens`, async (t) => {
    await STORED[name](await site.visit(t, readFileSync(join(ROOT, "tests/links", name), "utf8").trim()));
  });
}

test("Share gives a link that restores the whole view", async (t) => {
  const author = await site.visit(t, { source: `${DIVIDE}\n${ADD}`, pipeline: "lower-affine, convert-scf-to-cf" });
  await author.open("Folding");
  await author.set("Function to run", { label: "@add" });
  await author.set("y", "[10, 20, 30, 40]");
  await author.drop({ "x.npy": npy(1, 2, 3, 4) });
  await shows(author.cells, ["11", "22", "33", "44"]);
  await author.select("convert-scf-to-cf");
  await author.select("source", "Shift");
  await author.set("What to run", { label: "Selected stage" });
  await author.line("arith.divsi").click();
  await author.press("Text");

  const reader = await site.visit(t, await author.share());
  await shows(reader.values, ["[11, 22, 33, 44]"]);
  const parts = ".lesson h2, .source .lit, .row.base .name, [aria-current=true] .name, [aria-pressed=true], option:checked, .attachment, .count-added";
  await shows(reader.find(parts), await author.find(parts).allTextContents());
  assert.equal(await reader.text("Source"), await author.text("Source"));
});

test("a link from `terrace share` gives wasmtime's values for a vectorised kernel", async (t) => {
  const file = "examples/saxpy.mlir";
  const playground = await site.visit(t, terrace("share", file, "--base", address).trim());
  await playground.select("WebAssembly");
  assert.match(await playground.text("Listing"), /f32x4\.mul/);

  /** @param {string} text */
  const numbers = (text) => text.match(/-?\d+\.\d+(?:e-?\d+)?/g) ?? [];
  const expected = numbers(terrace("run", file, "--engine", "wasm"));
  assert.ok(new Set(expected).size >= 10);
  await playground.press("Text");
  assert.deepEqual(numbers(await playground.values.innerText()), expected);
});

test("a link that is broken, too new or too large says so, and the user's text stays", async (t) => {
  const playground = await site.visit(t);
  await playground.write(ANSWER);
  await playground.load(address + fragment({ source: ADD }).slice(0, -20));
  await shows(playground.notice, /could not be opened.*cut short/);

  // Only the fragment changes from here on, so the page is not loaded again.
  await playground.page.goto(`${address}#2.abc`);
  await shows(playground.notice, /format 2/);
  await playground.page.goto(address + fragment({ source: " ".repeat(17 << 20) }));
  await shows(playground.notice, /at most 16/);
  await playground.press("Dismiss");
  await shows(playground.notice, []);
  assert.equal(await playground.text("Source"), ANSWER);
  await shows(playground.values, ["42"]);
});

test("a draft outlives a reload, and edits to a link or an example", async (t) => {
  const playground = await site.visit(t);
  await playground.type(ANSWER);
  await playground.page.reload();
  await shows(playground.values, ["42"]);

  await playground.load(address + fragment({ source: ADD }));
  await playground.write(DIVIDE);
  assert.equal(playground.page.url(), address);
  await playground.open("Folding constants");
  await playground.write("// A third text.");
  for (const [title, text] of [["@main, 6 lines", ANSWER], ["@divide, 7 lines", DIVIDE]]) {
    await playground.open(title);
    assert.equal(await playground.text("Source"), text);
  }

  playground.page.once("dialog", (dialog) => dialog.accept());
  await playground.title.click();
  await playground.press("Delete Untitled, 1 line");
  await shows(playground.find(".draft"), ["@divide, 7 lines", "@main, 6 lines"]);
});

test("a draft outlives a crashed worker, and the next edit gets a new one", async (t) => {
  const playground = await site.visit(t);
  for (const worker of playground.page.workers().filter((worker) => worker.url().includes("compiler"))) {
    await worker.evaluate(() => {
      self.postMessage = () => {
        throw new Error("out of order");
      };
    });
  }
  // The worker's exception is meant to be thrown.
  playground.page.context().removeAllListeners("weberror");
  await playground.write(ANSWER);
  await shows(playground.problems, /compiler broke down/);
  await playground.press("Run");
  await shows(playground.values, ["42"]);
  await playground.load(address);
  assert.equal(await playground.text("Source"), ANSWER);
});

test("two tabs that edit one draft both keep their text", async (t) => {
  const first = await site.visit(t);
  await first.write(ANSWER);
  const second = new Playground(await first.page.context().newPage());
  await second.load(address);
  await second.write(DIVIDE);
  await first.page.bringToFront();
  await first.page.waitForFunction(() => Object.values(localStorage).some((text) => text.includes("@divide, 7")));
  await first.write(ADD);
  await first.load(address);
  await shows(first.find(".draft"), ["@add, 10 lines", "@divide, 7 lines"]);
});

test("an embedded playground runs in a course page, stores nothing, and opens in full", async (t) => {
  const teacher = await site.visit(t, { source: ANSWER, pipeline: "canonicalize" });
  await teacher.press("Export");
  await teacher.find("#export").getByText("Copy HTML").click();
  await teacher.button("Copied").waitFor();
  site.host.extras.set("course.html", `<!doctype html><title>Course</title>${await teacher.clipboard()}`);

  const { page } = await site.arrive(t, { viewport: { width: 800, height: 700 } });
  await page.goto(`${address}course.html`);
  await page.frameLocator("iframe").locator("main").waitFor();
  const embedded = new Playground(page, page.frames()[1]);
  await shows(embedded.values, ["42"]);
  await shows(embedded.find(".toolbar button"), ["Run", "Stop", "Open in Terrace"]);
  await embedded.write(ANSWER.replace("7", "8"));
  await shows(embedded.values, ["48"]);
  assert.equal(await page.evaluate(() => localStorage.length), 0);

  const [tab] = await Promise.all([page.context().waitForEvent("page"), embedded.press("Open in Terrace")]);
  await shows(new Playground(tab).values, ["48"]);
});
