// The loader that `terrace build` writes, in a page of the user's own.

import assert from "node:assert/strict";
import { copyFile, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { startChromium, terrace } from "./support/browsers.js";
import { Host, ISOLATED, ROOT } from "./support/host.js";

const [browser, host] = [await startChromium(), await Host.start()];
host.folder = await mkdtemp(join(tmpdir(), "terrace-"));
after(() => browser.close().finally(() => (host.stop(), rm(host.folder, { recursive: true }))));
terrace("build", "tests/run/takers.mlir", "-o", join(host.folder, "kernel.mjs"));
await copyFile(join(ROOT, "crates/cli/tests/commands/threads.mjs"), join(host.folder, "threads.mjs"));
await writeFile(join(host.folder, "index.html"), "<!doctype html>");

for (const [name, headers, expected] of /** @type {const} */ ([
  ["an isolated page shares loops among workers", ISOLATED, "012"],
  ["any other page runs them on one thread", {}, "0"],
  ["so does a page that forbids workers", { ...ISOLATED, "Content-Security-Policy": "worker-src 'none'" }, "0"],
])) {
  test(name, { timeout: 60_000 }, async () => {
    host.headers = headers;
    const page = await browser.newPage();
    await page.goto(host.address);
    const script = `import("./threads.mjs").then(({ takers }) => takers("./kernel.mjs", 3, ${expected.length}))`;
    assert.equal(await page.evaluate(script), `${expected},${expected}`);
    await page.close();
  });
}
