// One subject: its faces, its name and metadata, export and erasure.

import { parseExactly } from "../../api/json.js";
import { may } from "../../api/key.js";
import { button, field, form, iconButton, input } from "../../ui/controls.js";
import { Crops } from "../../ui/crops.js";
import { ask, openDialog } from "../../ui/dialog.js";
import { download, fill, h } from "../../ui/dom.js";
import { failure, toast, waiting } from "../../ui/feedback.js";
import { count, date, name } from "../../ui/format.js";

/** @import { GalleryApi } from "../../api/calls.js" */
/** @import { Subject } from "../../api/types.js" */
/** @import { Context } from "../gallery.js" */

/**
 * @param {Context} context
 * @param {string} wanted
 * @param {() => void} [onChange] Called once the dialog has closed, if anything was changed.
 */
export async function openSubject({ api, access }, wanted, onChange) {
  const [body, errors] = [h("div.stack", waiting("Loading…")), h("div.slot")];
  const dialog = openDialog(name(wanted), [body, errors], "wide");
  const crops = new Crops(api, dialog.signal);
  let changed = false;
  dialog.signal.onabort = () => changed && onChange?.();

  /** @param {unknown} error */
  const fail = (error) => fill(errors, failure(error));

  /** @param {Subject} subject */
  function draw(subject) {
    const title = subject.subject;
    const exportIt = () =>
      api.export(title).then((blob) => download(blob, `${title}.ndjson`), fail);
    const erase = async () => {
      const content = h(
        "p",
        `The name, the metadata and ${count(subject.faces.length, "face")} are erased for good.`,
      );
      const question = {
        title: ["Erase ", name(title), "?"],
        content,
        action: "Erase",
        danger: true,
      };
      if (!(await ask(question, () => api.eraseSubject(title)))) return;
      toast("Erased ", name(title));
      finish();
    };
    fill(
      body,
      facesOf(subject),
      editor(api, subject, finish, [
        button("Erase", erase, { icon: "erase" }),
        may(access, "admin") && button("Export", exportIt, { icon: "download" }),
        h("span.grow"),
      ]),
    );
  }

  function finish() {
    changed = true;
    dialog.close();
  }

  /** @param {Subject} subject */
  function facesOf(subject) {
    const caption = h("p.muted", { tabIndex: -1 });
    const recount = () =>
      fill(
        caption,
        `${count(subject.faces.length, "face")} · first enrolled ${date(subject.created_at)}`,
      );
    const items = subject.faces.map((face, index) => {
      const crop = () => crops.first({ faces: [face] });
      const erase = async () => {
        if (!(await eraseFace(api, face.id, crop()))) return;
        changed = true;
        subject.faces = subject.faces.filter((other) => other !== face);
        item.remove();
        recount();
        caption.focus();
      };
      const item = h(
        "li",
        { title: date(face.created_at) },
        crop(),
        iconButton("erase", `Erase face ${index + 1}`, erase),
      );
      return item;
    });
    recount();
    return [caption, h("ul.faces.large.slot", items)];
  }

  try {
    draw(await api.subject(wanted, dialog.signal));
  } catch (error) {
    fill(body, failure(error));
  }
}

/**
 * Resolves to whether the user went through with it.
 * @param {GalleryApi} api
 * @param {string} id
 * @param {HTMLElement} crop
 */
export function eraseFace(api, id, crop) {
  const content = h("div.row.heading", crop, h("p", "It is erased for good. Its subject stays."));
  return ask({ title: "Erase this face?", content, action: "Erase", danger: true }, () =>
    api.eraseFace(id),
  );
}

/**
 * @param {GalleryApi} api
 * @param {Subject} subject
 * @param {() => void} onSaved
 * @param {import("../../ui/dom.js").Child[]} otherButtons
 */
function editor(api, subject, onSaved, otherButtons) {
  const title = input({ required: true, value: subject.subject });
  const defaultValue = subject.metadata ? JSON.stringify(subject.metadata, null, 2) : "";
  const metadata = h("textarea.code", {
    defaultValue,
    rows: 3,
    spellcheck: false,
    placeholder: '{"badge": 1815}',
  });
  const save = async () => {
    const edited = metadata.value !== defaultValue;
    const saved = await api.editSubject(subject.subject, {
      subject: title.value,
      metadata: edited ? parseMetadata(metadata.value) : undefined,
    });
    toast("Saved ", name(saved.subject));
    onSaved();
  };
  return form(
    save,
    [
      field("Name", title),
      field("Metadata", metadata, "A JSON object, returned with every match."),
    ],
    [otherButtons, button("Save", "submit", { tone: "primary" })],
  );
}

/** @param {string} text */
function parseMetadata(text) {
  try {
    return parseExactly(text.trim() || "null");
  } catch {
    throw new Error('the metadata is not JSON; write it like `{"badge": 1815}`, or leave it empty');
  }
}
