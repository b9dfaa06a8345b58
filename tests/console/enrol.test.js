import assert from "node:assert/strict";
import { cp, mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { choose, drop, follow, press, see, tabOf, topDialog } from "./support/browser.js";
import { sample } from "./support/server.js";
import { suite } from "./support/suite.js";

const { server, scenario } = await suite();
const ADA = [1, 2, 3].map((shot) => sample(`enrol/Ada/${shot}.png`));

/** @type {(page: import("playwright-core").Page, gallery: string) => Promise<void>} */
async function openEmpty(page, gallery) {
  await server.call("PUT", `/galleries/${gallery}`, { pipeline: "crop" });
  await page.goto(tabOf(gallery, "enrol"));
}

scenario("a first visit leads from an empty server to a name", async (page) => {
  await page.goto("/");
  await see(page, "No galleries yet");
  await press(page, "New gallery");
  await page.getByLabel("Name").fill("staff");
  await page.getByRole("radio", { name: /^Cropped faces/ }).check();
  await press(page, "Create");

  await choose(page, "Choose a folder", sample("enrol"));
  await see(topDialog(page), "3 subjects");
  await press(topDialog(page), "Enrol");
  await see(page, "9 photos enrolled");
  await see(page, "3 subjects · 9 faces");
  await see(page, "Trained");

  await page.getByRole("link", { name: "Identify a photo" }).click();
  await choose(page, "Choose a photo", sample("probe/grace.png"));
  await page.getByRole("heading", { name: "Grace" }).waitFor();
  await see(page, /Score 0\.\d\d · threshold 0\.\d\d/);
  await page.locator(".candidates canvas").nth(2).waitFor();
});

scenario("a dropped folder is read whole, but for hidden and other files", async (page) => {
  const folder = join(server.folder, "people");
  await cp(sample("enrol"), folder, { recursive: true });
  await mkdir(join(folder, "Ada/older"));
  await cp(sample("probe/ada.png"), join(folder, "Ada/older/4.PNG"));
  await cp(sample("probe/alan.png"), join(folder, "Ada/._1.png"));
  // More than a folder's reader gives at once.
  for (let note = 0; note < 120; note++) await writeFile(join(folder, `Alan/${note}.txt`), "");

  await openEmpty(page, "dropped");
  await page.getByLabel("Name").fill("Left over from before");
  await drop(page, [folder]);
  await see(page, "Skipping 121 hidden or other files");
  await press(topDialog(page), "Enrol");
  await see(page, "10 photos enrolled");
  assert.deepEqual(await server.faceCounts("dropped"), { Ada: 4, Alan: 3, Grace: 3 });
});

scenario("loose photos can be named after their files", async (page) => {
  await openEmpty(page, "loose");
  await drop(page, [sample("probe/ada.png"), sample("probe/alan.png")]);
  await page.getByLabel("A file for each person").check();
  await press(topDialog(page), "Enrol");
  await see(page, "2 photos enrolled");
  assert.deepEqual(await server.faceCounts("loose"), { ada: 1, alan: 1 });
});

scenario("each refusal gives its reason and its way out", async (page) => {
  await openEmpty(page, "refusals");
  await server.enrol("refusals", "Ada", ADA[0]);
  await server.enrol("refusals", "Twin", ADA[1]);
  await page.getByLabel("Name").fill("Twin");
  const buffers = [await readFile(ADA[0]), await readFile(ADA[1]), Buffer.from("Dear Ada")];
  const files = buffers.map((buffer, index) => ({ name: `${index}.png`, mimeType: "", buffer }));
  await choose(page, "Choose photos", files);
  await see(page, "0 photos enrolled · 1 enrolled before · 2 not enrolled");
  await see(page, "already enrolled as Ada");
  await see(page, /JPEG/);
  await press(page, "Enrol anyway");
  await see(page, "1 photo enrolled · 1 enrolled before · 1 not enrolled");
  assert.deepEqual(await server.faceCounts("refusals"), { Ada: 1, Twin: 2 });
});

scenario("a file over the server's limit is refused, and the others go on", async (page) => {
  const huge = join(server.folder, "huge.png");
  await writeFile(huge, Buffer.alloc(40 << 20));
  await openEmpty(page, "huge");
  await page.getByLabel("Name").fill("Ada");
  await choose(page, "Choose photos", [huge, ...ADA]);
  await see(page, "3 photos enrolled · 1 not enrolled");
  await see(page, "max_request_size");
});

scenario("a lost connection pauses enrolment, and it outlives its tab", async (page) => {
  await openEmpty(page, "paused");
  await page.getByLabel("Name").fill("Ada");
  await page.context().setOffline(true);
  await choose(page, "Choose photos", ADA);
  await see(page, "Paused: 3 photos left");
  await see(page, "The server cannot be reached");
  await page.context().setOffline(false);
  await follow(page, "Subjects");
  await see(page, "Nobody is enrolled yet");
  await follow(page, "Enrol");
  await press(page, "Resume");
  await see(page, "3 photos enrolled");
});

scenario("a busy server is waited for", async (page) => {
  await openEmpty(page, "busy");
  const refusal = {
    status: 503,
    headers: { "Content-Type": "application/problem+json", "Retry-After": "1" },
    json: { code: "overloaded", detail: "retry shortly" },
  };
  await page.route("**/faces?*", (route) => route.fulfill(refusal), { times: 2 });
  await page.getByLabel("Name").fill("Ada");
  await choose(page, "Choose photos", ADA);
  await see(page, "3 photos enrolled");
});

scenario("missing models are explained before and after a photo is sent", async (page) => {
  await server.call("PUT", "/galleries/photos", {});
  await page.goto(tabOf("photos", "enrol"));
  await see(page.getByRole("note"), "facespan models pull");
  await page.getByLabel("Name").fill("Ada");
  await choose(page, "Choose photos", ADA);
  await see(page, "Paused: 3 photos left");
  await see(page.getByRole("alert"), "The face models are missing");
  await press(page, "Stop");

  await follow(page, "Identify");
  await choose(page, "Choose a photo", ADA[0]);
  await see(page.getByRole("alert"), "--models-dir");
});
