// One server and one browser for a file of tests, and a fresh page for each test.

import assert from "node:assert/strict";
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { after, test } from "node:test";
import { DESKTOP, launch } from "./browser.js";
import { startServer } from "./server.js";

/** @import { BrowserContextOptions, Page } from "playwright-core" */

/** Generous, since a test may share its machine. */
const PATIENCE_MILLISECONDS = 60_000;

/** @param {Parameters<typeof startServer>[0] & { camera?: string }} options `camera` is a JPEG. */
export async function suite({ camera, ...options } = {}) {
  const server = await startServer(options);
  after(server.stop);
  const film = camera && join(server.folder, "camera.mjpeg");
  if (film) await copyFile(camera, film);
  const browser = await launch(film);
  after(() => browser.close());

  /**
   * A test that also fails if a script throws, the page breaks its policy, or it calls another host.
   * @param {string} title
   * @param {(page: Page) => Promise<void>} use
   * @param {BrowserContextOptions} device
   */
  const scenario = (title, use, device = DESKTOP) =>
    test(title, async (t) => {
      const page = await browser.newPage({ baseURL: server.url, ...device });
      t.after(() => page.context().close());
      page.setDefaultTimeout(PATIENCE_MILLISECONDS);
      /** @type {string[]} */
      const faults = [];
      page.on("pageerror", (error) => faults.push(String(error.stack)));
      page.on("console", (message) => {
        const isRefusal = message.text().startsWith("Failed to load resource");
        if (message.type() === "error" && !isRefusal) faults.push(message.text());
      });
      page.on("request", (request) => {
        if (new URL(request.url()).origin !== server.url) faults.push(request.url());
      });
      await use(page).finally(() => assert.deepEqual(faults, []));
    });
  return { server, scenario };
}
