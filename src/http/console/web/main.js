// Shows the page that the address names, as far as the key allows.

import { whoami } from "./api/calls.js";
import { server } from "./api/client.js";
import { may } from "./api/key.js";
import { galleriesPage } from "./pages/galleries.js";
import { galleryPage } from "./pages/gallery.js";
import { keysPage } from "./pages/keys.js";
import { menu } from "./pages/menu.js";
import { openGalleryPage, unlockPage } from "./pages/welcome.js";
import { currentRoute } from "./route.js";
import { button } from "./ui/controls.js";
import { closeDialogs } from "./ui/dialog.js";
import { byId, fill, h, latest } from "./ui/dom.js";
import { failure } from "./ui/feedback.js";

/** @import { Access } from "./api/types.js" */

const nextVisit = latest();

async function show() {
  const signal = nextVisit();
  closeDialogs();
  let access;
  try {
    access = await whoami(signal);
    const page = await pageFor(access, signal);
    if (!signal.aborted) present(page, access);
  } catch (error) {
    if (signal.aborted) return;
    const retry = button("Try again", show);
    present(h("div.stack", h("h1", "This page cannot be shown"), failure(error, retry)), access);
  }
}

/**
 * @param {Access} access
 * @param {AbortSignal} signal Aborted when the user leaves the page.
 */
function pageFor(access, signal) {
  const { keys, gallery, tab } = currentRoute();
  if (gallery) return galleryPage(gallery, tab, access, signal);
  if (may(access, "admin")) return (keys ? keysPage : galleriesPage)(access, signal);
  // Only an administrator may list the galleries.
  return access.gallery ? galleryPage(access.gallery, tab, access, signal) : openGalleryPage();
}

/**
 * @param {HTMLElement} page
 * @param {Access} [access]
 */
function present(page, access) {
  const wasOnTabs = document.activeElement?.matches(".tabs a");
  fill(byId("menu"), menu(access));
  fill(byId("page"), page);
  scrollTo(0, 0);

  const heading = page.querySelector("h1");
  const tab = page.querySelector(".tabs [aria-current]");
  document.title = [tab?.textContent, heading?.textContent, "facespan"].filter(Boolean).join(" · ");
  // What had the focus is gone, and the keyboard should not have to start again from the top.
  if (heading) heading.tabIndex = -1;
  const start = page.querySelector("[autofocus]") ?? (wasOnTabs ? tab : heading);
  if (start instanceof HTMLElement) start.focus({ preventScroll: true });
}

server.addEventListener("locked", () => {
  nextVisit();
  closeDialogs();
  present(unlockPage(show));
});
addEventListener("hashchange", show);
// A file that misses its target would otherwise replace the console.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
show();
