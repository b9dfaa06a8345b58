// The camera. It is on only while it is shown.

import { Problem } from "../api/client.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { picture } from "./picture.js";

/** @type {Record<string, string>} By the name of the browser's error. */
const ADVICE = {
  NotAllowedError: "allow this site to use the camera, in the browser's address bar or settings",
  NotFoundError: "none was found; connect one, or choose a photo instead",
};

/** Which way a phone's camera faces. It is kept from one use to the next. */
let facingMode = "user";

/**
 * @param {AbortSignal} signal Turns the camera off.
 * @param {() => void} reopen Called when the user turns to the other camera.
 */
export async function openCamera(signal, reopen) {
  const stream = await streamUntil(signal);
  const video = h("video", { srcObject: stream, muted: true, playsInline: true });
  await video.play();
  const view = picture(video);
  view.mark({ width: video.videoWidth, height: video.videoHeight }, []);

  const turn = () => {
    facingMode = facingMode === "user" ? "environment" : "user";
    reopen();
  };
  const canTurn = Boolean(stream.getVideoTracks()[0].getSettings().facingMode);
  signal.throwIfAborted();
  return {
    ...view,
    turnButton: canTurn && button("Turn round", turn),
    snap: () => snap(video, stream),
  };
}

/** @param {AbortSignal} signal */
async function streamUntil(signal) {
  if (!isSecureContext) {
    throw new Problem("camera", "browsers offer it only to pages on `https://` or `localhost`");
  }
  const stream = await navigator.mediaDevices
    .getUserMedia({ video: { facingMode, width: 1280, height: 720 } })
    .catch((/** @type {Error} */ error) => {
      throw new Problem("camera", ADVICE[error.name] ?? "close any other program that uses it");
    });
  const stop = () => stream.getTracks().forEach((track) => track.stop());
  // The user may have left while the browser asked for permission.
  if (signal.aborted) stop();
  signal.throwIfAborted();
  signal.addEventListener("abort", stop);
  return stream;
}

/**
 * @param {HTMLVideoElement} video
 * @param {MediaStream} stream
 */
async function snap(video, stream) {
  if (!stream.active) throw new Problem("camera", "it was disconnected; start it again");
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  canvas.getContext("2d")?.drawImage(video, 0, 0);
  const jpeg = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.9 });
  return { canvas, file: new File([jpeg], "camera.jpg", { type: jpeg.type }) };
}
