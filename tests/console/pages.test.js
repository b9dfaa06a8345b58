// What holds on every page: the policy, the layout, accessibility and the keyboard.

import assert from "node:assert/strict";
import axe from "axe-core";
import { DESKTOP, PHONE, choose, follow, press, see, tabOf } from "./support/browser.js";
import { sample } from "./support/server.js";
import { suite } from "./support/suite.js";

/** @import { Locator, Page } from "playwright-core" */

const { server, scenario } = await suite();
const GALLERY = "G".repeat(200);
await server.enrolSamples(GALLERY);
await server.enrol(GALLERY, "W".repeat(200), sample("probe/stranger.png"));
await server.call("POST", "/keys", { role: "identify", gallery: GALLERY });

/** @param {Page} page */
async function audit(page) {
  await page.evaluate(axe.source);
  /** @type {axe.AxeResults} */
  const { violations } = await page.evaluate("axe.run({ preload: false })");
  const found = violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
  assert.deepEqual(found, []);
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  assert(width <= Number(page.viewportSize()?.width), `${page.url()} scrolls sideways`);
}

/** @param {Page} page */
async function tour(page) {
  await page.goto("/");
  await see(page, "4 subjects");
  await audit(page);
  await press(page, "New gallery");
  await audit(page);

  await page.goto(tabOf(GALLERY, "identify"));
  await choose(page, "Choose a photo", sample("probe/stranger.png"));
  await see(page, "1 named");
  await audit(page);
  await follow(page, "Enrol");
  await page.getByLabel("Name").fill("Ada");
  await choose(page, "Choose photos", [sample("enrol/Ada/1.png"), sample("probe/stranger.png")]);
  await see(page, "1 enrolled before · 1 not enrolled");
  await audit(page);
  await follow(page, "Subjects");
  await audit(page);
  await page.getByText("WWW").click();
  await see(page, "Metadata");
  await audit(page);
  await press(page, "Close");
  await follow(page, "Evaluate");
  await press(page, "Run evaluation");
  await see(page, "Save as JSON");
  await audit(page);
  await follow(page, "Settings");
  await audit(page);
  await follow(page, "Keys");
  await audit(page);
}

scenario("every page is accessible on a desktop, in light", tour, DESKTOP);
scenario("every page is accessible on a phone, in dark", tour, { ...PHONE, colorScheme: "dark" });

scenario("the keyboard alone finds and renames a subject", async (page) => {
  /** @param {Locator} target */
  async function tabTo(target) {
    await target.waitFor();
    for (
      let presses = 0;
      !(await target.evaluate((it) => it === document.activeElement));
      presses++
    ) {
      assert(presses < 12, `${target} is out of reach`);
      await page.keyboard.press("Tab");
    }
  }
  /** @param {Locator} target */
  const activate = (target) => tabTo(target).then(() => page.keyboard.press("Enter"));

  await server.enrolSamples("typed");
  await page.goto("/");
  await activate(page.getByRole("link", { name: "typed" }));
  await activate(page.getByRole("link", { name: "Subjects", exact: true }));
  const grace = page.getByRole("button", { name: "Grace" });
  await activate(grace);
  await page.keyboard.press("Escape");
  await grace.and(page.locator(":focus")).waitFor();
  await page.keyboard.press("Enter");
  await tabTo(page.getByLabel("Name", { exact: true }));
  await page.keyboard.type("Hopper\n");
  await see(page.locator(".tiles"), "Hopper");
  assert.deepEqual(await server.faceCounts("typed"), { Ada: 3, Alan: 3, Hopper: 3 });
});

scenario(
  "the policy allows only the console's own files, and no markup from text",
  async (page) => {
    const response = await page.goto("/");
    const policy = response?.headers()["content-security-policy"] ?? "";
    const sources = new Set(policy.split(";").flatMap((rule) => rule.trim().split(" ").slice(1)));
    assert.deepEqual([...sources].sort(), ["'none'", "'script'", "'self'", "blob:"]);
    assert.match(policy, /default-src 'none'.*frame-ancestors 'none'.*require-trusted-types-for/);

    for (const path of ["missing.js", "api", "..%2Fmod.rs", "%ff"]) {
      const missing = await fetch(`${server.url}/console/${path}`);
      assert.equal((await missing.json()).code, "not_found");
    }
  },
);
