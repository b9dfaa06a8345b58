// Photos on their way to a gallery. They go on being sent while the user looks at other pages.

import { codeOf } from "../../api/client.js";

/** @import { GalleryApi } from "../../api/calls.js" */
/** @import { Problem } from "../../api/client.js" */
/** @import { Schemas } from "../../api/types.js" */

/**
 * @typedef {object} Job
 * @property {string} subject
 * @property {File} file
 * @property {string | number} face Which of the photo's faces.
 * @property {boolean} [force]
 */
/** @typedef {{ job: Job, error: unknown }} Refusal */

const AT_ONCE = 3;
const MOST_RECENT = 12;

/** @type {(Problem["code"] | undefined)[]} Faults that are not the photo's, and would refuse the rest too. */
const BLOCKING = [
  "database_unavailable",
  "disk_full",
  "forbidden",
  "gallery_unavailable",
  "memory_full",
  "models_unavailable",
  "overloaded",
  "unauthorized",
  "unreachable",
];

/** @type {Map<string, Queue>} */
const queues = new Map();

/** @param {GalleryApi} api */
export function queueOf(api) {
  const queue = queues.get(api.name) ?? new Queue(api);
  queues.set(api.name, queue);
  return queue;
}

/**
 * Enrolment creates a gallery that is missing, so this comes before erasing one.
 * @param {GalleryApi} api
 */
export async function discardQueue(api) {
  await queues.get(api.name)?.stop();
  queues.delete(api.name);
}

addEventListener("beforeunload", (event) => {
  if ([...queues.values()].some((queue) => queue.left > 0)) event.preventDefault();
});

/** Emits `progress` at every change. */
export class Queue extends EventTarget {
  added = 0;
  repeated = 0;
  /** @type {Set<Refusal>} */
  refusals = new Set();
  /** @type {Schemas["Enrolled"][]} Newest first. */
  recent = [];
  /** @type {unknown} What paused the queue. */
  blocker;
  /** @type {Job[]} The next one last. */
  #waiting = [];
  /** @type {Set<Promise<void>>} */
  #sending = new Set();
  #api;

  /** @param {GalleryApi} api */
  constructor(api) {
    super();
    this.#api = api;
  }

  get left() {
    return this.#waiting.length + this.#sending.size;
  }

  get done() {
    return this.added + this.repeated + this.refusals.size;
  }

  /** @param {Job[]} jobs */
  add(jobs) {
    this.#waiting = jobs.toReversed().concat(this.#waiting);
    this.resume();
  }

  /**
   * Sends a refused photo again with the given changes, or without them forgets it.
   * @param {Refusal} refusal
   * @param {Partial<Job>} [changes]
   */
  settle(refusal, changes) {
    this.refusals.delete(refusal);
    if (changes) this.#waiting.push({ ...refusal.job, ...changes });
    this.#advance();
  }

  resume() {
    this.blocker = undefined;
    this.#advance();
  }

  async stop() {
    this.#waiting = [];
    await Promise.all(this.#sending);
    this.#waiting = [];
    this.resume();
  }

  #advance() {
    while (!this.blocker && this.#sending.size < AT_ONCE) {
      const job = this.#waiting.pop();
      if (!job) break;
      const sending = this.#send(job).then(() => {
        this.#sending.delete(sending);
        this.#advance();
      });
      this.#sending.add(sending);
    }
    this.dispatchEvent(new Event("progress"));
  }

  /** @param {Job} job */
  async #send(job) {
    const { subject, file, face, force } = job;
    try {
      const enrolled = await this.#api.enrol(subject, { file, query: { face, force } });
      this[enrolled.added ? "added" : "repeated"]++;
      if (enrolled.added) this.recent = [enrolled, ...this.recent].slice(0, MOST_RECENT);
    } catch (error) {
      if (BLOCKING.includes(codeOf(error))) {
        this.blocker = error;
        // It goes last, in case the fault was its own after all.
        this.#waiting.unshift(job);
      } else {
        this.refusals.add({ job, error });
      }
    }
  }
}
