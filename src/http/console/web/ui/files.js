// Files from the user: chosen, dropped or pasted.

import { h } from "./dom.js";

/** @typedef {{ file: File, folders: string[] }} Picked `folders` lead down to the file. */

const PHOTO_TYPES = [
  "jpg",
  "jpeg",
  "jfif",
  "png",
  "webp",
  "heic",
  "heif",
  "tif",
  "tiff",
  "bmp",
  "gif",
  "pgm",
  "ppm",
  "pbm",
  "pnm",
];

/** What a file chooser should offer. */
export const PHOTOS = ["image/*", ...PHOTO_TYPES.map((type) => `.${type}`)].join();

/**
 * A file that was singled out is for the server to judge, by its bytes. In a folder, hidden files
 * and other kinds are passed over.
 * @param {Picked} picked
 */
export function isPhoto({ file, folders }) {
  if (folders.length === 0) return true;
  const hidden = [...folders.slice(1), file.name].some((name) => /^(\.|__MACOSX$)/.test(name));
  return !hidden && PHOTO_TYPES.some((type) => file.name.toLowerCase().endsWith(`.${type}`));
}

/**
 * Opens the browser's file chooser.
 * @param {Partial<HTMLInputElement>} properties
 * @param {(picked: Picked[]) => void} take
 */
export function chooseFiles(properties, take) {
  const chooser = h("input", { type: "file", hidden: true }, properties);
  chooser.oncancel = () => chooser.remove();
  chooser.onchange = () => {
    chooser.remove();
    take([...(chooser.files ?? [])].map(withFolders));
  };
  // Safari may lose the choice of an input that is not in the page.
  document.body.append(chooser);
  chooser.click();
}

/** @param {File} file */
const withFolders = (file) => ({ file, folders: file.webkitRelativePath.split("/").slice(0, -1) });

/**
 * Takes what is dropped or pasted anywhere on the page, and lights up `target` meanwhile.
 * @param {HTMLElement} target
 * @param {(picked: Picked[]) => void} take
 * @param {(error: unknown) => void} fail
 * @param {AbortSignal} signal
 */
export function acceptFiles(target, take, fail, signal) {
  /** @param {DataTransfer | null} transfer */
  const receive = (transfer) => {
    target.classList.remove("dropping");
    if (!transfer?.files.length || document.querySelector("dialog")) return;
    filesIn(transfer).then(take, fail);
  };
  addEventListener("dragover", () => target.classList.add("dropping"), { signal });
  addEventListener("dragleave", () => target.classList.remove("dropping"), { signal });
  addEventListener("drop", (event) => receive(event.dataTransfer), { signal });
  addEventListener("paste", (event) => receive(event.clipboardData), { signal });
}

/** @param {DataTransfer} transfer */
async function filesIn(transfer) {
  const found = [...transfer.items].map(async (item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    if (entry?.isDirectory) return walk(entry, []);
    return file ? [{ file, folders: [] }] : [];
  });
  return (await Promise.all(found)).flat();
}

/** @type {(entry: FileSystemEntry, folders: string[]) => Promise<Picked[]>} */
async function walk(entry, folders) {
  if (entry.isFile) {
    const leaf = /** @type {FileSystemFileEntry} */ (entry);
    return [{ file: await new Promise((resolve, reject) => leaf.file(resolve, reject)), folders }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  // A reader gives a folder's entries a hundred at a time.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found.flat();
    for (const child of batch) found.push(await walk(child, [...folders, entry.name]));
  }
}
