// The playground's benchmark. `cargo xtask bench` builds the site and runs this, with the names of parts as arguments.

import { startChromium } from "../tests/support/browsers.js";
import { Host } from "../tests/support/host.js";
import { Playground } from "../tests/support/playground.js";
import { download } from "./download.js";
import { edits } from "./edits.js";
import { kernels } from "./kernels.js";
import { typing } from "./typing.js";

/** @typedef {(playground: Playground, host: Host) => Promise<void>} Part */

/** @type {Record<string, Part>} */
const PARTS = { download, edits, typing, kernels };
const chosen = process.argv.slice(2);
if (!chosen.length || !chosen.every((name) => name in PARTS)) throw new Error(`the parts are: ${Object.keys(PARTS).join(", ")}`);

const [browser, host] = [await startChromium(), await Host.start()];
try {
  for (const name of chosen) {
    const context = await browser.newContext({ viewport: { width: 1440, height: 860 }, serviceWorkers: "block" });
    context.setDefaultTimeout(0);
    await PARTS[name](new Playground(await context.newPage()), host);
    await context.close();
  }
} finally {
  await browser.close();
  host.stop();
}
