// Settings, backups and evaluation.

import assert from "node:assert/strict";
import { choose, press, see, tabOf, topDialog } from "./support/browser.js";
import { suite } from "./support/suite.js";

/** @import { Page } from "playwright-core" */

const { server, scenario } = await suite();

/** @type {(page: Page, name: string) => import("playwright-core").Locator} */
const section = (page, name) =>
  page.locator("section", { has: page.getByRole("heading", { name }) });

scenario("a gallery of pixels is made with its size, under a name that is free", async (page) => {
  await server.call("PUT", "/galleries/taken", { pipeline: "crop" });
  await page.goto("/");
  await press(page, "New gallery");
  await page.getByLabel("Name").fill("taken");
  await page.getByRole("radio", { name: /^Raw pixels/ }).check();
  await page.getByLabel("Height").fill("40");
  await press(page, "Create");
  await see(page.getByRole("alert"), "Another gallery has that name");
  await page.getByLabel("Name").fill("grey");
  await press(page, "Create");
  await see(page, "Raw pixels · 0 subjects");
  assert.deepEqual((await server.call("GET", "/galleries/grey")).size, [32, 40]);
});

scenario("settings are saved, refused with a reason, and restored", async (page) => {
  await server.enrolSamples("tuned");
  const show = () => server.call("GET", "/galleries/tuned");
  const before = await show();
  await page.goto(tabOf("tuned", "settings"));
  const recognition = section(page, "Recognition");
  const save = () =>
    Promise.all([
      page.waitForResponse((it) => it.request().method() === "PUT"),
      press(recognition, "Save"),
    ]);

  await page.getByLabel("Method").selectOption("ktsrc");
  await page.getByLabel("False match rate").fill("0.0001");
  await page.getByText("Parameters of the method").click();
  await page.getByLabel("sigma").fill("-1");
  await save();
  await see(page.getByRole("alert"), "sigma");
  await page.getByLabel("sigma").fill("2.5");
  await save();
  await see(page, "The settings are saved");
  const { method, false_match_rate, params } = await show();
  assert.deepEqual([method, false_match_rate, params.ktsrc.sigma], ["ktsrc", 0.0001, 2.5]);

  await page.getByLabel("sigma").fill("");
  await save();
  assert.deepEqual((await show()).params, before.params);
  await press(page, "Train now");
  await see(page, "Training is up to date");
  await see(page, /revision (\d+) of \1/);
});

scenario("a shorter retention is confirmed first", async (page) => {
  await server.enrolSamples("brief");
  const retention = async () => (await server.call("GET", "/galleries/brief")).retention_days;
  await page.goto(tabOf("brief", "settings"));
  await page.getByLabel("Days to keep a face").fill("30");
  await press(section(page, "Retention"), "Save");
  await see(topDialog(page), "more than 30 days ago");
  assert.equal(await retention(), null);
  await press(page, "Save and erase");
  await see(page, "The retention is saved");
  assert.equal(await retention(), 30);
});

scenario("a gallery is exported, erased by name, and imported again", async (page) => {
  await server.enrolSamples("old");
  await page.goto(tabOf("old", "settings"));
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Export")]);
  await press(page, "Erase this gallery");
  await press(topDialog(page), "Erase");
  await page.getByLabel("Type the gallery's name").fill("older");
  await press(topDialog(page), "Erase");
  await see(page.getByRole("alert"), "That is not its name");
  await page.getByLabel("Type the gallery's name").fill("old");
  await press(topDialog(page), "Erase");
  await page.getByRole("heading", { name: "Galleries" }).waitFor();
  await page.goto(tabOf("old", "settings"));
  await see(page, "There is no such gallery");

  await server.call("PUT", "/galleries/new", { pipeline: "crop" });
  await page.goto(tabOf("new", "settings"));
  await choose(page, "Import", await download.path());
  await press(topDialog(page), "Import");
  await see(page, "Imported 9 faces of 3 subjects");
  assert.deepEqual(await server.faceCounts("new"), { Ada: 3, Alan: 3, Grace: 3 });
});

scenario("an evaluation shows rates, plots, and the gallery's own mistakes", async (page) => {
  let seed = 1;
  const noise = () => (seed = (seed * 16807) % 2147483647) / 2147483647 - 0.5;
  const people = Array.from({ length: 30 }, () => Array.from({ length: 64 }, noise));
  /** @type {(subject: string, person: number, faces: number) => string[]} */
  const lines = (subject, person, faces) =>
    Array.from({ length: faces }, () =>
      JSON.stringify({ subject, vector: people[person].map((value) => value + 0.3 * noise()) }),
    );
  const sound = people.flatMap((_, person) => lines(`P${person}`, person, 6));
  const mistakes = [...lines("P1", 2, 1), ...lines("Twin", 3, 6)];
  await server.call("POST", "/galleries/audited/import", [...sound, ...mistakes].join("\n"));
  await server.call("POST", "/galleries/audited/train");
  await page.goto(tabOf("audited", "evaluate"));
  await press(page, "Run evaluation");
  await see(page.getByRole("row", { name: "LCDRC in use" }), /\d\.\d\d%/);
  const plot = page.getByRole("img", { name: "Probes matched by each rank" });
  await plot.evaluate((/** @type {HTMLImageElement} */ image) => image.decode());

  await see(section(page, "People enrolled twice"), /P3 and Twin|Twin and P3/);
  const suspect = page.getByRole("listitem").filter({ hasText: "Enrolled as P1, looks like P2" });
  await press(suspect, "Erase the face");
  await press(topDialog(page), "Erase");
  await suspect.getByText("Erased", { exact: true }).waitFor();
  assert.equal((await server.faceCounts("audited")).P1, 6);
});

scenario("an empty gallery says why it cannot be evaluated", async (page) => {
  await server.call("PUT", "/galleries/empty", { pipeline: "crop" });
  await page.goto(tabOf("empty", "evaluate"));
  await press(page, "Run evaluation");
  await see(page.getByRole("alert"), /faces/);
});
