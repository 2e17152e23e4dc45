// The programs that the tests start. `cargo xtask` says where they are, in CHROMIUM, FIREFOX and TERRACE.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";
import { ROOT } from "./host.js";

export function startChromium() {
  return chromium.launch({
    executablePath: setting("CHROMIUM"),
    // Chromium cannot start its sandbox as root.
    chromiumSandbox: process.getuid?.() !== 0,
    args: ["--disable-background-networking", "--disable-component-update", "--disable-gpu", "--disable-quic", "--disable-sync"],
  });
}

/**
 * Runs the `terrace` command, and returns its standard output.
 * @param {string[]} words
 */
export function terrace(...words) {
  return execFileSync(setting("TERRACE"), words, { cwd: ROOT, encoding: "utf8", stdio: "pipe" });
}

/** @param {string} name */
export function setting(name) {
  return process.env[name] ?? assert.fail(`${name} is not set: run this through \`cargo xtask\``);
}
