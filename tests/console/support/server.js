// A server of a test's own, on a free port and an empty folder.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, readdir, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

export const ROOT = resolve(import.meta.dirname, "../../..");

/** @param {string} path Within the drawn sample faces. */
export const sample = (path) => join(ROOT, "examples/faces", path);

/** @param {string} path Within the folder of real faces and models. */
export function asset(path) {
  assert(process.env.FACESPAN_TEST_ASSETS, "set FACESPAN_TEST_ASSETS");
  return resolve(process.env.FACESPAN_TEST_ASSETS, path);
}

/** @typedef {Awaited<ReturnType<typeof startServer>>} Server */

/** @param {{ key?: string, models?: string }} options Without a folder, the models are missing. */
export async function startServer({ key, models } = {}) {
  const folder = await mkdtemp(join(tmpdir(), "facespan-console-"));
  const flags = ["--listen", "127.0.0.1:0", "--data-dir", join(folder, "data")];
  flags.push("--models-dir", models ?? folder, ...(key ? ["--api-key", key] : []));
  const binary = process.env.FACESPAN_BIN ?? join(ROOT, "target/release/facespan");
  const child = spawn(binary, ["serve", ...flags], { env: {} });
  const exited = once(child, "exit");
  /** @type {string} */
  const url = await new Promise((resolve, reject) => {
    let log = "";
    createInterface(child.stderr).on("line", (line) => {
      const found = (log = line).match(/listening on (http:\/\/[\d.:]+)/);
      if (found) resolve(found[1]);
    });
    exited.then(() => reject(new Error(`the server stopped: ${log}`)), reject);
  });

  /**
   * As the administrator. Resolves to the answer's JSON.
   * @param {string} method
   * @param {string} path Under /v1.
   * @param {object | string} [body]
   * @returns {Promise<any>}
   */
  async function call(method, path, body) {
    const isJson = body?.constructor === Object;
    const response = await fetch(`${url}/v1${path}`, {
      method,
      headers: key ? { Authorization: `Bearer ${key}` } : {},
      body: isJson ? JSON.stringify(body) : /** @type {BodyInit} */ (body),
    });
    const text = await response.text();
    assert(response.ok, text);
    return JSON.parse(text || "null");
  }

  /** @type {(gallery: string, subject: string, file: string, query?: string) => Promise<any>} */
  const enrol = async (gallery, subject, file, query = "") =>
    call(
      "POST",
      `/galleries/${encodeURIComponent(gallery)}/subjects/${encodeURIComponent(subject)}/faces?${query}`,
      await readFile(file),
    );

  return {
    url,
    folder,
    call,
    enrol,

    /** @type {(gallery: string, pipeline?: string) => Promise<void>} */
    async enrolSamples(gallery, pipeline = "crop") {
      for (const subject of await readdir(sample("enrol"))) {
        for (const file of await readdir(sample(`enrol/${subject}`))) {
          await enrol(gallery, subject, sample(`enrol/${subject}/${file}`), `pipeline=${pipeline}`);
        }
      }
      await call("POST", `/galleries/${encodeURIComponent(gallery)}/train`);
    },

    /** @type {(gallery: string) => Promise<Record<string, number>>} By subject. */
    async faceCounts(gallery) {
      /** @type {{ subjects: { subject: string, faces: unknown[] }[] }} */
      const { subjects } = await call(
        "GET",
        `/galleries/${encodeURIComponent(gallery)}/subjects?limit=1000`,
      );
      return Object.fromEntries(subjects.map(({ subject, faces }) => [subject, faces.length]));
    },

    async stop() {
      child.kill("SIGKILL");
      await exited;
      await rm(folder, { recursive: true, force: true });
    },
  };
}
