// The server turns a WebP as its EXIF says and Chromium does not, so boxes would miss their faces.

const FLAGS = 20;
const HAS_EXIF = 0x08;
const FIRST_CHUNK = 12;
const EXIF_MARK = "Exif\0\0";

/** The orientation comes early, and a JPEG's segment holds no more than about this. */
const MOST_EXIF_BYTES = 65_000;

/**
 * A WebP with EXIF becomes a JPEG with the same EXIF, which every browser obeys. Any other file
 * stays as it is.
 * @param {Blob} file
 */
export async function withObeyedExif(file) {
  if ((await file.slice(8, 16).text()) !== "WEBPVP8X") return file;
  const bytes = new Uint8Array(await file.arrayBuffer());
  const exif = await exifIn(file, new DataView(bytes.buffer));
  if (!exif) return file;

  bytes[FLAGS] &= ~HAS_EXIF;
  const stored = await createImageBitmap(new Blob([bytes]));
  const canvas = new OffscreenCanvas(stored.width, stored.height);
  canvas.getContext("2d")?.drawImage(stored, 0, 0);
  const jpeg = await canvas.convertToBlob({ type: "image/jpeg" });

  const length = 2 + EXIF_MARK.length + exif.size;
  const segment = [Uint8Array.of(0xff, 0xe1, length >> 8, length), EXIF_MARK, exif];
  return new Blob([jpeg.slice(0, 2), ...segment, jpeg.slice(2)], { type: jpeg.type });
}

/**
 * @param {Blob} file
 * @param {DataView} view Of the same bytes.
 */
async function exifIn(file, view) {
  for (let at = FIRST_CHUNK; at + 8 <= file.size;) {
    const [start, size] = [at + 8, view.getUint32(at + 4, true)];
    if ((await file.slice(at, at + 4).text()) === "EXIF") {
      const chunk = file.slice(start, start + Math.min(size, MOST_EXIF_BYTES));
      const isMarked = (await chunk.slice(0, EXIF_MARK.length).text()) === EXIF_MARK;
      return chunk.slice(isMarked ? EXIF_MARK.length : 0);
    }
    at = start + size + (size % 2);
  }
}
