// Builds elements. A string only ever becomes a text node, so a name cannot become markup.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Child | (Child | Child[])[]} Children */

/**
 * `h("a.button", { href }, "Open")`: a tag with its classes, then properties and children.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag | `${Tag}.${string}`} selector
 * @param {(Children | Partial<HTMLElementTagNameMap[NoInfer<Tag>]>)[]} parts
 */
export function h(selector, ...parts) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(/** @type {Tag} */ (tag));
  if (classes.length) element.classList.add(...classes);
  for (const part of parts) {
    if (part?.constructor === Object) Object.assign(element, part);
    else element.append(...nodes([/** @type {Children} */ (part)]));
  }
  return element;
}

/**
 * Replaces what an element holds.
 * @param {Element} element
 * @param {Children[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...nodes(children));
}

/** @param {Children[]} children */
const nodes = (children) => children.flat(2).flatMap((child) => child || []);

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * For work of which only the newest matters: each call aborts the signal that the last one gave.
 * @param {AbortSignal[]} parents Abort them all.
 */
export function latest(...parents) {
  let controller = new AbortController();
  return () => {
    controller.abort();
    controller = new AbortController();
    return AbortSignal.any([controller.signal, ...parents]);
  };
}

/**
 * An address for a blob, valid until the signal is aborted.
 * @param {Blob} blob
 * @param {AbortSignal} signal
 */
export function blobAddress(blob, signal) {
  signal.throwIfAborted();
  const address = URL.createObjectURL(blob);
  signal.addEventListener("abort", () => URL.revokeObjectURL(address));
  return address;
}

/**
 * @param {Blob} blob
 * @param {string} name The browser replaces what a file's name cannot hold.
 */
export function download(blob, name) {
  h("a", { href: blobAddress(blob, AbortSignal.timeout(60_000)), download: name }).click();
}
