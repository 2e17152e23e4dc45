// The page, in its user's terms.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";

/** @typedef {import("playwright-core").Locator} Locator */

/** For how many milliseconds a state is waited for. Only a failing test waits that long. */
export const PATIENCE = Number(process.env.PATIENCE ?? 60_000);
const POLLING = 20;

/**
 * Waits until some assertions hold.
 * @param {() => unknown} check
 */
export async function eventually(check) {
  for (const deadline = Date.now() + PATIENCE; ; await setTimeout(POLLING)) {
    try {
      return void (await check());
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/**
 * Waits until the elements have exactly these texts, or until their texts, a line each, match a pattern.
 * @param {Locator} elements
 * @param {string[] | RegExp} expected
 */
export function shows(elements, expected) {
  return eventually(async () => {
    const texts = await elements.allTextContents();
    if (expected instanceof RegExp) assert.match(texts.join("\n"), expected);
    else assert.deepEqual(texts, expected);
  });
}

export class Playground {
  /**
   * @param {import("playwright-core").Page} page
   * @param {import("playwright-core").Frame} frame Where in the page the playground is.
   */
  constructor(page, frame = page.mainFrame()) {
    this.page = page;
    this.frame = frame;
    this.title = this.find(".opener");
    this.notice = this.find(".notice");
    this.source = this.find(".source .cm-content");
    this.problems = this.find(".problems button");
    this.marks = this.find(".source .cm-lintRange-error");
    this.pipeline = this.field("Pipeline");
    this.stages = this.find(".timeline .row .name");
    this.selected = this.find(".timeline [aria-current=true] .name");
    this.listing = this.find(".stage .cm-line");
    this.added = this.find(".stage .cm-line.added");
    this.removed = this.find(".stage .cm-line.removed");
    this.picture = this.find("svg.picture");
    this.status = this.find(".result .status");
    this.values = this.find(".result .value");
    this.cells = this.find(".result td");
    this.printed = this.find(".result .printed");
    this.failure = this.find(".result .failure");
  }

  /** @param {string} selector */
  find(selector) {
    return this.frame.locator(selector);
  }

  /** @param {string} label */
  field(label) {
    return this.find(`:is(input, select)[aria-label=${JSON.stringify(label)}]`);
  }

  /** @param {string} name */
  button(name) {
    return this.frame.getByRole("button", { name, exact: true }).first();
  }

  /**
   * The first line of the source that holds a text.
   * @param {string} hasText
   */
  line(hasText) {
    return this.find(".source .cm-line").filter({ hasText }).first();
  }

  /** Waits until every question has been answered. */
  async settled() {
    await this.frame.waitForFunction(() => document.querySelector("main")?.ariaBusy === "false");
  }

  /**
   * Loads an address afresh.
   * @param {string} url
   */
  async load(url) {
    if (this.page.url() !== "about:blank") await this.page.goto("about:blank");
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

  /** @param {string} text */
  async write(text) {
    await this.type(text);
    await this.settled();
  }

  /** @param {string[]} names Buttons to press in turn. */
  async press(...names) {
    for (const name of names) {
      await this.button(name).click();
      await this.settled();
    }
  }

  /**
   * Selects the first row of the timeline that has a name.
   * @param {string} name
   * @param {"Shift"[]} modifiers
   */
  async select(name, ...modifiers) {
    await this.stages.getByText(name, { exact: true }).first().click({ modifiers });
    await this.settled();
  }

  /**
   * Types in a field, or chooses from a menu.
   * @param {string} label
   * @param {string | { label: string }} value
   */
  async set(label, value) {
    await (typeof value === "string" ? this.field(label).fill(value) : this.field(label).selectOption(value));
    await this.settled();
  }

  /** The titles of the gallery's examples. */
  examples() {
    return this.find("#gallery [role=group]:not([aria-label=Lessons], [aria-label='Your own']) button").allTextContents();
  }

  /**
   * Opens an example, a lesson or a draft.
   * @param {string} title
   */
  async open(title) {
    await this.title.click();
    await this.find("#gallery").getByText(title, { exact: true }).first().click();
    await this.settled();
  }

  /**
   * Chooses a file in the gallery, or for the control with a label.
   * @param {string} name
   * @param {Buffer | string} contents
   */
  async openFile(name, contents, label = "Open a program, a lesson or arrays") {
    await this.field(label).setInputFiles({ name, mimeType: "application/octet-stream", buffer: Buffer.from(contents) });
  }

  /** @param {Record<string, Buffer | string>} files Dropped on the source, all at once. */
  async drop(files) {
    const entries = Object.entries(files).map(([name, contents]) => ({ name, bytes: [...Buffer.from(contents)] }));
    await this.source.evaluate((element, entries) => {
      const dataTransfer = new DataTransfer();
      for (const { name, bytes } of entries) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      element.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
    }, entries);
  }

  /**
   * The file that pressing something saves.
   * @param {Locator} control
   */
  async saved(control) {
    const [download] = await Promise.all([this.page.waitForEvent("download"), control.click()]);
    return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
  }

  /** @param {string} item The file that an item of the Export menu saves. */
  async exported(item) {
    await this.button("Export").click();
    return this.saved(this.find("#export button").filter({ hasText: item }));
  }

  /** Presses Share, and returns the link. */
  async share() {
    await this.button("Share").click();
    await this.button("Copied").waitFor();
    return this.clipboard();
  }

  /**
   * All of an editor's text. Only the lines in sight are in the page, so it is copied as a user would.
   * @param {"Source" | "Listing"} name
   */
  async text(name) {
    const editor = this.find(`.cm-content[aria-label=${name}]`);
    await editor.press("ControlOrMeta+a");
    await editor.press("ControlOrMeta+c");
    return this.clipboard();
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }
}
