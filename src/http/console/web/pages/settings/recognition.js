// The method, its parameters, and the false match rate.

import { button, field, form, numberInput, select } from "../../ui/controls.js";
import { fill, h } from "../../ui/dom.js";
import { toast } from "../../ui/feedback.js";
import { METHODS } from "../terms.js";

/** @import { GalleryApi } from "../../api/calls.js" */
/** @import { Gallery, Method } from "../../api/types.js" */

const CRITERIA = { ratio: "ratio", margin: "margin" };

/**
 * @param {GalleryApi} api
 * @param {Gallery} gallery
 */
export function recognitionForm(api, gallery) {
  const method = select(METHODS, gallery.method);
  const chosen = () => /** @type {Method} */ (method.value);
  const rate = numberInput(gallery.false_match_rate, { min: "1e-9", max: "0.5", required: true });
  const grid = h("div.columns.small");
  const parameters = h(
    "details",
    h("summary", "Parameters of the method"),
    h("div.stack", grid, h("small", "Empty a field to restore its default.")),
  );
  /** @type {Record<string, string | number | null>} Only what was edited is sent, so the rest keep following their defaults. */
  let edits = {};

  function showParameters() {
    edits = {};
    const fields = Object.entries(gallery.params[chosen()]).map(([name, value]) => {
      const isWord = typeof value === "string";
      const control = isWord
        ? select(CRITERIA, value)
        : numberInput(value, { placeholder: "automatic" });
      control.oninput = () => {
        edits[name] = control.value === "" ? null : isWord ? control.value : Number(control.value);
      };
      return field(name, control);
    });
    fill(grid, fields);
    parameters.hidden = fields.length === 0;
  }

  async function save() {
    gallery = await api.configure({
      method: chosen(),
      false_match_rate: rate.valueAsNumber,
      params: { [chosen()]: edits },
    });
    showParameters();
    toast("The settings are saved");
  }

  method.onchange = showParameters;
  showParameters();
  const hint =
    "The share of strangers that may be given a name: 0.001 is one in a thousand. A lower rate misses more of the people who are enrolled.";
  return form(
    save,
    [field("Method", method), field("False match rate", rate, hint), parameters],
    button("Save", "submit", { tone: "primary" }),
  );
}
