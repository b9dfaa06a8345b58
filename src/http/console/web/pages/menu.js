// The links at the top of every page.

import { forgetKey, may, savedKey } from "../api/key.js";
import { HOME, KEYS, currentRoute } from "../route.js";
import { button } from "../ui/controls.js";
import { h } from "../ui/dom.js";

/** @import { Access } from "../api/types.js" */

/** @param {Access} [access] */
export function menu(access) {
  const { keys } = currentRoute();
  const isAdmin = access && may(access, "admin");
  const hasChoice = access && (isAdmin || !access.gallery);
  return [
    hasChoice && h("a", { href: HOME, ariaCurrent: keys ? null : "true" }, "Galleries"),
    isAdmin && h("a", { href: KEYS, ariaCurrent: keys ? "true" : null }, "Keys"),
    h("a", { href: "docs/" }, "API"),
    h("span.grow"),
    access &&
      savedKey() && [
        h("span.badge", `${access.role} key`),
        button("Lock", lock, { tone: "quiet" }),
      ],
  ];
}

/** Reloading also drops every face and name that the page holds. */
function lock() {
  forgetKey();
  history.replaceState(null, "", HOME);
  location.reload();
}
