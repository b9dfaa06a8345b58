// Enrolling photos, folders and shots from the camera.

import { openCamera } from "../../ui/camera.js";
import { button, field, input, select } from "../../ui/controls.js";
import { fill, h, latest } from "../../ui/dom.js";
import { emptyState, failure } from "../../ui/feedback.js";
import { PHOTOS, acceptFiles, chooseFiles, isPhoto } from "../../ui/files.js";
import { nameFiles } from "./naming.js";
import { progressPanel, tallyOf } from "./progress.js";
import { queueOf } from "./queue.js";

/** @import { Picked } from "../../ui/files.js" */
/** @import { Context } from "../gallery.js" */

/** @param {Context} context */
export function enrolTab(context) {
  const { api, signal } = context;
  const queue = queueOf(api);
  const progress = progressPanel(context, queue);
  // On a phone the panel is out of sight while the camera is in use.
  const tally = h("small");
  queue.addEventListener("progress", () => fill(tally, tallyOf(queue)), { signal });
  const nextCamera = latest(signal);
  const [view, errors] = [h("div.target.stack"), h("div.slot")];
  const subject = input({ required: true, placeholder: "Ada Lovelace" });
  const several = select({
    only: "Let me pick the face",
    largest: "Take the largest face",
    central: "Take the most central face",
  });

  /** @param {unknown} error */
  const fail = (error) => fill(errors, failure(error));

  /** @param {Picked[]} picked */
  async function take(picked) {
    fill(errors);
    const photos = picked.filter(isPhoto);
    if (photos.length === 0) return fail("there are no photos in that folder; choose another");
    const named = await nameFiles(photos, subject.value.trim(), picked.length - photos.length);
    queue.add(named.map((photo) => ({ ...photo, face: several.value })));
    if (dropzone.isConnected) progress.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  const startCamera = button("Use the camera", showCamera, { icon: "camera" });
  const dropzone = h(
    "div.dropzone",
    emptyState(
      "upload",
      "Drop photos or a folder here",
      "A few different photos of each person work best. Only a small crop of the face is kept.",
      button("Choose photos", () => chooseFiles({ accept: PHOTOS, multiple: true }, take), {
        icon: "photo",
        tone: "primary",
      }),
      button("Choose a folder", () => chooseFiles({ webkitdirectory: true }, take), {
        icon: "folder",
      }),
      startCamera,
    ),
  );

  function hideCamera() {
    nextCamera();
    fill(view, dropzone);
    startCamera.focus();
  }

  async function showCamera() {
    fill(errors);
    try {
      const camera = await openCamera(nextCamera(), showCamera);
      const shoot = () => {
        if (!subject.reportValidity()) return;
        camera.snap().then(({ file }) => take([{ file, folders: [] }]), fail);
      };
      const shutter = button("Take a photo", shoot, { icon: "camera", tone: "primary" });
      fill(
        view,
        h("div.row", shutter, button("Stop", hideCamera), camera.turnButton, tally),
        camera.element,
      );
      (subject.value ? shutter : subject).focus();
    } catch (error) {
      fill(view, dropzone);
      fail(error);
    }
  }

  fill(view, dropzone);
  acceptFiles(view, take, fail, signal);
  return h(
    "div.split",
    h(
      "div.stack",
      h(
        "div.columns",
        field("Name", subject, "Or leave it empty, to use the names of folders or files."),
        field("If a photo has several faces", several),
      ),
      errors,
      view,
    ),
    progress,
  );
}
