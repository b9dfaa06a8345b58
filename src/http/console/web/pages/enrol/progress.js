// How enrolment is going.

import { galleryAddress } from "../../route.js";
import { button, link } from "../../ui/controls.js";
import { Crops } from "../../ui/crops.js";
import { fill, h } from "../../ui/dom.js";
import { failure } from "../../ui/feedback.js";
import { count, name } from "../../ui/format.js";
import { refusalRow } from "./refusal.js";

/** @import { Context } from "../gallery.js" */
/** @import { Queue } from "./queue.js" */

const MOST_REFUSALS_SHOWN = 100;

/**
 * @param {Context} context
 * @param {Queue} queue
 */
export function progressPanel({ api, signal }, queue) {
  const crops = new Crops(api, signal);
  const heading = h("h2.grow", { tabIndex: -1 });
  const [bar, tally] = [
    h("progress", { ariaLabel: "Photos sent" }),
    h("p.muted", { role: "status" }),
  ];
  const stop = button("Stop", () => queue.stop().then(() => heading.focus()));
  const next = link("Identify a photo", galleryAddress(api.name, "identify"), { icon: "identify" });
  const [blocker, recent, refusals] = [h("div.slot"), h("ul.faces.slot"), h("ul.rows")];
  const more = h("small.slot");
  const attention = h("section.card.stack", h("h2", "Not enrolled"), refusals, more);
  const panel = h(
    "div.stack.results",
    h("section.card.stack", h("div.row", heading, stop, next), bar, tally, blocker, recent),
    attention,
  );

  const showBlocker = keepInStep(blocker, (/** @type {object} */ error) =>
    h(
      "div",
      failure(
        error,
        button("Resume", () => queue.resume()),
      ),
    ),
  );
  const showRecent = keepInStep(recent, (/** @type {Queue["recent"][0]} */ enrolled) =>
    h("li", crops.first(enrolled), h("small.name", name(enrolled.subject))),
  );
  const showRefusals = keepInStep(
    refusals,
    refusalRow.bind(null, queue, () => heading.focus()),
  );

  function draw() {
    const { done, left, added, repeated } = queue;
    const refused = [...queue.refusals];
    panel.hidden = done + left === 0;
    fill(
      heading,
      left === 0
        ? "Done"
        : `${queue.blocker ? "Paused" : "Enrolling"}: ${count(left, "photo")} left`,
    );
    Object.assign(bar, { max: done + left || 1, value: done });
    tally.ariaBusy = String(left > 0);
    fill(tally, tallyOf(queue));
    stop.hidden = left === 0;
    next.hidden = left > 0 || added + repeated === 0;
    attention.hidden = refused.length === 0;
    showBlocker(queue.blocker ? [queue.blocker] : []);
    showRecent(queue.recent);
    showRefusals(refused.slice(0, MOST_REFUSALS_SHOWN));
    const unseen = refused.length - MOST_REFUSALS_SHOWN;
    fill(more, unseen > 0 && `${unseen} more follow, as these are dealt with.`);
  }

  queue.addEventListener("progress", draw, { signal });
  draw();
  return panel;
}

/** @param {Queue} queue */
export const tallyOf = ({ added, repeated, refusals }) => [
  `${count(added, "photo")} enrolled`,
  repeated > 0 && ` · ${repeated} enrolled before`,
  refusals.size > 0 && ` · ${refusals.size} not enrolled`,
];

/**
 * Shows a changing list. Items that stay keep their elements, and so the focus.
 * @template Item
 * @param {HTMLElement} list
 * @param {(item: Item) => HTMLElement} elementOf
 */
function keepInStep(list, elementOf) {
  /** @type {Map<Item, HTMLElement>} */
  let shown = new Map();
  return (/** @type {Item[]} */ items) => {
    const wanted = new Map(items.map((item) => [item, shown.get(item) ?? elementOf(item)]));
    for (const [item, element] of shown) if (!wanted.has(item)) element.remove();
    [...wanted.values()].forEach((element, index) => {
      if (!element.parentNode) list.insertBefore(element, list.children[index] ?? null);
    });
    shown = wanted;
  };
}
