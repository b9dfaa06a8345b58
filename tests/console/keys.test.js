import assert from "node:assert/strict";
import { choose, follow, press, see, tabOf, topDialog, unlock } from "./support/browser.js";
import { sample } from "./support/server.js";
import { suite } from "./support/suite.js";

/** @import { Page } from "playwright-core" */

const ADMIN = "the-administrator's-key";
const { server, scenario } = await suite({ key: ADMIN });
await server.enrolSamples("staff");
await server.enrolSamples("guests");

/** @type {(page: Page, role: string, gallery?: string) => Promise<{ id: string }>} */
async function enterAs(page, role, gallery) {
  const made = await server.call("POST", "/keys", { role, gallery });
  await page.goto("/");
  await unlock(page, made.key);
  await see(page, `${role} key`);
  return made;
}

/** @param {Page} page */
const tabs = (page) => page.locator(".tabs a").allTextContents();

scenario(
  "a key is asked for, lasts through a reload, and is forgotten on locking",
  async (page) => {
    await page.goto(tabOf("staff", "subjects"));
    await unlock(page, "a guess");
    await see(page.getByRole("alert"), "The key is unknown");
    await unlock(page, "ключ");
    await see(page.getByRole("alert"), "That is not a key");
    await unlock(page, ` ${ADMIN} `);
    await page.locator(".tiles canvas").nth(2).waitFor();
    await page.reload();
    await see(page, "Grace");
    assert.deepEqual(await page.context().storageState(), { cookies: [], origins: [] });

    await press(page, "Lock");
    await see(page, "Enter your key");
    assert.equal(await page.evaluate(() => sessionStorage.length), 0);
  },
);

scenario("an identify key sees a name and nothing else", async (page) => {
  await enterAs(page, "identify", "staff");
  await choose(page, "Choose a photo", sample("probe/ada.png"));
  await page.getByRole("heading", { name: "Ada" }).waitFor();
  assert.deepEqual(await page.getByRole("link").allTextContents(), ["facespan", "API"]);
  assert.equal(await page.getByRole("list").count(), 0);

  await page.goto(tabOf("guests", "settings"));
  await page.getByRole("heading", { name: "guests" }).waitFor();
  await choose(page, "Choose a photo", sample("probe/ada.png"));
  await see(page.getByRole("alert"), "The key is for another gallery");
});

scenario("an enroll key names its gallery, and is offered only what it may do", async (page) => {
  await enterAs(page, "enroll");
  /** @type {string[]} */
  const refused = [];
  page.on("response", (response) => response.ok() || refused.push(response.url()));
  await page.getByLabel("Gallery").fill("guests");
  await press(page, "Open");
  await follow(page, "Enrol");
  assert.deepEqual(await tabs(page), ["Identify", "Enrol", "Subjects"]);
  await page.getByLabel("Name").fill("Ada");
  await choose(page, "Choose photos", sample("probe/ada.png"));
  await see(page, "1 photo enrolled");
  await follow(page, "Subjects");
  await page.getByText("4 faces").click();
  await topDialog(page).locator("canvas").nth(3).waitFor();
  assert.equal(await page.getByRole("button", { name: "Export" }).count(), 0);
  assert.deepEqual(refused, []);
});

scenario("an admin key for one gallery sees only that one", async (page) => {
  await enterAs(page, "admin", "staff");
  assert.deepEqual(await page.getByRole("heading", { level: 2 }).allTextContents(), ["staff"]);
  await follow(page, "Keys");
  await press(page, "New key");
  await press(page, "Create");
  assert.match(await page.getByLabel("Your new key").inputValue(), /^fs_/);
});

scenario("a key is made, shown once, and revoked", async (page) => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.goto("#/keys");
  await unlock(page, ADMIN);
  await press(page, "New key");
  await page.getByRole("radio", { name: /^Enrol/ }).check();
  await page.getByLabel("Gallery").fill("guests");
  await press(page, "Create");
  await press(page, "Copy");
  await see(page, "The key is copied");
  const key = await page.evaluate(() => navigator.clipboard.readText());
  const whoami = () =>
    fetch(`${server.url}/v1/whoami`, { headers: { Authorization: `Bearer ${key}` } });
  assert.deepEqual(await (await whoami()).json(), { role: "enroll", gallery: "guests" });

  await press(page.getByRole("row", { name: key.split("_")[1] }), "Revoke");
  await press(topDialog(page), "Revoke");
  await see(page, "The key is revoked");
  assert.equal((await whoami()).status, 401);
});

scenario("a key that is revoked while in use locks the console", async (page) => {
  const { id } = await enterAs(page, "enroll", "staff");
  await follow(page, "Subjects");
  await page.locator(".tiles canvas").nth(2).waitFor();
  await server.call("DELETE", `/keys/${id}`);
  await page.getByText("Grace").click();
  await see(page, "Enter your key");
  await page.getByText("Grace").first().waitFor({ state: "detached" });
});
