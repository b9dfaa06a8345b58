// Enrolled faces. An <img> cannot send the key, so they are fetched and drawn, once they are in view.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { GalleryApi } from "../api/calls.js" */
/** @import { Subject } from "../api/types.js" */

/** The camera asks for the same few faces many times a second. */
const MOST_REMEMBERED = 200;

export const blankCrop = () => h("span.crop", icon("person"));

export class Crops {
  /** @type {Map<string, ImageBitmap>} */
  #remembered = new Map();
  #api;
  #signal;

  /**
   * @param {GalleryApi} api
   * @param {AbortSignal} signal
   */
  constructor(api, signal) {
    this.#api = api;
    this.#signal = signal;
  }

  /** @param {string} id */
  face(id) {
    const bitmap = this.#remembered.get(id);
    return bitmap ? h("span.crop", canvasOf(bitmap)) : this.#whenSeen(async () => id);
  }

  /**
   * A subject's first face. A vector has no box, and no image.
   * @param {Pick<Subject, "faces">} subject
   */
  first({ faces: [face] }) {
    return face?.box ? this.face(face.id) : blankCrop();
  }

  /** @param {string} name */
  portrait(name) {
    return this.#whenSeen(async () => (await this.#api.subject(name, this.#signal)).faces[0].id);
  }

  /** @param {() => Promise<string>} findId */
  #whenSeen(findId) {
    const element = blankCrop();
    const observer = new IntersectionObserver(async (entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      try {
        fill(element, canvasOf(await this.#fetch(await findId())));
      } catch {
        // It may have been erased meanwhile; the blank stays.
      }
    });
    observer.observe(element);
    return element;
  }

  /** @param {string} id */
  async #fetch(id) {
    const bitmap = await createImageBitmap(await this.#api.faceImage(id, this.#signal));
    if (this.#remembered.size >= MOST_REMEMBERED) this.#remembered.clear();
    this.#remembered.set(id, bitmap);
    return bitmap;
  }
}

/** @param {ImageBitmap} bitmap */
function canvasOf(bitmap) {
  const canvas = h("canvas", { width: bitmap.width, height: bitmap.height });
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
  return canvas;
}
