// A photo that was refused, and what can be done about it.

import { Problem } from "../../api/client.js";
import { button, iconButton } from "../../ui/controls.js";
import { openDialog } from "../../ui/dialog.js";
import { fill, h } from "../../ui/dom.js";
import { reason, waiting } from "../../ui/feedback.js";
import { count, name, sentence } from "../../ui/format.js";
import { loadPhoto, markedPhoto } from "../../ui/picture.js";

/** @import { Rect } from "../../api/types.js" */
/** @import { Job, Queue, Refusal } from "./queue.js" */

/**
 * @param {Queue} queue
 * @param {() => void} onSettled
 * @param {Refusal} refusal
 */
export function refusalRow(queue, onSettled, refusal) {
  const { job, error } = refusal;
  /** @param {Partial<Job>} [changes] */
  const settle = (changes) => {
    queue.settle(refusal, changes);
    onSettled();
  };
  const [text, remedy] = explain(job, error, settle);
  return h(
    "li",
    h(
      "div.grow",
      h("strong", name(job.subject)),
      " ",
      h("small", name(job.file.name)),
      h("p.muted", text),
    ),
    h(
      "div.row.tight",
      remedy,
      iconButton("close", "Dismiss", () => settle()),
    ),
  );
}

/**
 * Where the server's advice is a query parameter, a button takes its place.
 * @param {Job} job
 * @param {unknown} error
 * @param {(changes: Partial<Job>) => void} resend
 */
function explain(job, error, resend) {
  if (!(error instanceof Problem)) return [reason(error)];
  if (error.boxes.length > 0) {
    const pick = () => pickFace(job, error.boxes, (face) => resend({ face }));
    return [`It shows ${count(error.boxes.length, "face")}.`, button("Pick the face", pick)];
  }
  if (error.code === "duplicate_face") {
    const text = sentence(error.message.replace(/;[^;]*$/, ""));
    return [text, button("Enrol anyway", () => resend({ force: true }))];
  }
  return [reason(error)];
}

/**
 * @param {Job} job
 * @param {Rect[]} boxes Largest first, which is how the server counts them.
 * @param {(index: number) => void} choose
 */
async function pickFace({ subject, file }, boxes, choose) {
  const view = h("div", waiting("Opening the photo…"));
  const dialog = openDialog(["Which face is ", name(subject), "?"], view, "wide");
  const marks = boxes
    .map((box, index) => ({ box, index }))
    .sort((a, b) => a.box.x - b.box.x)
    .map(({ box, index }, place) => ({
      box,
      label: `Face ${place + 1}`,
      tone: /** @type {const} */ ("open"),
      onclick() {
        dialog.close();
        choose(index);
      },
    }));
  fill(view, markedPhoto(await loadPhoto(file, dialog.signal), marks));
}
