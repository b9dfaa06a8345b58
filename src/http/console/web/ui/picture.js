// A photo or a video, with boxes over its faces.

import { blankCrop } from "./crops.js";
import { blobAddress, fill, h } from "./dom.js";
import { withObeyedExif } from "./webp.js";

/** @import { Rect } from "../api/types.js" */
/** @typedef {{ width: number, height: number }} Size */
/** @typedef {{ box: Rect, label: string, tone: "named" | "unknown" | "open", onclick?: () => void }} Mark */

const CUT_SIDE = 128;

/**
 * Null for a format that the server may read but the browser does not, such as HEIC or TIFF.
 * @param {Blob} file
 * @param {AbortSignal} signal
 */
export async function loadPhoto(file, signal) {
  try {
    const src = blobAddress(await withObeyedExif(file), signal);
    const image = h("img", { src, alt: "The photo" });
    await image.decode();
    return image;
  } catch {
    return null;
  }
}

/**
 * @param {HTMLImageElement | null} photo
 * @param {Mark[]} marks
 */
export function markedPhoto(photo, marks) {
  const size = photo ? { width: photo.naturalWidth, height: photo.naturalHeight } : around(marks);
  const stand = h("p.unseen", "This browser cannot show the file. The boxes mark its faces.");
  const { element, mark } = picture(photo ?? stand);
  mark(size, marks);
  return element;
}

/** @param {HTMLElement} media */
export function picture(media) {
  const layer = h("div.boxes");
  const frame = h("div.frame", media, layer);
  return {
    element: h("div.stage", frame),
    /** @type {(size: Size, marks: Mark[]) => void} */
    mark(size, marks) {
      frame.style.setProperty("--shape", String(size.width / size.height));
      fill(layer, ...marks.map((mark) => boxOf(mark, size)));
    },
  };
}

/**
 * @param {Mark} mark
 * @param {Size} size
 */
function boxOf({ box, label, tone, onclick }, { width, height }) {
  const element = onclick ? h("button", { type: "button", onclick }) : h("div");
  element.classList.add("box", tone);
  element.classList.toggle("low", box.y + box.height > 0.92 * height);
  element.append(h("bdi", label));
  Object.assign(element.style, {
    left: `${(100 * box.x) / width}%`,
    top: `${(100 * box.y) / height}%`,
    width: `${(100 * box.width) / width}%`,
    height: `${(100 * box.height) / height}%`,
  });
  return element;
}

/**
 * A guess at the size of a photo that cannot be seen.
 * @param {Mark[]} marks
 */
const around = (marks) => ({
  width: 1.25 * Math.max(4, ...marks.map(({ box }) => box.x + box.width)),
  height: 1.25 * Math.max(3, ...marks.map(({ box }) => box.y + box.height)),
});

/**
 * The square around one face of a picture.
 * @param {CanvasImageSource | null} source
 * @param {Rect | null} box
 */
export function cutOut(source, box) {
  if (!source || !box) return blankCrop();
  const side = Math.max(box.width, box.height);
  const [x, y] = [box.x + (box.width - side) / 2, box.y + (box.height - side) / 2];
  const canvas = h("canvas", { width: CUT_SIDE, height: CUT_SIDE });
  canvas.getContext("2d")?.drawImage(source, x, y, side, side, 0, 0, CUT_SIDE, CUT_SIDE);
  return h("span.crop", canvas);
}
