import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { button, choose, follow, press, see, tabOf, topDialog } from "./support/browser.js";
import { sample } from "./support/server.js";
import { suite } from "./support/suite.js";

/** @import { Page } from "playwright-core" */

const { server, scenario } = await suite();

const NAMES = [
  "[test]",
  "José",
  "김민준",
  "a/b",
  "50%",
  "%2e%2e",
  "O'Brien & Co",
  "<b>x</b>",
  "a+b?c=d#e",
  "../keys",
];

/** @type {(page: Page, name: string) => Promise<void>} */
const open = (page, name) => page.locator(".tiles").getByText(name, { exact: true }).click();

scenario("any name is text, as a subject and as a gallery", async (page) => {
  for (const name of NAMES) {
    await server.call("PUT", `/galleries/${encodeURIComponent(name)}`, { pipeline: "crop" });
    await page.goto("#/");
    await page.getByRole("heading", { name, exact: true }).click();
    await page.getByLabel("Name").fill(name);
    await choose(page, "Choose photos", sample("probe/ada.png"));
    await see(page, "1 photo enrolled");
    assert.deepEqual(await server.faceCounts(name), { [name]: 1 });

    await follow(page, "Identify");
    await choose(page, "Choose a photo", sample("probe/ada.png"));
    assert.equal(await page.locator(".box").textContent(), name);
    assert.equal(await page.getByRole("heading", { level: 1 }).textContent(), name);
    await press(page.locator(".candidates"), name);
    await press(page, "Erase");
    await see(page, `Erase ${name}?`);
    assert.equal(await page.locator("b").count(), 0);
    await press(topDialog(page), "Erase");
    await see(page, `Erased ${name}`);
    assert.deepEqual(await server.faceCounts(name), {});
  }
});

scenario("`..` is refused before it can become another call's path", async (page) => {
  await server.enrolSamples("dots");
  await page.goto(tabOf("dots", "enrol"));
  /** @type {string[]} */
  const writes = [];
  page.on("request", (request) => request.method() !== "GET" && writes.push(request.url()));
  await page.getByLabel("Name").fill("..");
  await choose(page, "Choose photos", sample("probe/ada.png"));
  await see(page, "A name cannot be");
  assert.deepEqual(writes, []);
});

scenario("a subject is renamed, exported, and loses a face", async (page) => {
  await server.enrolSamples("edits");
  await page.goto(tabOf("edits", "subjects"));
  await open(page, "Ada");
  const name = topDialog(page).getByLabel("Name");
  await name.fill("Alan");
  await press(page, "Save");
  await see(page.getByRole("alert"), "Another subject has that name");
  await name.fill("Ada / Countess");
  await press(page, "Save");

  await open(page, "Ada / Countess");
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Export")]);
  assert.match(download.suggestedFilename(), /^Ada [^/] Countess\.ndjson$/);
  const exported = await readFile(await download.path(), "utf8");
  assert(exported.includes('"Ada / Countess"') && !exported.includes('"Alan"'));

  await press(page, "Erase face 2");
  await press(topDialog(page), "Erase");
  await see(topDialog(page), "2 faces");
  await press(page, "Close");
  await see(page.locator(".tiles"), "2 faces");
  assert.deepEqual(await server.faceCounts("edits"), { "Ada / Countess": 2, Alan: 3, Grace: 3 });
});

scenario("editing metadata keeps a 64-bit number whole", async (page) => {
  await server.enrolSamples("metadata");
  const path = "/galleries/metadata/subjects/Ada";
  await server.call("PATCH", path, '{"metadata": {"id": 9007199254740993, "floor": 1}}');
  await page.goto(tabOf("metadata", "subjects"));
  await open(page, "Ada");
  const metadata = page.getByLabel("Metadata");
  const text = await metadata.inputValue();
  await metadata.fill("floor: 2");
  await press(page, "Save");
  await see(page.getByRole("alert"), "not JSON");
  await metadata.fill(text.replace('"floor": 1', '"floor": 2'));
  await press(page, "Save");
  await see(page, "Saved Ada");
  const saved = await (await fetch(`${server.url}/v1${path}`)).text();
  assert.match(saved, /"id": ?9007199254740993, ?"floor": ?2/);
});

scenario("100,000 subjects are browsed and searched a page at a time", async (page) => {
  const lines = Array.from({ length: 100_000 }, (_, index) => {
    const vector = [1, 2, 3, 4, 5, 6, 7, 8].map((step) => Math.sin(step * index + step));
    return JSON.stringify({ subject: `Person ${String(index).padStart(5, "0")}`, vector });
  });
  await server.call("POST", "/galleries/large/import", lines.join("\n"));
  await page.goto(tabOf("large", "subjects"));
  await see(page, "100,000 subjects");
  const names = page.locator(".tiles strong");

  await press(page, "Next");
  await see(page, "Page 2");
  assert.equal(await names.first().textContent(), "Person 00048");
  assert.equal(await names.count(), 48);
  await press(page, "Previous");
  await see(page, "Person 00000");

  await page.getByRole("searchbox").pressSequentially("SON 9999");
  await see(page, "Person 99999");
  assert.equal(await names.count(), 10);
  assert(await button(page, "Next").isHidden());
  await page.getByRole("searchbox").fill("%");
  await see(page, "No name contains that");

  await follow(page, "Identify");
  await see(page, "This gallery takes vectors");
});
