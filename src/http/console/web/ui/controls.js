// Buttons, fields and forms.

import { fill, h } from "./dom.js";
import { failure } from "./feedback.js";
import { icon } from "./icons.js";

/** @import { Children } from "./dom.js" */
/** @import { Icon } from "./icons.js" */
/** @typedef {{ icon?: Icon, tone?: "primary" | "danger" | "quiet" | "plain" }} Look */

let hints = 0;

/**
 * @param {string} label
 * @param {(() => unknown) | "submit"} action
 * @param {Look} look
 */
export function button(label, action, { icon: picture, tone = "plain" } = {}) {
  return h(
    `button.button.${tone}`,
    action === "submit" ? { type: "submit" } : { type: "button", onclick: () => action() },
    picture && icon(picture),
    label,
  );
}

/** @type {(picture: Icon, label: string, onclick: () => unknown) => HTMLButtonElement} */
export const iconButton = (picture, label, onclick) =>
  h("button.button.quiet.square", icon(picture), {
    type: "button",
    ariaLabel: label,
    title: label,
    onclick,
  });

/** @type {(label: string, href: string, look?: Look) => HTMLAnchorElement} */
export const link = (label, href, { icon: picture, tone = "plain" } = {}) =>
  h(`a.button.${tone}`, { href }, picture && icon(picture), label);

/**
 * Browsers neither remember nor spell-check it, since either could send a name elsewhere.
 * @param {Partial<HTMLInputElement>} properties
 */
export const input = (properties) =>
  h("input", { type: "text", autocomplete: "off", spellcheck: false }, properties);

/** @type {(value: number | null, properties?: Partial<HTMLInputElement>) => HTMLInputElement} */
export const numberInput = (value, properties) =>
  input({ type: "number", step: "any", defaultValue: String(value ?? ""), ...properties });

/**
 * @param {Record<string, string>} labels By value.
 * @param {string} [chosen]
 */
export function select(labels, chosen) {
  const options = Object.entries(labels).map(([value, label]) =>
    h("option", { value, defaultSelected: value === chosen }, label),
  );
  return h("select", options);
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {Children} [hint]
 */
export function field(label, control, hint) {
  const id = `hint-${++hints}`;
  if (hint) control.setAttribute("aria-describedby", id);
  return h("div.field", h("label", h("span", label), control), hint && h("small", { id }, hint));
}

/**
 * Radio buttons, each with a line that explains it. The first starts chosen.
 * @template {string} Value
 * @param {string} legend
 * @param {Partial<Record<Value, [label: string, hint: string]>>} options
 */
export function choices(legend, options) {
  const entries = /** @type {[Value, [string, string]][]} */ (Object.entries(options));
  const radios = entries.map(([value], index) =>
    input({ type: "radio", name: legend, value, checked: index === 0 }),
  );
  const labels = entries.map(([, [label, hint]], index) =>
    h("label.choice", radios[index], h("span", h("strong", label), h("small", hint))),
  );
  return {
    element: h("fieldset.choices", h("legend", legend), labels),
    value: () => entries[radios.findIndex((radio) => radio.checked)][0],
  };
}

/**
 * A form that runs one submission at a time, and shows why it failed.
 * @param {() => unknown} submit
 * @param {Children} fields
 * @param {Children} buttons
 */
export function form(submit, fields, buttons) {
  const errors = h("div.slot");
  const element = h("form.stack", fields, errors, h("div.row.actions", buttons));
  element.onsubmit = async (event) => {
    event.preventDefault();
    // Disabling the button instead would lose the keyboard's place.
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    fill(errors);
    try {
      await submit();
    } catch (error) {
      fill(errors, failure(error));
    }
    element.ariaBusy = null;
  };
  return element;
}
