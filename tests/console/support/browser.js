// Chromium, and what a user does in it.

import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** @import { Locator, Page } from "playwright-core" */

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

/** @param {string} [camera] A file named .mjpeg, which the camera then shows. */
export function launch(camera) {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim(),
    args: [
      "--disable-gpu",
      "--use-fake-device-for-media-stream",
      ...(camera ? [`--use-file-for-fake-video-capture=${camera}`] : []),
    ],
  });
}

/** @type {(gallery: string, tab: string) => string} */
export const tabOf = (gallery, tab) => `#/${tab}?${new URLSearchParams({ gallery })}`;

/** @type {(scope: Page | Locator, name: string) => Locator} */
export const button = (scope, name) => scope.getByRole("button", { name, exact: true });

/** @type {(scope: Page | Locator, name: string) => Promise<void>} */
export const press = (scope, name) => button(scope, name).click();

/** @type {(page: Page, name: string) => Promise<void>} */
export async function follow(page, name) {
  const link = page.getByRole("link", { name, exact: true });
  await link.click();
  await link.and(page.locator("[aria-current]")).waitFor();
}

/** @type {(scope: Page | Locator, text: string | RegExp) => Promise<void>} */
export const see = (scope, text) =>
  scope.getByText(text).filter({ visible: true }).first().waitFor();

/** @param {Page} page */
export const topDialog = (page) => page.getByRole("dialog").last();

/** @type {(page: Page, name: string, files: Parameters<Locator["setInputFiles"]>[0]) => Promise<void>} */
export async function choose(page, name, files) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, name)]);
  await chooser.setFiles(files);
}

/**
 * Drags files or folders in from the desktop.
 * @param {Page} page
 * @param {string[]} files
 */
export async function drop(page, files) {
  await page.locator(".target").waitFor();
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files, dragOperationsMask: 1 };
  for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"])) {
    await session.send("Input.dispatchDragEvent", { type, x: 200, y: 400, data });
  }
}

/** @type {(page: Page, key: string) => Promise<void>} */
export async function unlock(page, key) {
  await page.getByLabel("Key", { exact: true }).fill(key);
  await press(page, "Unlock");
}
