// How a gallery and the server are doing.

import { GalleryApi, readiness } from "../api/calls.js";
import { server, sleep } from "../api/client.js";
import { fill, h } from "../ui/dom.js";
import { notice } from "../ui/feedback.js";
import { count, sentence } from "../ui/format.js";
import { PIPELINES } from "./terms.js";

/** @import { Gallery } from "../api/types.js" */

const POLL_MILLISECONDS = 1000;

/** @param {Gallery} gallery */
const isSettled = ({ state, revision, trained_revision }) =>
  state === "unavailable" || (state === "ready" && trained_revision === revision);

/** @param {Gallery} gallery */
export function stateBadge(gallery) {
  if (gallery.state === "unavailable") return h("span.badge.dot.danger", "Unavailable");
  if (isSettled(gallery)) return h("span.badge.dot.success", "Trained");
  return h("span.badge.dot.warning", gallery.state === "loading" ? "Loading" : "Training");
}

/** @param {Gallery} gallery */
export const summary = ({ subjects, faces, pipeline }) =>
  [PIPELINES[pipeline][0], count(subjects, "subject"), count(faces, "face")].join(" · ");

/**
 * Draws a gallery now, and again whenever it may have changed.
 * @param {Gallery} gallery
 * @param {(gallery: Gallery) => void} draw
 * @param {AbortSignal} signal
 */
export function follow(gallery, draw, signal) {
  const refresh = async () => {
    const latest = await new GalleryApi(gallery.name).show(signal);
    draw(latest);
    return isSettled(latest);
  };
  draw(gallery);
  watch(refresh, isSettled(gallery), signal);
}

/**
 * Runs `refresh` after each write, and again until it reports that all is settled, at most once a
 * second. A page at rest makes no calls.
 * @param {() => Promise<boolean>} refresh
 * @param {boolean} settled Whether it is so now.
 * @param {AbortSignal} signal
 */
function watch(refresh, settled, signal) {
  let [stale, running] = [false, false];
  const run = async () => {
    stale = true;
    if (running) return;
    running = true;
    while (stale && !signal.aborted) {
      stale = false;
      // The page's own calls report a server that is away.
      if (!(await refresh().catch(() => true))) stale = true;
      await sleep(POLL_MILLISECONDS);
    }
    running = false;
  };
  server.addEventListener("change", run, { signal });
  if (!settled) run();
}

/**
 * Says so while the server lacks the models that photos need.
 * @param {AbortSignal} signal
 */
export function modelsNotice(signal) {
  const slot = h("div.slot");
  const warning = notice(
    "warning",
    "The face models are not loaded yet, so photos cannot be enrolled or identified",
    sentence(
      "The server fetches them (11 MB) when it starts. If it cannot reach huggingface.co, run " +
        "`facespan models pull` where that works, and give it the folder as `--models-dir`. " +
        "Galleries of cropped faces, pixels or vectors need no models",
    ),
  );
  const refresh = async () => {
    const { runtime } = await readiness(signal);
    if (runtime || !slot.hasChildNodes()) fill(slot, !runtime && warning);
    return Boolean(runtime);
  };
  watch(refresh, false, signal);
  return slot;
}
