// Serves the built site and drives it in Chromium. `cargo xtask test browser` sets CHROMIUM and TERRACE.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { chromium } from "playwright-core";

/** The top of the workspace. */
export const ROOT = join(import.meta.dirname, "../..");

/** The site is served below the root, as it is on most static hosts. */
const PATH = "/some/folder/";

/** @type {Record<string, string>} */
const CONTENT_TYPES = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/**
 * Runs the `terrace` command, and returns its standard output.
 * @param {string[]} words
 */
export function terrace(...words) {
  return execFileSync(setting("TERRACE"), words, { cwd: ROOT, encoding: "utf8", stdio: "pipe" });
}

/** Starts a server for dist/ and a browser. */
export async function start() {
  const server = createServer(async ({ url = "" }, response) => {
    const name = url === PATH ? "index.html" : basename(url);
    const body = url.startsWith(PATH) ? await readFile(join(ROOT, "dist", name)).catch(() => null) : null;
    response.writeHead(body ? 200 : 404, { "Content-Type": CONTENT_TYPES[extname(name)] ?? "text/plain" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const address = `http://127.0.0.1:${port}${PATH}`;
  const browser = await chromium.launch({
    executablePath: setting("CHROMIUM"),
    // Chromium cannot start its sandbox as root.
    chromiumSandbox: process.getuid?.() !== 0,
    args: [
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-gpu",
      "--disable-quic",
      "--disable-sync",
      "--no-first-run",
    ],
  });
  return {
    address,
    /**
     * Visits the site as a new user. The test fails if the page throws, or fetches from anywhere else.
     * @param {import("node:test").TestContext} test
     * @param {string} url
     */
    async visit(test, url = address) {
      const context = await browser.newContext({
        viewport: { width: 1440, height: 860 },
        permissions: ["clipboard-read", "clipboard-write"],
      });
      /** @type {string[]} */
      const faults = [];
      context.on("weberror", (error) => faults.push(error.error().message));
      context.on("request", (request) => request.url().startsWith(address) || faults.push(request.url()));
      test.after(async () => {
        await context.close();
        assert.deepEqual(faults, []);
      });
      const playground = new Playground(await context.newPage());
      await playground.open(url);
      return playground;
    },
    async stop() {
      await browser.close();
      server.close();
    },
  };
}

/** The page, in its user's terms. */
export class Playground {
  /** @param {import("playwright-core").Page} page */
  constructor(page) {
    this.page = page;
    this.source = page.getByRole("textbox", { name: "Source" });
    this.pipeline = page.getByRole("textbox", { name: "Pipeline" });
    this.menu = page.getByRole("combobox", { name: "Examples and drafts" });
    this.problems = page.locator(".problems :is(.error, .warning)");
    this.marks = page.locator(".source .cm-lintRange-error");
    this.stages = page.locator(".stages button");
    this.status = page.locator(".result .status");
    this.values = page.locator(".result .value");
    this.printed = page.locator(".result .printed");
    this.failure = page.locator(".result .failure");
    this.notice = page.locator(".notice");
  }

  /** Waits until everything that was typed has been compiled and run. */
  async settled() {
    await this.page.locator("main[aria-busy=false]").waitFor();
  }

  /**
   * Loads an address afresh.
   * @param {string} url
   */
  async open(url) {
    await this.page.goto("about:blank");
    await this.page.goto(url);
    await this.settled();
  }

  /**
   * Replaces the source, without waiting for the outcome.
   * @param {string} text
   */
  async type(text) {
    await this.source.press("ControlOrMeta+a");
    await this.page.keyboard.insertText(text);
  }

  /**
   * Replaces the source, and waits for the outcome.
   * @param {string} text
   */
  async write(text) {
    await this.type(text);
    await this.settled();
  }

  /**
   * Types the arguments, and waits for the outcome.
   * @param {string[]} literals
   */
  async pass(...literals) {
    for (const [index, literal] of literals.entries()) {
      await this.page.locator(".arguments input").nth(index).fill(literal);
    }
    await this.settled();
  }

  /**
   * Presses the first button with a name, and waits for the outcome.
   * @param {string} name
   */
  async press(name) {
    await this.page.getByRole("button", { name, exact: true }).first().click();
    await this.settled();
  }

  /**
   * All of an editor's text. Only the lines in sight are in the page, so it is copied as a user would.
   * @param {"Source" | "Listing"} name
   */
  async text(name) {
    const editor = this.page.getByRole("textbox", { name });
    await editor.press("ControlOrMeta+a");
    await editor.press("ControlOrMeta+c");
    return this.clipboard();
  }

  /** What was last copied. */
  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}

/** @param {string} name */
function setting(name) {
  return process.env[name] ?? assert.fail(`${name} is not set: run \`cargo xtask test browser\``);
}
