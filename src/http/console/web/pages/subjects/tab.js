// Browsing and searching the subjects. The server does both, so the page never holds more than
// one screenful, however large the gallery.

import { codeOf } from "../../api/client.js";
import { galleryAddress } from "../../route.js";
import { button, input, link } from "../../ui/controls.js";
import { Crops } from "../../ui/crops.js";
import { fill, h, latest } from "../../ui/dom.js";
import { emptyState, failure } from "../../ui/feedback.js";
import { count, name } from "../../ui/format.js";
import { icon } from "../../ui/icons.js";
import { openSubject } from "./details.js";

/** @import { Subject } from "../../api/types.js" */
/** @import { Context } from "../gallery.js" */

const PAGE_SIZE = 48;
const TYPING_PAUSE_MILLISECONDS = 150;

/** @param {Context} context */
export async function subjectsTab(context) {
  const { api, signal } = context;
  const nextLoad = latest(signal);
  const search = input({
    type: "search",
    placeholder: "Search by name",
    ariaLabel: "Search by name",
  });
  const [list, place] = [h("div", { tabIndex: -1 }), h("span.muted", { role: "status" })];
  const previous = button("Previous", () => turn(previous, trail.slice(0, -1)), { icon: "back" });
  const next = button("Next", () => turn(next, [...trail, following]), { icon: "next" });
  const pager = h("nav.row.pager", { ariaLabel: "Pages" }, previous, place, next);
  /** @type {(string | null)[]} The cursors that lead to this page. */
  let trail = [null];
  /** @type {string | null} */
  let following = null;

  /** @type {(cursors: typeof trail) => Promise<void>} */
  async function load(cursors) {
    const signal = nextLoad();
    try {
      const query = { search: search.value.trim(), cursor: cursors.at(-1), limit: PAGE_SIZE };
      const { subjects, next_cursor } = await api.subjects({ query, signal });
      if (subjects.length === 0 && cursors.length > 1) return await load(cursors.slice(0, -1));
      [trail, following] = [cursors, next_cursor];
      const crops = new Crops(api, signal);
      const tiles = subjects.map((subject) => tile(subject, crops));
      fill(list, tiles.length ? h("ul.tiles", tiles) : nobody());
    } catch (error) {
      if (signal.aborted) return;
      // An `enroll` key's gallery comes into being with its first face.
      const isNew = codeOf(error) === "gallery_not_found";
      fill(
        list,
        isNew
          ? nobody()
          : failure(
              error,
              button("Try again", () => load(cursors)),
            ),
      );
    }
    fill(place, `Page ${trail.length}`);
    previous.disabled = trail.length === 1;
    next.disabled = !following;
    pager.hidden = previous.disabled && next.disabled;
  }

  /** @type {(pressed: HTMLButtonElement, cursors: typeof trail) => Promise<void>} */
  async function turn(pressed, cursors) {
    await load(cursors);
    scrollTo(0, 0);
    if (pressed.disabled) list.focus({ preventScroll: true });
  }

  /** @type {(subject: Subject, crops: Crops) => HTMLElement} */
  function tile(subject, crops) {
    const reload = () => load(trail).then(() => list.focus({ preventScroll: true }));
    return h(
      "li",
      h(
        "button.card",
        { type: "button", onclick: () => openSubject(context, subject.subject, reload) },
        crops.first(subject),
        h(
          "span.grow",
          h("strong.name", name(subject.subject)),
          h("small", count(subject.faces.length, "face")),
        ),
      ),
    );
  }

  function nobody() {
    const enrol = link("Enrol people", galleryAddress(api.name, "enrol"), { tone: "primary" });
    return h(
      "div.card",
      search.value.trim()
        ? emptyState("search", "No name contains that", "Try fewer letters.")
        : emptyState(
            "people",
            "Nobody is enrolled yet",
            "Start with a few photos of each person.",
            enrol,
          ),
    );
  }

  let typing = 0;
  search.oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(() => load([null]), TYPING_PAUSE_MILLISECONDS);
  };
  await load(trail);
  return h(
    "div.stack",
    h("div.row.toolbar.sticky", h("div.search", icon("search"), search), h("span.grow"), pager),
    list,
  );
}
