// The mistakes that an evaluation found in the gallery itself.

import { button } from "../../ui/controls.js";
import { Crops, blankCrop } from "../../ui/crops.js";
import { h } from "../../ui/dom.js";
import { name, score } from "../../ui/format.js";
import { eraseFace, openSubject } from "../subjects/details.js";

/** @import { Report, Schemas } from "../../api/types.js" */
/** @import { Context } from "../gallery.js" */

/**
 * @param {Context} context
 * @param {Report} report
 */
export function suspects(context, { mislabelled, duplicates }) {
  const { api, gallery, signal } = context;
  const crops =
    gallery?.pipeline === "vector"
      ? { face: blankCrop, portrait: blankCrop }
      : new Crops(api, signal);

  /** @param {string} subject */
  const opener = (subject) =>
    h(
      "button.name",
      { type: "button", onclick: () => openSubject(context, subject) },
      name(subject),
    );

  /** @param {Schemas["Mislabelled"]} face */
  function mislabelledRow({ face_id, subject, resembles, score: theirs, own_score }) {
    const erase = button("Erase the face", async () => {
      if (!(await eraseFace(api, face_id, crops.face(face_id)))) return;
      const done = h("span.badge", { tabIndex: -1 }, "Erased");
      erase.replaceWith(done);
      done.focus();
    });
    const text = resembles
      ? h("p", "Enrolled as ", opener(subject), ", looks like ", opener(resembles))
      : h("p", "Does not look like ", opener(subject));
    const scores = typeof theirs === "number" ? [own_score, theirs] : [own_score];
    const figures = h("small", `Scores ${scores.map(score).join(" and ")}`);
    const likeness = crops.portrait(resembles ?? subject);
    return h("li", crops.face(face_id), likeness, h("div.grow", text, figures), erase);
  }

  /** @param {Schemas["Duplicate"]} pair */
  function duplicateRow({ subjects: [one, other], score: likeness }) {
    const text = h("p", opener(one), " and ", opener(other));
    return h(
      "li",
      crops.portrait(one),
      crops.portrait(other),
      h("div.grow", text, h("small", `Score ${score(likeness)}`)),
    );
  }

  return h(
    "div.plots",
    section("Faces under the wrong name", mislabelled.map(mislabelledRow)),
    section("People enrolled twice", duplicates.map(duplicateRow)),
  );
}

/** @type {(title: string, rows: HTMLElement[]) => HTMLElement} */
const section = (title, rows) =>
  h(
    "section.card.stack",
    h("h2", title),
    rows.length ? h("ul.rows", rows) : h("p.muted", "None found."),
  );
