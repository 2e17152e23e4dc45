// The main path in Firefox. Playwright needs a build of its own, so Puppeteer drives this one, through WebDriver BiDi.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launch } from "puppeteer-core";
import { setting } from "./support/browsers.js";
import { Host } from "./support/host.js";
import { eventually, PATIENCE } from "./support/playground.js";
import { ANSWER } from "./support/samples.js";

test("Firefox edits, compiles, runs, draws, teaches and shares, and then works offline", async (t) => {
  const host = await Host.start();
  t.after(() => host.stop());
  const browser = await launch({ browser: "firefox", executablePath: setting("FIREFOX"), defaultViewport: { width: 1440, height: 860 }, timeout: 3 * PATIENCE });
  t.after(() => browser.close());
  const [page] = await browser.pages();
  page.setDefaultTimeout(PATIENCE);
  /** @type {unknown[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error));

  /** @type {(selector: string, expected: RegExp) => Promise<void>} */
  const shows = (selector, expected) =>
    eventually(async () => assert.match(await page.$$eval(selector, (all) => all.map((one) => one.textContent).join("\n")), expected));
  /** @param {string} name */
  const press = (name) => page.locator(`::-p-xpath(//button[normalize-space()="${name}"])`).click();

  await page.goto(host.address);
  await shows(".result .status", /^Ran in/);
  await shows(".stage .added", /arith\.mulf/);
  await press("Iterations");
  await page.waitForSelector("svg.picture circle");

  await page.click(".source .cm-line");
  await page.keyboard.down("Control");
  await page.keyboard.press("a");
  await page.keyboard.up("Control");
  await page.keyboard.type(ANSWER.replace("%a, %b", "%a, %z").replaceAll("\n", ""));
  await shows(".source .cm-lintRange-error", /^%z$/);
  await page.click(".problems button");
  for (const key of /** @type {const} */ (["ArrowRight", "Delete", "b"])) await page.keyboard.press(key);
  await shows(".result .value", /^42$/);
  await press("WebAssembly");
  await shows(".stage .cm-line", /i32\.const 42/);
  await page.click(".opener");
  await press("Folding");
  await press("Share");
  await page.waitForFunction(() => location.hash && navigator.serviceWorker.controller !== null);

  host.isDown = true;
  const link = await page.evaluate(() => (localStorage.clear(), location.href));
  await page.goto("about:blank");
  await page.goto(link);
  await shows(".result .value", /^42$/);
  await shows(".lesson h2", /^Folding$/);
  assert.ok(await page.evaluate(() => crossOriginIsolated));
  await press("Native code");
  await shows(".stage .cm-line", /iconst\.i32 42/);
  assert.deepEqual(faults, []);
});
