// Real photos, the models, and the camera.

import assert from "node:assert/strict";
import { readFile, readdir } from "node:fs/promises";
import {
  DESKTOP,
  PHONE,
  button,
  choose,
  drop,
  follow,
  press,
  see,
  tabOf,
  topDialog,
} from "./support/browser.js";
import { storedSideways } from "./support/exif.js";
import { asset } from "./support/server.js";
import { suite } from "./support/suite.js";

/** @import { Page } from "playwright-core" */

/** @param {string} name */
const photo = (name) => asset(`data/photos/${name}.jpg`);

const [person] = (await readdir(asset("data/lfw/people"))).sort();
const [shot] = (await readdir(asset(`data/lfw/people/${person}`))).sort();
const camera = asset(`data/lfw/people/${person}/${shot}`);
const { server, scenario } = await suite({ models: asset("models"), camera });
await server.enrol("known", "Barack", photo("obama"));

/**
 * Asserts that the boxes lie over the photo where the API puts them.
 * @param {Page} page
 * @param {Buffer<ArrayBuffer>} buffer
 */
async function checkBoxes(page, buffer) {
  const { faces } = await server.call("POST", "/galleries/known/identify", buffer);
  await page.goto(tabOf("known", "identify"));
  await choose(page, "Choose a photo", { name: "photo", mimeType: "", buffer });
  const image = page.getByRole("img", { name: "The photo" });
  const scale = await image.evaluate(
    (/** @type {HTMLImageElement} */ it) => it.width / it.naturalWidth,
  );
  const frame = await image.boundingBox();
  assert(frame && faces.length > 0);
  for (const [index, { box }] of faces.entries()) {
    const drawn = await page.locator(".box").nth(index).boundingBox();
    assert(drawn);
    const found = [drawn.x - frame.x, drawn.y - frame.y, drawn.width, drawn.height];
    const wanted = [box.x, box.y, box.width, box.height].map((value) => value * scale);
    assert(
      found.every((value, side) => Math.abs(value - wanted[side]) < 2),
      `${found} is not ${wanted}`,
    );
  }
}

for (const [screen, device] of Object.entries({ desktop: DESKTOP, phone: PHONE })) {
  scenario(
    `boxes and names lie on their faces, on a ${screen}`,
    async (page) => {
      await checkBoxes(page, await readFile(photo("two_people")));
      const labels = await page.locator(".box").allTextContents();
      assert.deepEqual(labels.sort(), ["Barack", "unknown"]);
    },
    device,
  );
}

for (const format of /** @type {const} */ (["jpeg", "webp"])) {
  scenario(`boxes follow a ${format} that its EXIF turns`, async (page) => {
    await checkBoxes(page, await storedSideways(page, photo("two_people"), format));
    const frame = await page.locator(".frame").boundingBox();
    assert(frame && frame.width > frame.height);
  });
}

scenario("a format that the browser cannot show is still identified", async (page) => {
  await page.goto(tabOf("known", "identify"));
  await drop(page, [asset("data/orl/s1/1.pgm")]);
  await see(page, "This browser cannot show the file");
  await see(page, "1 face · 0 named");
});

scenario("the face that is picked is the one enrolled", async (page) => {
  const buffer = await readFile(photo("two_people"));
  /** @type {{ faces: { box: { x: number } }[] }} */
  const { faces } = await server.call("POST", "/detect", buffer);
  const fromLeft = faces.map(({ box }) => box).sort((a, b) => a.x - b.x);
  await server.call("PUT", "/galleries/picked", {});
  await page.goto(tabOf("picked", "enrol"));
  for (const [place, subject] of ["Left", "Right"].entries()) {
    await page.getByLabel("Name").fill(subject);
    await choose(page, "Choose photos", photo("two_people"));
    await press(page, "Pick the face");
    await press(page, `Face ${place + 1}`);
    await see(page.locator(".faces"), subject);
    const enrolled = await server.call("GET", `/galleries/picked/subjects/${subject}`);
    assert.deepEqual(enrolled.faces[0].box, fromLeft[place]);
  }
});

scenario("a stranger can be given a name", async (page) => {
  await server.enrol("growing", "Barack", photo("obama"));
  await page.goto(tabOf("growing", "identify"));
  await choose(page, "Choose a photo", photo("two_people"));
  await press(page, "Enrol");
  await topDialog(page).getByLabel("Name").fill("Joe");
  await press(topDialog(page), "Enrol");
  await see(page, "2 faces · 2 named");
});

scenario(
  "the camera enrols and identifies, and goes off when it is left",
  async (page) => {
    const holdTrack = () =>
      page
        .locator("video")
        .evaluateHandle(
          (/** @type {HTMLVideoElement} */ video) =>
            /** @type {MediaStream} */ (video.srcObject).getTracks()[0],
        );
    await server.enrol("door", "Barack", photo("obama"));
    await page.goto(tabOf("door", "identify"));
    await press(page, "Use the camera");
    await see(page.locator(".boxes"), "unknown");
    const first = await holdTrack();

    await follow(page, "Enrol");
    assert.equal(await first.evaluate((track) => track.readyState), "ended");
    await page.getByLabel("Name").fill("Visitor");
    await page.getByLabel("If a photo has several faces").selectOption("central");
    await press(page, "Use the camera");
    await press(page, "Take a photo");
    await see(page, "1 photo enrolled");

    await follow(page, "Identify");
    await press(page, "Use the camera");
    await see(page.locator(".boxes"), "Visitor");
    const second = await holdTrack();
    await press(page, "Freeze");
    await button(page.locator(".boxes"), "Visitor").waitFor();
    assert.equal(await second.evaluate((track) => track.readyState), "ended");
  },
  { ...DESKTOP, permissions: ["camera"] },
);

scenario(
  "a camera that is denied says how to allow it",
  async (page) => {
    await page.goto(tabOf("known", "identify"));
    await press(page, "Use the camera");
    await see(page.getByRole("alert"), "Allow this site to use the camera");
  },
  { ...DESKTOP, permissions: [] },
);
