import { readFile } from "node:fs/promises";

/** EXIF whose only tag is orientation 6, a quarter turn. */
const TURN = Buffer.from("4d4d002a00000008000101120003000000010006000000000000", "hex");

/**
 * An upright JPEG as a phone would save it: lying on its side, with a tag that stands it up.
 * @param {import("playwright-core").Page} page
 * @param {string} file
 * @param {"jpeg" | "webp"} format
 */
export async function storedSideways(page, file, format) {
  const address = await page.evaluate(
    async ([base64, format]) => {
      const image = Object.assign(new Image(), { src: `data:image/jpeg;base64,${base64}` });
      await image.decode();
      const canvas = document.createElement("canvas");
      [canvas.width, canvas.height] = [image.height, image.width];
      canvas.getContext("2d")?.rotate(-Math.PI / 2);
      canvas.getContext("2d")?.drawImage(image, -image.width, 0);
      return canvas.toDataURL(`image/${format}`);
    },
    [await readFile(file, "base64"), format],
  );
  const bare = Buffer.from(address.split(",")[1], "base64");
  if (format === "jpeg") {
    const segment = Buffer.from("\xff\xe1\0\x22Exif\0\0", "latin1");
    return Buffer.concat([bare.subarray(0, 2), segment, TURN, bare.subarray(2)]);
  }
  const webp = Buffer.concat([bare, Buffer.from("EXIF\x1a\0\0\0"), TURN]);
  webp.writeUInt32LE(webp.length - 8, 4);
  webp[20] |= 0x08; // The header's flag for EXIF.
  return webp;
}
