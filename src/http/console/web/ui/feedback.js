// Telling the user what happened, and what to do next.

import { codeOf } from "../api/client.js";
import { byId, h } from "./dom.js";
import { sentence } from "./format.js";
import { icon } from "./icons.js";

/** @import { Problem } from "../api/client.js" */
/** @import { Children } from "./dom.js" */
/** @import { Icon } from "./icons.js" */

const TOAST_MILLISECONDS = 5000;

/** @type {Partial<Record<Problem["code"], string>>} */
const TITLES = {
  camera: "The camera cannot be used",
  disk_full: "The server's disk is full",
  forbidden: "This key may not do that",
  gallery_not_found: "There is no such gallery",
  internal: "The server failed",
  memory_full: "The server's memory is full",
  models_unavailable: "The face models are missing",
  overloaded: "The server is busy",
  unreachable: "The server cannot be reached",
  unsupported_format: "This file is not a photo that can be read",
};

/** @param {unknown} error */
export const reason = (error) => sentence(error instanceof Error ? error.message : String(error));

/**
 * @param {"info" | "warning" | "danger"} tone
 * @param {Children} title
 * @param {Children} text
 * @param {Children} [action]
 */
export function notice(tone, title, text, action) {
  return h(
    `div.notice.${tone}`,
    { role: tone === "danger" ? "alert" : "note" },
    icon(tone === "info" ? "info" : "alert"),
    h("div.grow", title && h("strong", title), h("p", text)),
    action,
  );
}

/**
 * Nothing for work that was called off.
 * @param {unknown} error
 * @param {Children} [action]
 */
export function failure(error, action) {
  if (error instanceof DOMException && error.name === "AbortError") return null;
  const code = codeOf(error);
  return notice("danger", code && TITLES[code], reason(error), action);
}

/**
 * @param {Icon} picture
 * @param {string} title
 * @param {Children} text
 * @param {Children[]} actions
 */
export function emptyState(picture, title, text, ...actions) {
  return h(
    "div.empty",
    h("div.emblem", icon(picture)),
    h("h2", title),
    h("p", text),
    actions.length > 0 && h("div.row", ...actions),
  );
}

/** @param {string} text */
export const waiting = (text) => h("div.empty", h("span.spinner"), h("p", text));

/** @param {Children[]} message */
export function toast(...message) {
  const element = h("div.toast", icon("check"), h("span", ...message));
  byId("toasts").replaceChildren(element);
  setTimeout(() => element.remove(), TOAST_MILLISECONDS);
}
