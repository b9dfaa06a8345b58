import { field, input } from "../../ui/controls.js";
import { ask } from "../../ui/dialog.js";
import { toast } from "../../ui/feedback.js";
import { name } from "../../ui/format.js";

/** @import { GalleryApi } from "../../api/calls.js" */

/**
 * Gives a name to a face that had none.
 * @param {GalleryApi} api
 * @param {Blob} file
 * @param {number} face Its place among the photo's faces.
 * @param {() => void} onEnrolled
 */
export async function enrolStranger(api, file, face, onEnrolled) {
  const subject = input({ required: true });
  const content = field("Name", subject, "A new subject, or one who is enrolled already.");
  const enrol = () => api.enrol(subject.value, { file, query: { face } });
  if (!(await ask({ title: "Enrol this face", content, action: "Enrol" }, enrol))) return;
  toast("Enrolled ", name(subject.value));
  onEnrolled();
}
