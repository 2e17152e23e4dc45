// Themes, narrow screens, the keyboard, and axe-core's audit.

import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { start } from "./support/harness.js";
import { eventually, shows } from "./support/playground.js";
import { ANSWER, DIVIDE, JAXPR } from "./support/samples.js";

const site = await start();

/**
 * Ways to reach each view, from the one before. Each changes several panels, since an audit is slow.
 * @type {Record<string, (playground: import("./support/playground.js").Playground) => Promise<unknown>>}
 */
const VIEWS = {
  "the first screen, with a family lit": (playground) => playground.line("%scale =").click(),
  "the gallery": (playground) => playground.title.click(),
  async "the exports"(playground) {
    await playground.page.keyboard.press("Escape");
    await playground.press("Export");
  },
  async "rewrites, the list of passes and a heat map"(playground) {
    await playground.page.keyboard.press("Escape");
    await playground.press("Run", "Rewrites", "Passes", "Heat map");
    await playground.find(".passes summary").click();
  },
  "a picture and the check": (playground) => playground.press("Passes", "Iterations", "Check passes"),
  "the interpreter and a race": (playground) => playground.press("Step", "Step on", "Race"),
  async "native code and a lesson"(playground) {
    await playground.open("A tour of the page");
    await playground.press("Start");
    await playground.select("Native code");
  },
  async "a tree"(playground) {
    await playground.press("Close the lesson");
    await playground.open("A TIRx script and its tree");
  },
  async "two trees that differ"(playground) {
    await playground.select("unroll-loops");
    await playground.press("Equality");
  },
  async "a graph of instructions"(playground) {
    await playground.open("Instructions that wait");
  },
  async "a table of arguments"(playground) {
    await playground.press("Arguments");
  },
  async "a trap and a notice"(playground) {
    await playground.open("An index out of bounds");
    await playground.drop({ "noise.npy": "noise" });
    await playground.notice.waitFor();
  },
  async "a jaxpr's rule"(playground) {
    await playground.set("Pipeline", "");
    await playground.write(JAXPR);
    await playground.line("sin").click();
    await playground.find(".facts").waitFor();
  },
  "an error": (playground) => playground.write(ANSWER.replace("%a, %b", "%a, %missing")),
};

/**
 * The serious and critical findings on what is shown.
 * @param {import("./support/playground.js").Playground} playground
 * @param {string[]} [rules] The only rules to apply.
 */
function audit({ page }, rules) {
  return page.evaluate(async (runOnly) => {
    for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
    const { violations } = await /** @type {typeof axe} */ (Reflect.get(window, "axe")).run({ resultTypes: ["violations"], ...(runOnly && { runOnly }) });
    const grave = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    return grave.flatMap(({ id, nodes }) => nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`));
  }, rules);
}

for (const width of [1440, 390]) {
  test(`at ${width} pixels each view fits, and has no serious finding in either theme`, async (t) => {
    const playground = await site.visit(t, "", { viewport: { width, height: 860 } });
    const { page } = playground;
    await page.evaluate(axe.source);
    for (const [name, reach] of Object.entries(VIEWS)) {
      await t.test(name, async () => {
        await reach(playground);
        await playground.settled();
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
        await page.emulateMedia({ colorScheme: "light" });
        const light = await audit(playground);
        // A theme changes nothing but colours.
        await page.emulateMedia({ colorScheme: "dark" });
        assert.deepEqual({ light, dark: await audit(playground, ["color-contrast", "link-in-text-block"]) }, { light: [], dark: [] });
      });
    }
  });
}

test("the theme follows the system until it is switched", async (t) => {
  const playground = await site.visit(t);
  const background = () => playground.page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await playground.page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await playground.press("Switch theme");
  await playground.load(site.host.address);
  assert.equal(await background(), light);
});

test("the keyboard alone opens, edits, runs, explores and shares", async (t) => {
  const playground = await site.visit(t);
  const { keyboard } = playground.page;
  /**
   * Presses Tab until something has the focus, and then a key.
   * @param {import("playwright-core").Locator} goal
   * @param {string} key
   */
  async function use(goal, key) {
    const element = await goal.elementHandle();
    for (let left = 100; !(await element?.evaluate((own) => own === document.activeElement)); left--) {
      assert.ok(left > 0, `Tab does not reach ${goal}`);
      // In the editor Tab indents, unless it comes after Escape.
      if (await playground.source.evaluate((own) => own === document.activeElement)) await keyboard.press("Escape");
      await keyboard.press("Tab");
    }
    await keyboard.press(key);
    await playground.settled();
  }
  await use(playground.title, "Enter");
  await use(playground.button("Values as a graph"), "Enter");
  await shows(playground.title, ["Values as a graph"]);
  await use(playground.source, "ControlOrMeta+a");
  await keyboard.insertText(DIVIDE);
  await use(playground.field("a"), "8");
  await use(playground.field("b"), "2");
  await shows(playground.values, ["4"]);
  await use(playground.find(".row[aria-current=true]"), "Home");
  await use(playground.button("IR"), "Enter");
  await use(playground.find(".stage .cm-content"), "ArrowDown");
  await keyboard.press("ArrowDown");
  await shows(playground.find(".source .lit"), /arith\.divsi/);
  await use(playground.button("Share"), "Enter");
  await eventually(async () => assert.match(await playground.clipboard(), /#1\./));
});
