// An evaluation's error rates and plots.

import { button } from "../../ui/controls.js";
import { blobAddress, download, h } from "../../ui/dom.js";
import { notice } from "../../ui/feedback.js";
import { count, percent, sentence } from "../../ui/format.js";
import { table } from "../../ui/table.js";
import { suspects } from "./suspects.js";

/** @import { Report, Schemas } from "../../api/types.js" */
/** @import { Context } from "../gallery.js" */

const HEADINGS = [
  "Method",
  "Rank-1 error",
  "Missed (FNIR)",
  "Strangers named (FPIR)",
  "A probe",
  "Training",
];

/** @type {Record<string, string>} */
const PLOTS = {
  cmc: "Probes matched by each rank",
  det: "People missed against strangers named",
};

/**
 * @param {Context} context
 * @param {Report} report
 */
export function reportView(context, report) {
  const save = () => download(new Blob([JSON.stringify(report, null, 2)]), "evaluation.json");
  const scope = [
    count(report.subjects, "subject"),
    count(report.faces, "face"),
    count(report.splits, "split"),
  ];
  const measured = report.results.length > 0;
  return [
    report.notes.map((note) => notice("info", null, sentence(note))),
    measured && [
      h(
        "div.row",
        h("div.grow", h("h2", "Results"), h("small", scope.join(" · "))),
        button("Save as JSON", save, { icon: "download" }),
      ),
      table(
        "Results",
        HEADINGS,
        report.results.map((result) => row(result, context.gallery?.method)),
      ),
    ],
    suspects(context, report),
    h(
      "div.plots.slot",
      report.plots.map((it) => plot(it, context.signal)),
    ),
  ];
}

/**
 * @param {Schemas["EvaluationResult"]} result
 * @param {string} [inUse]
 */
function row({ method, rank1_error: { mean, deviation }, open_set, probe_ms, train_ms }, inUse) {
  return [
    h("span.row.tight", method.toUpperCase(), method === inUse && h("span.badge", "in use")),
    [percent(mean), typeof deviation === "number" && h("small", ` ± ${percent(deviation)}`)],
    percent(open_set.fnir),
    open_set.strangers
      ? [percent(open_set.fpir), h("small", ` of ${open_set.strangers}`)]
      : "not measured",
    `${probe_ms.toFixed(3)} ms`,
    `${train_ms.toFixed(1)} ms`,
  ];
}

/**
 * As an image, an SVG can run nothing.
 * @param {Schemas["Plot"]} plot
 * @param {AbortSignal} signal
 */
function plot({ name, svg }, signal) {
  const src = blobAddress(new Blob([svg], { type: "image/svg+xml" }), signal);
  return h("div.card", h("img", { src, alt: PLOTS[name] ?? `Error against ${name}` }));
}
