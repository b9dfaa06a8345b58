// One gallery: its state, and the tabs that the key allows.

import { GalleryApi } from "../api/calls.js";
import { may } from "../api/key.js";
import { galleryAddress } from "../route.js";
import { link } from "../ui/controls.js";
import { fill, h } from "../ui/dom.js";
import { emptyState, notice } from "../ui/feedback.js";
import { name, sentence } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { enrolTab } from "./enrol/tab.js";
import { evaluateTab } from "./evaluate/tab.js";
import { identifyTab } from "./identify/tab.js";
import { settingsTab } from "./settings/tab.js";
import { follow, modelsNotice, stateBadge, summary } from "./status.js";
import { subjectsTab } from "./subjects/tab.js";

/** @import { Access, Gallery, Role } from "../api/types.js" */
/** @import { Icon } from "../ui/icons.js" */

/**
 * @typedef {object} Context What a tab works with.
 * @property {GalleryApi} api
 * @property {Access} access
 * @property {Gallery} [gallery] As it was when the tab opened. Only an administrator may see it.
 * @property {AbortSignal} signal Aborted when the user leaves the tab.
 */

/**
 * @typedef {object} Tab
 * @property {string} label
 * @property {Icon} picture
 * @property {Role} role
 * @property {(context: Context) => HTMLElement | Promise<HTMLElement>} view
 * @property {boolean} [takesPhotos]
 */

/** @type {Tab[]} */
const TABS = [
  {
    label: "Identify",
    picture: "identify",
    role: "identify",
    view: identifyTab,
    takesPhotos: true,
  },
  { label: "Enrol", picture: "enrol", role: "enroll", view: enrolTab, takesPhotos: true },
  { label: "Subjects", picture: "people", role: "enroll", view: subjectsTab },
  { label: "Evaluate", picture: "chart", role: "admin", view: evaluateTab },
  { label: "Settings", picture: "settings", role: "admin", view: settingsTab },
];

/** @param {Tab} tab */
const slug = (tab) => tab.label.toLowerCase();

/**
 * @param {string} title
 * @param {string} wanted
 * @param {Access} access
 * @param {AbortSignal} signal
 */
export async function galleryPage(title, wanted, access, signal) {
  const api = new GalleryApi(title);
  const gallery = may(access, "admin") ? await api.show(signal) : undefined;
  const context = { api, access, gallery, signal };
  const tabs = TABS.filter((tab) => may(access, tab.role));
  const current = tabs.find((tab) => slug(tab) === wanted) ?? tabs[0];
  const links = tabs.map((tab) =>
    h("a", icon(tab.picture), tab.label, {
      href: galleryAddress(title, slug(tab)),
      ariaCurrent: tab === current ? "page" : null,
    }),
  );
  const state = gallery && liveState(gallery, signal);
  const takesVectors = current.takesPhotos && gallery?.pipeline === "vector";
  return h(
    "div.stack",
    h("div.row.title", h("h1", name(title)), state?.line),
    tabs.length > 1 && h("nav.tabs", { ariaLabel: "Gallery" }, links),
    state?.trouble,
    current.takesPhotos && gallery?.pipeline === "photo" && modelsNotice(signal),
    takesVectors ? vectorAdvice(title) : await current.view(context),
  );
}

/**
 * @param {Gallery} first
 * @param {AbortSignal} signal
 */
function liveState(first, signal) {
  const [line, trouble] = [h("div.row.grow"), h("div.slot")];
  /** @param {Gallery} gallery */
  const draw = (gallery) => {
    const { detail } = gallery;
    fill(line, stateBadge(gallery), h("span.muted", summary(gallery)));
    fill(trouble, detail && notice("danger", "This gallery cannot be loaded", sentence(detail)));
  };
  follow(first, draw, signal);
  return { line, trouble };
}

/** @param {string} gallery */
function vectorAdvice(gallery) {
  return h(
    "div.card",
    emptyState(
      "code",
      "This gallery takes vectors, not photos",
      sentence(
        'Enrol and identify through the API with `{"vector": […]}`, or import a file of them',
      ),
      link("Read the API", "docs/", { tone: "primary" }),
      link("Import a file", galleryAddress(gallery, "settings")),
    ),
  );
}
