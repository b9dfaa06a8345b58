import { h } from "./dom.js";

/** @import { Children } from "./dom.js" */

/**
 * A table that scrolls sideways, from the keyboard too, where the screen is narrow.
 * @param {string} label
 * @param {string[]} headings
 * @param {Children[][]} rows Each starts with the cell that names it.
 */
export function table(label, headings, rows) {
  const head = headings.map((text) => h("th", { scope: "col" }, text));
  const body = rows.map(([first, ...rest]) =>
    h("tr", h("th", { scope: "row" }, first), ...rest.map((cell) => h("td", cell))),
  );
  return h(
    "section.card.table",
    { ariaLabel: label, tabIndex: 0 },
    h("table", h("thead", h("tr", head)), h("tbody", body)),
  );
}
