import { button, field, form, numberInput } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { h } from "../../ui/dom.js";
import { toast } from "../../ui/feedback.js";
import { count } from "../../ui/format.js";

/** @import { GalleryApi } from "../../api/calls.js" */
/** @import { Gallery } from "../../api/types.js" */

/**
 * How long faces are kept. Shortening it erases faces, so that is confirmed first.
 * @param {GalleryApi} api
 * @param {Gallery} gallery
 */
export function retentionForm(api, gallery) {
  const days = numberInput(gallery.retention_days, { min: "0", placeholder: "For ever" });

  async function save() {
    const wanted = days.value === "" ? null : days.valueAsNumber;
    const apply = async () => {
      gallery = await api.configure({ retention_days: wanted });
      toast("The retention is saved");
    };
    if (wanted === null || wanted >= (gallery.retention_days ?? Infinity)) return apply();
    const content = h(
      "p",
      `Faces last sent more than ${count(wanted, "day")} ago are erased now, for good.`,
    );
    await ask(
      { title: "Erase older faces?", content, action: "Save and erase", danger: true },
      apply,
    );
  }

  return form(
    save,
    field("Days to keep a face", days, "Counted from when it was last sent."),
    button("Save", "submit"),
  );
}
