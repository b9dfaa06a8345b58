// The API's choices, in words.

/** @import { Method, Role, Schemas } from "../api/types.js" */

/** @type {Record<Schemas["Gallery"]["pipeline"], [label: string, hint: string]>} */
export const PIPELINES = {
  photo: ["Photos", "Any photo. Faces are found and aligned for you."],
  crop: ["Cropped faces", "Images that are already just a face. Needs no models."],
  pixels: ["Raw pixels", "Cropped faces as grey pixels, as in the papers."],
  vector: ["Vectors", "Your own embeddings, sent through the API."],
};

/** @type {Record<Method, string>} */
export const METHODS = {
  lcdrc: "LCDRC: collaborative discriminant regression",
  ktsrc: "KTSRC: kernel two-stage sparse representation",
  lrc: "LRC: linear regression",
  ldrc: "LDRC: discriminant regression",
  tptsr: "TPTSR: two-phase sparse representation",
  crc: "CRC: collaborative representation",
  src: "SRC: sparse representation",
  nn: "NN: nearest neighbour",
};

/** @type {Record<Role, [label: string, hint: string]>} */
export const ROLES = {
  identify: ["Identify", "Sends photos, and sees only the name that is given."],
  enroll: ["Enrol", "Also sees candidates, and enrols, edits and erases subjects."],
  admin: ["Admin", "Also manages settings, backups, evaluation and keys."],
};
