import { h } from "./dom.js";

/** @import { Children } from "./dom.js" */

/**
 * A table that scrolls sideways if it must, from the keyboard too.
 * @param {string} label
 * @param {string[]} headings
 * @param {Children[][]} rows Each starts with the cell that names it.
 */
export function table(label, headings, rows) {
  const head = headings.map((text) => h("th", { scope: "col" }, text));
  /** @type {(content: Children, index: number) => HTMLElement} */
  const cell = (content, index) => {
    const element = h("td", content);
    element.dataset.label = headings[index + 1];
    return element;
  };
  const body = rows.map(([first, ...rest]) =>
    h("tr", h("th", { scope: "row" }, first), ...rest.map(cell)),
  );
  return h(
    "section.card.table",
    { ariaLabel: label, tabIndex: 0 },
    h("table", h("thead", h("tr", head)), h("tbody", body)),
  );
}
