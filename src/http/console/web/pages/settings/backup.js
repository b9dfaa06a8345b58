// Export and import.

import { button, choices, form } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { download, h } from "../../ui/dom.js";
import { toast } from "../../ui/feedback.js";
import { chooseFiles } from "../../ui/files.js";
import { count, name, sentence } from "../../ui/format.js";

/** @import { GalleryApi } from "../../api/calls.js" */

/** @param {GalleryApi} api */
export function backupForm(api) {
  const formats =
    'An import takes an export, or lines of `{"subject", "vector"}` or `{"subject", "image"}`. It is applied whole or not at all';
  const choose = () => chooseFiles({}, ([first]) => first && importFile(api, first.file));
  return form(
    async () => download(await api.export(), `${api.name}.ndjson`),
    h("p", sentence(formats)),
    [
      button("Import", choose, { icon: "upload" }),
      button("Export", "submit", { icon: "download" }),
    ],
  );
}

/**
 * @param {GalleryApi} api
 * @param {File} file
 */
function importFile(api, file) {
  const mode = choices("The faces that are here now", {
    merge: ["Keep them", "Subjects of the same name are joined."],
    replace: ["Erase them", "Only the file's subjects remain."],
  });
  ask(
    { title: ["Import ", name(file.name)], content: mode.element, action: "Import" },
    async () => {
      const { subjects, faces } = await api.import(file, mode.value());
      toast(`Imported ${count(faces, "face")} of ${count(subjects, "subject")}`);
    },
  );
}
