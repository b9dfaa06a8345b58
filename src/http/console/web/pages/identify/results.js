// What an identification found.

import { button } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { emptyState } from "../../ui/feedback.js";
import { count, name, score } from "../../ui/format.js";
import { cutOut } from "../../ui/picture.js";

/** @import { Candidate, IdentifiedFace, Schemas } from "../../api/types.js" */
/** @import { Crops } from "../../ui/crops.js" */
/** @import { Mark } from "../../ui/picture.js" */
/** @typedef {{ open: (subject: string) => void, enrol: () => void }} Actions */

/** @type {(faces: IdentifiedFace[], choose?: (index: number) => void) => Mark[]} */
export const marksOf = (faces, choose) =>
  faces.flatMap(({ box, subject }, index) => {
    if (!box) return [];
    const onclick = choose && (() => choose(index));
    return { box, onclick, label: subject ?? "unknown", tone: subject ? "named" : "unknown" };
  });

/** @param {Schemas["Identification"]} answer */
export function verdict({ faces, method, exact }) {
  const named = faces.filter((face) => face.subject).length;
  const how = method.toUpperCase() + (exact ? "" : ", approximate");
  return `${count(faces.length, "face")} · ${named} named · ${how}`;
}

/**
 * Named faces first, then from left to right, which holds still while the camera runs.
 * @param {IdentifiedFace[]} faces
 * @param {HTMLElement[]} cards One for each face.
 */
export function inOrder(faces, cards) {
  if (faces.length === 0) return noFace();
  return faces
    .map(({ subject, box }, index) => ({
      group: subject ? 0 : 1,
      x: box?.x ?? 0,
      card: cards[index],
    }))
    .sort((a, b) => a.group - b.group || a.x - b.x)
    .map(({ card }) => card);
}

const noFace = () =>
  h(
    "div.card",
    emptyState(
      "person",
      "No face found",
      "Try a sharper picture, with the face nearer and turned to the camera.",
    ),
  );

/**
 * @param {IdentifiedFace} face
 * @param {CanvasImageSource | null} source The picture that it is in.
 * @param {Crops} [crops] Absent if the key may not see enrolled faces.
 * @param {Actions} [actions]
 */
export function faceCard(face, source, crops, actions) {
  const title = face.subject ? name(face.subject) : "Unknown";
  return h(
    `article.card.face.${face.subject ? "named" : "unknown"}`,
    { tabIndex: -1 },
    h(
      "div.row.heading",
      cutOut(source, face.box),
      h("div.grow", h("h2", title), h("small", explanation(face))),
      !face.subject && actions && button("Enrol", actions.enrol, { icon: "enrol", tone: "quiet" }),
    ),
    crops &&
      face.candidates.length > 0 &&
      h(
        "ol.candidates",
        { ariaLabel: "Candidates" },
        ...face.candidates.map((it) => candidateRow(it, face, crops, actions)),
      ),
  );
}

/** @param {IdentifiedFace} face */
function explanation(face) {
  if (face.score === null) return "Nobody is enrolled";
  const figures = `Score ${score(face.score)} · threshold ${score(face.threshold)}`;
  const outdone = !face.subject && face.score > face.threshold;
  return outdone
    ? `${figures}. Its best candidate fits another face better, or is in doubt.`
    : figures;
}

/**
 * @param {Candidate} candidate
 * @param {IdentifiedFace} face
 * @param {Crops} crops
 * @param {Actions} [actions]
 */
function candidateRow(candidate, face, crops, actions) {
  const { subject } = candidate;
  const gauge = h("span.gauge");
  gauge.style.setProperty("--score", String(candidate.score));
  gauge.style.setProperty("--threshold", String(face.threshold));
  return h(
    subject === face.subject ? "li.chosen" : "li",
    crops.face(candidate.face_id),
    actions
      ? h("button.name", { type: "button", onclick: () => actions.open(subject) }, name(subject))
      : h("span.name", name(subject)),
    gauge,
    h("span.figure", score(candidate.score)),
  );
}
