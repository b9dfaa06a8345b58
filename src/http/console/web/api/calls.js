// The calls that the console makes.

import { path, send, server } from "./client.js";
import { parseExactly } from "./json.js";

/** @import { Options } from "./client.js" */
/** @import { Access, Gallery, Report, Schemas, Subject } from "./types.js" */

/** @param {Parameters<typeof send>} call */
const read = async (...call) => (await send(...call)).json();

/** @param {Parameters<typeof send>} call */
async function write(...call) {
  const response = await send(...call);
  server.dispatchEvent(new Event("change"));
  return response;
}

/** @type {(signal?: AbortSignal, key?: string) => Promise<Access>} */
export const whoami = (signal, key) => read("GET", "v1/whoami", { signal, key });

/** @type {(signal: AbortSignal) => Promise<Schemas["Ready"]>} */
export const readiness = (signal) => read("GET", "readyz", { signal });

/** @type {(signal: AbortSignal) => Promise<Schemas["Galleries"]>} */
export const listGalleries = (signal) => read("GET", "v1/galleries", { signal });

/** @type {(signal: AbortSignal) => Promise<Schemas["Keys"]>} */
export const listKeys = (signal) => read("GET", "v1/keys", { signal });

/** @type {(json: Access) => Promise<Schemas["Key"]>} */
export const createKey = (json) => read("POST", "v1/keys", { json });

/** @param {string} id */
export const revokeKey = (id) => send("DELETE", path`v1/keys/${id}`);

/** The calls about one gallery. */
export class GalleryApi {
  #root;

  /** @param {string} name */
  constructor(name) {
    this.name = name;
    this.#root = path`v1/galleries/${name}`;
  }

  /** @type {(signal?: AbortSignal) => Promise<Gallery>} */
  show = (signal) => read("GET", this.#root, { signal });

  /** @type {(json: Schemas["GallerySettings"]) => Promise<Gallery>} */
  configure = async (json) => (await write("PUT", this.#root, { json })).json();

  erase = () => send("DELETE", this.#root);

  /** @param {AbortSignal} signal */
  train = (signal) => write("POST", `${this.#root}/train`, { signal });

  /** @type {(json: Schemas["EvaluationOptions"], signal: AbortSignal) => Promise<Report>} */
  evaluate = (json, signal) => read("POST", `${this.#root}/evaluate`, { json, signal });

  /** @type {(options: Options) => Promise<Schemas["Identification"]>} */
  identify = (options) => read("POST", `${this.#root}/identify`, options);

  /**
   * @param {string} subject
   * @param {Options} options
   */
  async enrol(subject, options) {
    const response = await write("POST", this.#root + path`/subjects/${subject}/faces`, options);
    /** @type {Schemas["Enrolled"]} */
    const enrolled = await response.json();
    return { ...enrolled, added: response.status === 201 };
  }

  /** @type {(options: Options) => Promise<Schemas["Subjects"]>} */
  subjects = (options) => read("GET", `${this.#root}/subjects`, options);

  /** @type {(name: string, signal?: AbortSignal) => Promise<Subject>} */
  subject = async (name, signal) => {
    const response = await send("GET", this.#root + path`/subjects/${name}`, { signal });
    return parseExactly(await response.text());
  };

  /** @type {(name: string, json: Schemas["SubjectPatch"]) => Promise<Subject>} */
  editSubject = async (name, json) =>
    (await write("PATCH", this.#root + path`/subjects/${name}`, { json })).json();

  /** @param {string} name */
  eraseSubject = (name) => write("DELETE", this.#root + path`/subjects/${name}`);

  /** @type {(id: string, signal: AbortSignal) => Promise<Blob>} */
  faceImage = async (id, signal) =>
    (await send("GET", this.#root + path`/faces/${id}/image`, { signal })).blob();

  /** @param {string} id */
  eraseFace = (id) => write("DELETE", this.#root + path`/faces/${id}`);

  /** @param {string} [subject] */
  export = async (subject) =>
    (await send("GET", `${this.#root}/export`, { query: { subject } })).blob();

  /** @type {(file: Blob, mode: string) => Promise<Schemas["Imported"]>} */
  import = async (file, mode) =>
    (await write("POST", `${this.#root}/import`, { file, query: { mode } })).json();
}
