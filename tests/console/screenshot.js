// Makes docs/console.png from the drawn faces in examples/faces.
// Usage: node tests/console/screenshot.js MODELS_DIR

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { choose, launch, see, tabOf } from "./support/browser.js";
import { ROOT, sample, startServer } from "./support/server.js";

const PROBES = { ada: "Ada", stranger: "unknown" };

const server = await startServer({ models: process.argv[2] });
const browser = await launch();
try {
  await server.enrolSamples("staff", "photo");
  const page = await browser.newPage({
    baseURL: server.url,
    viewport: { width: 1100, height: 704 },
  });

  const files = Object.keys(PROBES).map((name) => readFile(sample(`probe/${name}.png`), "base64"));
  const images = (await Promise.all(files)).map(
    (data) => `<img src="data:image/png;base64,${data}">`,
  );
  await page.setContent(`<p style="display: inline-flex">${images.join("")}</p>`);
  const buffer = await page.locator("p").screenshot();

  await page.goto(tabOf("staff", "identify"));
  await choose(page, "Choose a photo", { name: "pair.png", mimeType: "image/png", buffer });
  await see(page, "2 faces");
  // The models were not made for drawings, so the picture is checked before it is kept.
  const fromLeft = await page
    .locator(".box")
    .evaluateAll((boxes) =>
      boxes
        .sort((a, b) => a.getBoundingClientRect().x - b.getBoundingClientRect().x)
        .map((box) => box.textContent),
    );
  assert.deepEqual(fromLeft, Object.values(PROBES));

  await page.locator(".candidates canvas").nth(5).waitFor();
  await page.mouse.move(0, 0);
  await page.screenshot({ path: join(ROOT, "docs/console.png") });
} finally {
  await browser.close();
  await server.stop();
}
