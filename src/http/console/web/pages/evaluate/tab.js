// Measuring the methods on the gallery's own faces.

import { button, field, form, input, numberInput } from "../../ui/controls.js";
import { fill, h, latest } from "../../ui/dom.js";
import { emptyState, waiting } from "../../ui/feedback.js";
import { METHODS } from "../terms.js";
import { reportView } from "./report.js";

/** @import { Method } from "../../api/types.js" */
/** @import { Context } from "../gallery.js" */

/** @param {Context} context */
export function evaluateTab(context) {
  const { api, gallery, signal } = context;
  const nextRun = latest(signal);
  const usual = [gallery?.method, "lcdrc", "ktsrc", "lrc", "nn"];
  const boxes = Object.entries(METHODS).map(([value, title]) =>
    input({ type: "checkbox", value, title, checked: usual.includes(value) }),
  );
  const labels = boxes.map((box) => h("label.chip", box, box.value.toUpperCase()));
  const splits = numberInput(5, { min: "1", max: "50", step: "1", required: true });
  const start = button("Run evaluation", "submit", { icon: "chart", tone: "primary" });
  const output = h("div.stack");
  const introduction = emptyState(
    "chart",
    "How well does this gallery work?",
    "An evaluation holds some enrolled faces back and tests each method on them. It also looks for faces under the wrong name, and for people enrolled twice. It changes nothing.",
  );

  async function run() {
    const signal = nextRun();
    const methods = boxes
      .filter((box) => box.checked)
      .map((box) => /** @type {Method} */ (box.value));
    if (methods.length === 0) throw new Error("choose at least one method");
    const progress = waiting("Evaluating. A large gallery takes a few minutes.");
    const cancel = () => {
      nextRun();
      start.focus();
    };
    progress.append(button("Cancel", cancel));
    fill(output, h("div.card", progress));
    try {
      const options = { methods, splits: splits.valueAsNumber, plots: true };
      fill(output, reportView({ ...context, signal }, await api.evaluate(options, signal)));
    } catch (error) {
      fill(output, h("div.card", introduction));
      throw error;
    }
  }

  const methods = h("fieldset.grow", h("legend", "Methods"), h("div.row.tight", labels));
  const options = form(run, [methods, field("Splits", splits)], start);
  options.classList.add("card", "inline");
  fill(output, h("div.card", introduction));
  return h("div.stack", options, output);
}
