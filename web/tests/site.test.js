// What is fetched when, and the service worker: offline use, new releases and isolation.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { cp, mkdtemp, readdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { start } from "./support/harness.js";
import { SITE } from "./support/host.js";
import { Playground, shows } from "./support/playground.js";
import { ANSWER } from "./support/samples.js";

const site = await start();
const { host } = site;
const [release] = (await readdir(SITE)).filter((name) => name.startsWith("release-"));
const HEAVY = /full_compiler|python_compiler|native/;

/**
 * Waits until the service worker of a release has taken the page over.
 * @param {Playground} playground
 * @param {string} folder
 */
const isServed = ({ page }, folder) => page.waitForFunction((folder) => navigator.serviceWorker.controller?.scriptURL.includes(folder), folder);

/** @param {import("node:test").TestContext} t */
async function install(t) {
  const playground = await site.visit(t, "", { serviceWorkers: "allow" });
  await isServed(playground, release);
  return playground;
}

test("the heavy workers are not fetched before the first result, nor until they are needed", async (t) => {
  host.requests = [];
  const playground = await site.visit(t);
  await playground.write(ANSWER);
  assert.doesNotMatch(host.requests.join(), HEAVY);
  await playground.set("Pipeline", "sccp");
  await shows(playground.stages, /^source\nsccp\n/);
  await shows(playground.values, ["42"]);
  assert.match(host.requests.join(), /full_compiler_bg\.wasm/);
});

test("an edit that brings in tensors fetches the full compiler", async (t) => {
  host.requests = [];
  const playground = await site.visit(t, { source: ANSWER });
  assert.doesNotMatch(host.requests.join(), HEAVY);
  await playground.write("func.func @main() -> i32 {\n%t = arith.constant dense<7> : tensor<i32>\n%x = tensor.extract %t[] : tensor<i32>\nreturn %x : i32\n}");
  await shows(playground.values, ["7"]);
  assert.match(host.requests.join(), /full_compiler_bg\.wasm/);
});

test("a worker that cannot be loaded is reported, and Run tries again", async (t) => {
  const wasm = `${release}/compiler_bg.wasm`;
  host.extras.set(wasm, "cut short");
  t.after(() => host.extras.delete(wasm));
  const playground = await site.arrive(t);
  // The worker's exception is meant to be thrown.
  playground.page.context().removeAllListeners("weberror");
  await playground.load(host.address);
  await shows(playground.problems, /compiler broke down/);
  host.extras.delete(wasm);
  await playground.press("Run");
  await shows(playground.status, /^Ran in/);
});

test("the service worker waits for the first result", async (t) => {
  const { page } = await site.arrive(t, { serviceWorkers: "allow" });
  await page.addInitScript(() => {
    navigator.serviceWorker.register = () => new Promise(() => (document.title = `${document.querySelector(".status")?.textContent}`));
  });
  await page.goto(host.address);
  await shows(page.locator("head title"), /^Ran in/);
});

test("after one visit everything works offline, isolated, and with shared memory", async (t) => {
  const playground = await install(t);
  host.isDown = true;
  t.after(() => (host.isDown = false));
  await playground.load(host.address);
  await shows(playground.status, /^Ran in/);
  await playground.open("Tiling");
  await shows(playground.find(".lesson h2"), ["Tiling"]);
  await playground.select("Native code");
  await shows(playground.listing, /function/);

  const sharesMemory = () => crossOriginIsolated && new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer instanceof SharedArrayBuffer;
  assert.ok(await playground.page.evaluate(sharesMemory));
  assert.equal(playground.page.workers().length, 4);
  for (const worker of playground.page.workers()) assert.ok(await worker.evaluate(sharesMemory), worker.url());
});

test("a new release is picked up at the next visit, and a tab of the old one goes on working", async (t) => {
  const old = await install(t);
  const [folder, next] = [await mkdtemp(join(tmpdir(), "terrace-")), "release-0123456789abcdef"];
  t.after(() => (Object.assign(host, { folder: SITE, isDown: false }), rm(folder, { recursive: true })));
  await cp(SITE, folder, { recursive: true });
  await rename(join(folder, release), join(folder, next));
  const page = (await readFile(join(SITE, "index.html"), "utf8")).replace(release, next);
  for (const name of ["index.html", `${next}/offline.html`]) await writeFile(join(folder, name), page);
  host.folder = folder;

  const fresh = new Playground(await old.page.context().newPage());
  await fresh.load(host.address);
  await isServed(fresh, next);
  host.isDown = true;
  await fresh.load(host.address);
  assert.equal(await fresh.find("base").getAttribute("href"), `${next}/`);
  await shows(fresh.status, /^Ran in/);

  // The old tab has yet to load these workers, and the host no longer has them.
  await old.page.bringToFront();
  await old.select("Native code");
  await shows(old.listing, /function/);
});

test("only the Python compiler holds a Python parser", async () => {
  const modules = (await readdir(join(SITE, release))).filter((name) => name.endsWith(".wasm"));
  const holders = modules.filter((name) => readFileSync(join(SITE, release, name)).includes("ruff_python_parser"));
  assert.deepEqual(holders, ["python_compiler_bg.wasm"]);
});
