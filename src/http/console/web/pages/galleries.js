// The list of galleries, and making a new one.

import { GalleryApi, listGalleries } from "../api/calls.js";
import { galleryAddress, go } from "../route.js";
import { button, choices, field, input, numberInput } from "../ui/controls.js";
import { ask } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { emptyState } from "../ui/feedback.js";
import { name } from "../ui/format.js";
import { icon } from "../ui/icons.js";
import { follow, modelsNotice, stateBadge, summary } from "./status.js";
import { PIPELINES } from "./terms.js";

/** @import { Access, Gallery } from "../api/types.js" */

/**
 * @param {Access} access
 * @param {AbortSignal} signal
 */
export async function galleriesPage(access, signal) {
  const { galleries } = await listGalleries(signal);
  const create = button("New gallery", () => createGallery(access, galleries), {
    icon: "plus",
    tone: "primary",
  });
  const isEmpty = galleries.length === 0;
  const needsModels = isEmpty || galleries.some(({ pipeline }) => pipeline === "photo");
  const advice =
    "A gallery is a set of people to recognise. Make one, enrol a few photos of each person, then identify.";
  return h(
    "div.stack",
    h("div.row", h("h1.grow", "Galleries"), !isEmpty && !access.gallery && create),
    needsModels && modelsNotice(signal),
    isEmpty
      ? h("div.card", emptyState("people", "No galleries yet", advice, create))
      : h(
          "ul.cards",
          galleries.map((gallery) => card(gallery, signal)),
        ),
  );
}

/**
 * @param {Gallery} gallery
 * @param {AbortSignal} signal
 */
function card(gallery, signal) {
  const state = h("span");
  follow(gallery, (latest) => fill(state, stateBadge(latest)), signal);
  return h(
    "li",
    h(
      "a.card.stack",
      { href: galleryAddress(gallery.name, gallery.faces ? "identify" : "enrol") },
      h("div.row", h("div.emblem", icon("people")), h("span.grow"), state),
      h("div", h("h2", name(gallery.name)), h("p.muted", summary(gallery))),
    ),
  );
}

/**
 * @param {Access} access
 * @param {Gallery[]} existing
 */
function createGallery(access, existing) {
  const title = input({ required: true, placeholder: "staff", value: access.gallery ?? "" });
  const pipeline = choices("What it takes", PIPELINES);
  const sides = [32, 32].map((side) => numberInput(side, { min: "1", step: "1", required: true }));
  const size = h(
    "fieldset.columns",
    { hidden: true, disabled: true },
    field("Width", sides[0]),
    field("Height", sides[1]),
  );
  pipeline.element.onchange = () => (size.hidden = size.disabled = pipeline.value() !== "pixels");

  const content = [field("Name", title), pipeline.element, size];
  ask({ title: "New gallery", content, action: "Create" }, async () => {
    const wanted = title.value.trim().normalize();
    if (existing.some((gallery) => gallery.name === wanted)) {
      throw new Error("another gallery has that name; choose a different one");
    }
    const gallery = await new GalleryApi(wanted).configure({
      pipeline: pipeline.value(),
      size: size.hidden ? undefined : sides.map((side) => side.valueAsNumber),
    });
    go(galleryAddress(gallery.name, "enrol"));
  });
}
