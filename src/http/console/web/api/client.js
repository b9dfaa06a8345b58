// How a call is sent, and how it fails.

import { forgetKey, savedKey } from "./key.js";

/** @import { Rect, Schemas } from "./types.js" */

/**
 * @typedef {object} Options
 * @property {Record<string, string | number | boolean | null | undefined>} [query]
 * @property {Blob} [file]
 * @property {object} [json]
 * @property {AbortSignal} [signal]
 * @property {string} [key] A key to try, instead of the saved one.
 */

const MOST_ATTEMPTS = 5;

/** Emits `locked` when the server wants another key, and `change` after each write to a gallery. */
export const server = new EventTarget();

export class Problem extends Error {
  /**
   * @param {Schemas["Code"] | "unreachable" | "camera"} code
   * @param {string} detail
   * @param {Rect[]} boxes
   */
  constructor(code, detail, boxes = []) {
    super(detail);
    this.code = code;
    this.boxes = boxes;
  }
}

/** @param {unknown} error */
export const codeOf = (error) => (error instanceof Problem ? error.code : undefined);

/**
 * A template tag that puts each name in one segment of a path.
 * @param {TemplateStringsArray} parts
 * @param {string[]} names
 */
export function path(parts, ...names) {
  // The browser would resolve these, escaped or not, and so send the call somewhere else.
  if (names.some((name) => ["", ".", ".."].includes(name))) {
    throw new Problem("invalid_name", "a name cannot be empty, `.` or `..`");
  }
  return String.raw(parts, ...names.map(encodeURIComponent));
}

/**
 * Waits out a busy server, and throws a Problem for any other refusal.
 * @param {string} method
 * @param {string} address Relative to the console.
 * @param {Options} options
 */
export async function send(method, address, options = {}) {
  const key = options.key ?? savedKey();
  for (let attempt = 1; ; attempt++) {
    const response = await fetchOnce(method, address, key, options);
    if (response.ok) return response;
    const problem = await problemIn(response);
    if (problem.code === "unauthorized" && key === savedKey()) {
      forgetKey();
      server.dispatchEvent(new Event("locked"));
    }
    if (problem.code !== "overloaded" || attempt === MOST_ATTEMPTS) throw problem;
    await sleep(1000 * Number(response.headers.get("Retry-After")));
  }
}

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * @param {string} method
 * @param {string} address
 * @param {string | null} key
 * @param {Options} options
 */
async function fetchOnce(method, address, key, { query = {}, file, json, signal }) {
  const url = new URL(address, document.baseURI);
  for (const [name, value] of Object.entries(query)) {
    if (value || value === 0) url.searchParams.set(name, String(value));
  }
  const headers = new Headers(json && { "Content-Type": "application/json" });
  if (key) headers.set("Authorization", `Bearer ${key}`);
  try {
    return await fetch(url, { method, headers, signal, body: file ?? JSON.stringify(json) });
  } catch {
    signal?.throwIfAborted();
    const other = file ? ", and that the file is still there and within its size limit" : "";
    throw new Problem("unreachable", `check that the server is running${other}`);
  }
}

/** @param {Response} response */
async function problemIn(response) {
  if (response.headers.get("Content-Type") !== "application/problem+json") {
    const detail = `a proxy in front of it answered with status ${response.status}; see its log`;
    return new Problem(response.status === 413 ? "request_too_large" : "unreachable", detail);
  }
  /** @type {Schemas["Problem"]} */
  const { code, detail, boxes } = await response.json();
  return new Problem(code, detail, boxes);
}
