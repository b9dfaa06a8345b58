// Who is in this photo, or in front of the camera?

import { sleep } from "../../api/client.js";
import { may } from "../../api/key.js";
import { galleryAddress } from "../../route.js";
import { openCamera } from "../../ui/camera.js";
import { button, link, select } from "../../ui/controls.js";
import { Crops } from "../../ui/crops.js";
import { fill, h, latest } from "../../ui/dom.js";
import { emptyState, failure, notice, waiting } from "../../ui/feedback.js";
import { PHOTOS, acceptFiles, chooseFiles, isPhoto } from "../../ui/files.js";
import { loadPhoto, markedPhoto } from "../../ui/picture.js";
import { openSubject } from "../subjects/details.js";
import { METHODS } from "../terms.js";
import { enrolStranger } from "./stranger.js";
import { faceCard, inOrder, marksOf, verdict } from "./results.js";

/** @import { Picked } from "../../ui/files.js" */
/** @import { Context } from "../gallery.js" */

const CANDIDATES = 3;

/** Leaves the server time for its other callers. */
const FRAME_MILLISECONDS = 150;

/** @param {Context} context */
export function identifyTab(context) {
  const { api, access, gallery, signal } = context;
  const nextRun = latest(signal);
  const crops = may(access, "enroll") ? new Crops(api, signal) : undefined;
  const [view, results] = [h("div.target"), h("div.stack.results")];
  const [status, cameraControls] = [h("p.muted", { role: "status" }), h("div.row.slot")];
  const method = select({ "": "The gallery's method", ...METHODS });
  let repeat = () => {};
  Object.assign(method, { ariaLabel: "Method", onchange: () => repeat() });

  /** @type {(file: Blob, signal: AbortSignal) => ReturnType<typeof api.identify>} */
  const identify = (file, signal) =>
    api.identify({ file, signal, query: { top: CANDIDATES, method: method.value } });

  /** Clears what the last photo or the camera left, and calls off its work. */
  function reset() {
    repeat = () => {};
    const advice = "Drop or paste a photo here, or use the camera. It is not stored.";
    fill(view, h("div.dropzone", emptyState("identify", "Who is this?", advice)));
    for (const part of [results, status, cameraControls]) fill(part);
    return nextRun();
  }

  /** @param {Blob} file */
  async function showPhoto(file) {
    const signal = reset();
    repeat = () => showPhoto(file);
    fill(view, h("div.dropzone", waiting("Identifying…")));
    const loading = loadPhoto(file, signal);
    try {
      const [answer, photo] = await Promise.all([identify(file, signal), loading]);
      signal.throwIfAborted();
      const cards = answer.faces.map((face, index) => {
        const actions = crops && {
          open: (/** @type {string} */ subject) => openSubject(context, subject, repeat),
          enrol: () => enrolStranger(api, file, index, repeat),
        };
        return faceCard(face, photo, crops, actions);
      });
      fill(
        view,
        markedPhoto(
          photo,
          marksOf(answer.faces, (index) => cards[index].focus()),
        ),
      );
      fill(results, inOrder(answer.faces, cards));
      fill(status, verdict(answer));
    } catch (error) {
      if (!signal.aborted) fail(error, repeat);
    }
  }

  async function showCamera() {
    const signal = reset();
    try {
      const camera = await openCamera(signal, showCamera);
      const freeze = button("Freeze", async () => {
        start.focus();
        await camera.snap().then(({ file }) => showPhoto(file), fail);
      });
      const stop = button("Stop", () => {
        reset();
        start.focus();
      });
      fill(view, camera.element);
      fill(cameraControls, freeze, stop, camera.turnButton);
      for (; !signal.aborted; await sleep(FRAME_MILLISECONDS)) {
        if (document.hidden) continue;
        const { canvas, file } = await camera.snap();
        const answer = await identify(file, signal);
        const cards = answer.faces.map((face) => faceCard(face, canvas, crops));
        camera.mark(canvas, marksOf(answer.faces));
        fill(results, inOrder(answer.faces, cards));
        // A screen reader speaks at every change.
        if (status.textContent !== verdict(answer)) fill(status, verdict(answer));
      }
    } catch (error) {
      if (!signal.aborted) fail(error, showCamera);
    }
  }

  /** @type {(error: unknown, retry?: () => void) => void} */
  function fail(error, retry) {
    reset();
    fill(results, failure(error, retry && button("Try again", retry)));
  }

  /** @param {Picked[]} picked */
  function take(picked) {
    const photo = picked.find(isPhoto);
    return photo ? showPhoto(photo.file) : fail("there is no photo in that folder");
  }

  const choose = () => chooseFiles({ accept: PHOTOS }, take);
  const start = button("Use the camera", showCamera, { icon: "camera" });
  acceptFiles(view, take, fail, signal);
  reset();

  const enrol = link("Enrol people", galleryAddress(api.name, "enrol"));
  return h(
    "div.stack",
    gallery?.faces === 0 &&
      notice("info", null, "Nobody is enrolled yet, so every face will be unknown.", enrol),
    h(
      "div.row.toolbar",
      button("Choose a photo", choose, { icon: "photo", tone: "primary" }),
      start,
      cameraControls,
      h("span.grow"),
      method,
    ),
    h("div.split", h("div.stack.pinned", view, status), results),
  );
}
