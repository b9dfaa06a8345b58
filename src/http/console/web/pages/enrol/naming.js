// Whose photos are these? Unless that is plain, the user sees the names before anything is sent.

import { choices, field, input } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { fill, h } from "../../ui/dom.js";
import { count, name } from "../../ui/format.js";

/** @import { Picked } from "../../ui/files.js" */

const MOST_PREVIEWED = 12;

/** @param {Picked} photo */
const fileName = ({ file }) => file.name.replace(/\.[^.]*$/, "");

/**
 * `people/Ada/1.jpg`, `people/Ada/old/1.jpg` and `Ada/1.jpg` are all Ada's.
 * @param {Picked} photo
 */
const folderName = (photo) => photo.folders[1] ?? photo.folders[0] ?? fileName(photo);

/**
 * Resolves to no photos if the user cancels.
 * @param {Picked[]} photos
 * @param {string} typed The name that the user gave beforehand, if any.
 * @param {number} skipped How many other files came with them.
 */
export async function nameFiles(photos, typed, skipped) {
  /** @param {(photo: Picked) => string} nameOf */
  const named = (nameOf) => photos.map((photo) => ({ file: photo.file, subject: nameOf(photo) }));
  const inFolders = photos.some(({ folders }) => folders.length > 0);
  if (typed && !inFolders) return named(() => typed);

  const subject = input({ required: true, value: typed });
  const subjectField = field("Name", subject);
  const rules = { folder: folderName, one: () => subject.value.trim(), file: fileName };
  const rule = choices("Whose photos are they?", {
    ...(inFolders && { folder: ["A folder for each person", "Ada/1.jpg is a photo of Ada."] }),
    one: ["All of one person", "Give the name below."],
    file: ["A file for each person", "Ada.jpg is a photo of Ada."],
  });
  const chosen = () => named(rules[rule.value()]);
  const preview = h("div.slot");
  const update = () => {
    subjectField.hidden = subject.disabled = rule.value() !== "one";
    fill(preview, subject.disabled && previewOf(chosen()));
  };
  rule.element.onchange = update;
  update();

  const title = `Enrol ${count(photos.length, "photo")}`;
  const note = skipped > 0 && h("small", `Skipping ${count(skipped, "hidden or other file")}.`);
  const content = [rule.element, subjectField, preview, note];
  return (await ask({ title, content, action: "Enrol" }, () => {})) ? chosen() : [];
}

/** @param {{ subject: string }[]} photos */
function previewOf(photos) {
  const groups = [...Map.groupBy(photos, ({ subject }) => subject)];
  const badges = groups
    .slice(0, MOST_PREVIEWED)
    .map(([subject, own]) => h("span.badge", name(subject), ` × ${own.length}`));
  return h(
    "div.row.tight",
    h("strong", count(groups.length, "subject")),
    badges,
    groups.length > badges.length && "…",
  );
}
