// Gives a file of tests its host and its browser, and each test a new user.

import assert from "node:assert/strict";
import { after } from "node:test";
import { startChromium } from "./browsers.js";
import { Host } from "./host.js";
import { PATIENCE, Playground } from "./playground.js";
import { fragment } from "./samples.js";

/** Starts a host and Chromium, which last until the file's tests are over. */
export async function start() {
  const [browser, host] = [await startChromium(), await Host.start()];
  after(() => browser.close().finally(() => host.stop()));

  /**
   * A new user's empty tab. The test fails if a page of theirs throws, or asks anything of another host.
   * @param {import("node:test").TestContext} test
   * @param {import("playwright-core").BrowserContextOptions} [options]
   */
  async function arrive(test, options) {
    // A service worker would copy the whole site for every test.
    const context = await browser.newContext({ viewport: { width: 1440, height: 860 }, serviceWorkers: "block", ...options });
    context.setDefaultTimeout(PATIENCE);
    await context.grantPermissions(["clipboard-read", "clipboard-write"]);
    /** @type {string[]} */
    const faults = [];
    context.on("weberror", (error) => faults.push(error.error().message));
    context.on("console", (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()));
    context.on("request", (request) => /^http/.test(request.url()) && !request.url().startsWith(host.address) && faults.push(request.url()));
    test.after(async () => {
      await context.close();
      assert.deepEqual(faults, []);
    });
    return new Playground(await context.newPage());
  }

  /**
   * Visits the site as a new user, perhaps by a link, and waits for the result.
   * @param {import("node:test").TestContext} test
   * @param {import("./samples.js").Link | string} [link] What the link holds, or its address from the site on.
   * @param {import("playwright-core").BrowserContextOptions} [options]
   */
  async function visit(test, link = "", options) {
    const playground = await arrive(test, options);
    await playground.load(new URL(typeof link === "string" ? link : fragment(link), host.address).href);
    return playground;
  }

  return { host, arrive, visit };
}
