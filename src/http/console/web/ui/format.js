// Numbers, dates and messages, as people read them.

import { h } from "./dom.js";

/** @type {(amount: number, one: string, many?: string) => string} */
export const count = (amount, one, many = `${one}s`) =>
  `${amount.toLocaleString("en")} ${amount === 1 ? one : many}`;

/** @param {number} share */
export const percent = (share) => `${(100 * share).toFixed(2)}%`;

/** @param {number} value */
export const score = (value) => value.toFixed(2).replace("-", "−");

/** @param {string} timestamp */
export const date = (timestamp) =>
  new Date(timestamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/**
 * A name, set apart so that right-to-left text cannot reorder the words around it.
 * @param {string} text
 */
export const name = (text) => h("bdi", text);

/**
 * A message of the server's as a sentence, with `quoted` words set as code.
 * @param {string} message
 */
export function sentence(message) {
  const capitalised = message.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1));
  const parts = capitalised.replace(/\.?$/, ".").split(/`([^`]+)`/);
  return parts.map((part, index) => (index % 2 ? h("code", part) : part));
}
