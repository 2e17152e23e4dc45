// Loopy scripts: the kernel after each line, its domain, its dependencies and its arguments.

import assert from "node:assert/strict";
import { test } from "node:test";
import { start } from "./support/harness.js";
import { eventually, shows } from "./support/playground.js";
import { npy } from "./support/samples.js";

const site = await start();

const TILES = `import loopy as lp
knl = lp.make_kernel("{ [i, j]: 0 <= i < 2 and 0 <= j < 4 }", "out[i, j] = 10 * i + j")
knl = lp.split_iname(knl, "j", 2)
knl = lp.prioritize_loops(knl, "j_outer, i, j_inner")
`;
const SCALE = `import loopy as lp
knl = lp.make_kernel(
    "{ [i, j]: 0 <= i, j < n }",
    """
    <> total = sum(i, x[i])  {id=add}
    y[j] = total * x[j]  {id=scale}
    """)
`;

test("each line that transforms a kernel is a stage, and a print chooses the one that is shown", async (t) => {
  const playground = await site.visit(t, { source: TILES.replace("2)\n", "2)\nprint(knl)\n") });
  await shows(playground.find(".language"), ["Loopy"]);
  await shows(playground.stages, /^make_kernel\nsplit_iname\nprioritize_loops\n/);
  await shows(playground.selected, ["split_iname"]);
  await shows(playground.added, /j_inner/);
  await shows(playground.cells, ["0", "1", "2", "3", "10", "11", "12", "13"]);
  await playground.select("make_kernel");
  await shows(playground.listing, /out\[i, j\]/);
});

test("the points of a domain stay in place while their order changes", async (t) => {
  const playground = await site.visit(t, { source: TILES, stage: 0, view: { tab: "iterations" } });
  const order = () =>
    playground.picture.locator(".pic-number").evaluateAll((numbers) => {
      const place = (/** @type {Element} */ number) => 1000 * Number(number.getAttribute("y")) + Number(number.getAttribute("x"));
      return numbers.sort((a, b) => place(a) - place(b)).map((number) => Number(number.textContent));
    });
  await shows(playground.picture.locator(".pic-label"), /j →[^]*i ↓/);
  assert.deepEqual(await order(), [1, 2, 3, 4, 5, 6, 7, 8]);
  await playground.select("prioritize_loops");
  await eventually(async () => assert.deepEqual(await order(), [1, 2, 5, 6, 3, 4, 7, 8]));
});

test("the graph has an arrow for an inferred dependency, and leads back to the script", async (t) => {
  const playground = await site.visit(t, { source: SCALE, view: { tab: "dependencies" } });
  await shows(playground.picture.locator(".pic-heading"), /^add.*\nscale/);
  assert.equal(await playground.picture.locator(".pic-line").count(), 1);
  await playground.picture.locator(".pic-heading").last().click();
  await shows(playground.find(".source .cm-line.lit"), /id=scale/);
});

test("a type that is left open comes from an argument's file, and a size from its shape", async (t) => {
  const playground = await site.visit(t, { source: SCALE, view: { tab: "arguments" } });
  const table = playground.find(".table tr");
  await shows(table, /^xinputopen/m);
  await playground.select("preprocess");
  await shows(table, /^xinputfloat64/m);
  assert.match(`${await playground.find(".source [data-remark]").first().getAttribute("data-remark")}`, /float64/);
  await playground.drop({ "x.npy": npy(1, 2, 3) });
  await shows(playground.cells, ["6", "12", "18"]);
  await shows(table, /^xinputint32/m);
  await playground.load(await playground.share());
  await shows(playground.cells, ["6", "12", "18"]);
});

test("an earlier kernel runs on the arguments that it shares with the last", async (t) => {
  const source = `${SCALE}knl = lp.fix_parameters(knl, n=3)\n`;
  const playground = await site.visit(t, { source, stage: 0, arguments: ["[1, 2, 3]"], view: { runs: "interpreter" } });
  await shows(playground.cells, ["6.0", "12.0", "18.0"]);
});

test("a kernel that is refused says so at its line, and its stages can still be seen", async (t) => {
  const source = `${TILES.replace("out[i, j]", "out[j]")}knl = lp.tag_inames(knl, {"i": "g.0"})`;
  const playground = await site.visit(t, { source, stage: 3 });
  await shows(playground.problems, /^2:.*write race/m);
  await shows(playground.added, /i: g.0/);
  await playground.select("make_kernel");
  await playground.press("Domain");
  await playground.picture.waitFor();
});
