// Modal dialogs. The browser keeps the focus inside one, and gives it back afterwards.

import { button, form, iconButton } from "./controls.js";
import { h } from "./dom.js";

/** @import { Children } from "./dom.js" */

let dialogs = 0;

/**
 * @param {Children} title
 * @param {Children} content
 * @param {"narrow" | "wide"} width
 */
export function openDialog(title, content, width = "narrow") {
  const open = new AbortController();
  /** @type {() => void} */
  const close = () => dialog.close();
  const heading = h("h2.grow", { id: `dialog-${++dialogs}` }, title);
  const dialog = h(
    `dialog.${width}`,
    h("div.stack", h("div.row.heading", heading, iconButton("close", "Close", close)), content),
  );
  dialog.setAttribute("aria-labelledby", heading.id);
  dialog.onclose = () => {
    dialog.remove();
    open.abort();
  };
  document.body.append(dialog);
  dialog.showModal();
  return { close, heading, signal: open.signal };
}

/**
 * Asks, then acts, and stays open to show a failure. Resolves to whether the action was done.
 * @param {object} question
 * @param {Children} question.title
 * @param {Children} question.content
 * @param {string} question.action
 * @param {boolean} [question.danger]
 * @param {() => unknown} submit
 * @returns {Promise<boolean>}
 */
export function ask({ title, content, action, danger = false }, submit) {
  return new Promise((resolve) => {
    /** @type {Promise<unknown> | undefined} */
    let attempt;
    const run = async () => {
      cancel.disabled = true;
      attempt = Promise.resolve().then(submit);
      await attempt.finally(() => (cancel.disabled = false));
      dialog.close();
    };
    const cancel = button("Cancel", () => dialog.close());
    const confirm = button(action, "submit", { tone: danger ? "danger" : "primary" });
    const body = form(run, content, [cancel, confirm]);
    const dialog = openDialog(title, body);
    (body.querySelector("input") ?? (danger ? cancel : confirm)).focus();
    // Closing the dialog does not call back what has been sent, so the answer waits for it.
    dialog.signal.onabort = () =>
      resolve(
        attempt?.then(
          () => true,
          () => false,
        ) ?? false,
      );
  });
}

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}
