// Kernels whose loops are shared among workers.

import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { test } from "node:test";
import { start } from "./support/harness.js";
import { ISOLATED } from "./support/host.js";
import { eventually, shows } from "./support/playground.js";
import { ANSWER, rendezvous } from "./support/samples.js";

const site = await start();
const skip = availableParallelism() < 2 && "it takes two cores";

/**
 * @param {import("node:test").TestContext} t
 * @param {string} source
 * @param {Record<string, string>} headers
 */
function visit(t, source, headers = ISOLATED) {
  site.host.headers = headers;
  return site.visit(t, { source });
}

/** @param {import("./support/playground.js").Playground} playground */
const helpers = ({ page }) => page.workers().filter((worker) => worker.url().startsWith("blob:"));

test("an isolated page shares a loop in a run and in a race, and starts no helper before that", { skip }, async (t) => {
  const playground = await visit(t, ANSWER);
  await shows(playground.status, /^Ran in [^,]+$/);
  assert.equal(helpers(playground).length, 0);
  await playground.write(rendezvous(1));
  await shows(playground.values, ["1"]);
  await shows(playground.status, /^Ran in .*, \d+ threads$/);
  await playground.press("Race");
  await shows(playground.find(".race"), /results are the same.*Yours has (\d+) threads, and the rival \1\./);
});

test("any other page runs it on one thread", async (t) => {
  const playground = await visit(t, rendezvous(1), {});
  await shows(playground.values, ["0"]);
  await shows(playground.status, /^Ran in [^,]+$/);
  assert.equal(helpers(playground).length, 0);
});

test("Stop ends the helpers too, and the next run has new ones", { skip }, async (t) => {
  const playground = await visit(t, ANSWER);
  await playground.type(rendezvous(2));
  await playground.page.keyboard.press("Control+Enter");
  await eventually(() => assert.notEqual(helpers(playground).length, 0));
  await shows(playground.printed, ["2\n"]);
  await playground.press("Stop");
  await shows(playground.failure, ["Stopped."]);
  await eventually(() => assert.equal(helpers(playground).length, 0));
  await playground.write(rendezvous(1));
  await shows(playground.values, ["1"]);
});

test("helpers serve several runs, and are then replaced with the memories that they hold", { skip }, async (t) => {
  const playground = await visit(t, rendezvous(1));
  const [first] = helpers(playground);
  await playground.press("Run", "Run");
  assert.ok(helpers(playground).includes(first));
  await playground.press(...Array(8).fill("Run"));
  await shows(playground.values, ["1"]);
  await eventually(() => assert.ok(!helpers(playground).includes(first)));
});
