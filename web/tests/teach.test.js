// The gallery and the lessons.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { start } from "./support/harness.js";
import { ROOT } from "./support/host.js";
import { shows } from "./support/playground.js";
import { ANSWER } from "./support/samples.js";

const site = await start();

test("every example runs, and opens on a view that has something to show", async (t) => {
  const playground = await site.visit(t);
  const titles = await playground.examples();
  assert.ok(titles.length >= 25);
  assert.equal(titles.length, readdirSync(join(ROOT, "examples"), { recursive: true }).filter((name) => /\.(mlir|jaxpr|py)$/.test(`${name}`)).length);
  for (const title of titles) {
    await t.test(title, async () => {
      await playground.open(title);
      await shows(playground.title, [title]);
      await shows(playground.problems.or(playground.find(".stage .remark")), []);
      if (title === "An index out of bounds") await shows(playground.failure, /index 4 is out of bounds/);
      else await shows(playground.status, /^Ran in/);
    });
  }
});

test("in every lesson each program runs, and each exercise is unsolved until its solution is shown", async (t) => {
  const playground = await site.visit(t);
  const titles = await playground.find("#gallery [aria-label=Lessons] button").allTextContents();
  assert.ok(titles.length >= 10);
  await playground.open(titles[0]);
  for (const [index, title] of titles.entries()) {
    await t.test(title, async () => {
      if (index > 0) await playground.press(`Next: ${title}`);
      await shows(playground.find(".lesson h2"), [title]);
      for (const opener of await playground.find(".program button").all()) {
        await opener.click();
        await playground.settled();
        await shows(playground.status, /^Ran in/);
        await shows(playground.problems.or(playground.find(".stage .remark")), []);
      }
      const exercises = await playground.find(".exercise").all();
      assert.ok(exercises.length > 0);
      for (const exercise of exercises) {
        await exercise.getByText("Start", { exact: true }).click();
        await shows(exercise.locator(".unmet"), /./);
        await exercise.getByText("Show a solution").click();
        await shows(exercise.locator("strong"), /solved$/);
      }
    });
  }
});

test("a teacher's own lesson is loaded, and checks what the student types", async (t) => {
  const playground = await site.visit(t);
  const lesson = `# Sevens\n\nMake it *49*.\n\n~~~mlir exercise\n${ANSWER}\n~~~\n\n~~~goals\nreturns 49\n~~~\n`;
  await playground.drop({ "sevens.md": lesson.replaceAll("\n", "\r\n") });
  await shows(playground.find(".lesson :is(h2, em)"), ["Sevens", "49"]);
  await playground.press("Start");
  await shows(playground.find(".exercise .unmet"), /49.*42/);
  await playground.write(ANSWER.replace("6", "7"));
  await shows(playground.find(".exercise strong"), ["Exercise 1: solved"]);

  await playground.page.reload();
  await shows(playground.find(".exercise strong"), ["Exercise 1: solved"]);
  await playground.openFile("wrong.md", lesson.replace("returns 49", "pleases me"));
  await shows(playground.find(".lesson .failure"), /pleases/);
  await playground.press("Close the lesson");
  await shows(playground.find(".lesson"), []);
});
