// A gallery's settings, its training, backups and erasure.

import { HOME, go } from "../../route.js";
import { button, field, form, input } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { fill, h } from "../../ui/dom.js";
import { toast } from "../../ui/feedback.js";
import { name, score } from "../../ui/format.js";
import { discardQueue } from "../enrol/queue.js";
import { follow } from "../status.js";
import { PIPELINES } from "../terms.js";
import { backupForm } from "./backup.js";
import { recognitionForm } from "./recognition.js";
import { retentionForm } from "./retention.js";

/** @import { GalleryApi } from "../../api/calls.js" */
/** @import { Gallery } from "../../api/types.js" */
/** @import { Context } from "../gallery.js" */

/** @param {Context} context */
export async function settingsTab({ api, gallery: known, signal }) {
  const gallery = known ?? (await api.show(signal));
  const erase = button("Erase this gallery", () => eraseGallery(api), {
    icon: "erase",
    tone: "danger",
  });
  return h(
    "div.stack",
    section(
      "Recognition",
      "How candidates are ranked, and how sure a match must be.",
      recognitionForm(api, gallery),
    ),
    section(
      "Training",
      "It follows every change by itself. New faces are recognised even before it ends.",
      training(api, gallery, signal),
    ),
    section("Retention", "A subject is erased with its last face.", retentionForm(api, gallery)),
    section(
      "Backup",
      "An export holds biometric data, and brings back people who were erased since it was made.",
      backupForm(api),
    ),
    section(
      "Erasure",
      "Erases the gallery and everyone in it, for good.",
      h("div.row.actions", erase),
    ),
  );
}

/** @type {(title: string, text: string, body: HTMLElement) => HTMLElement} */
const section = (title, text, body) =>
  h("section.card.setting", h("div", h("h2", title), h("p.muted", text)), body);

/**
 * @param {GalleryApi} api
 * @param {Gallery} first
 * @param {AbortSignal} signal
 */
function training(api, first, signal) {
  const list = h("dl.facts");
  /** @param {Gallery} gallery */
  const draw = (gallery) => {
    const { pipeline, size, dimensions, threshold, revision, trained_revision } = gallery;
    const facts = {
      Takes: [PIPELINES[pipeline][0], size?.join("×")].filter(Boolean).join(", "),
      Features: String(dimensions ?? "–"),
      Threshold: threshold === null ? "–" : score(threshold),
      "Trained on": `revision ${trained_revision} of ${revision}`,
    };
    fill(
      list,
      ...Object.entries(facts).map(([term, value]) => h("div", h("dt", term), h("dd", value))),
    );
  };
  follow(first, draw, signal);
  const train = () => api.train(signal).then(() => toast("Training is up to date"));
  return form(train, list, button("Train now", "submit"));
}

/** @param {GalleryApi} api */
function eraseGallery(api) {
  const typed = input({ required: true });
  const content = [
    h("p", "Every subject and face in it is erased. This cannot be undone."),
    field("Type the gallery's name", typed),
  ];
  ask(
    { title: ["Erase ", name(api.name), "?"], content, action: "Erase", danger: true },
    async () => {
      if (typed.value.trim().normalize() !== api.name) throw new Error("that is not its name");
      await discardQueue(api);
      await api.erase();
      toast("Erased ", name(api.name));
      go(HOME);
    },
  );
}
