// Holds each save in the browser until the server has it. Any page of Emenda's sends what is left.

import { call, Refusal } from "./api.js";

/**
 * @typedef {object} Letter
 * @property {string} key A later letter with the same key takes its place.
 * @property {string} url
 * @property {Record<string, any>} body
 * @property {number} order
 * @property {string} [refused] Why the server will not take it.
 */

const PATIENCE_MS = 20_000;
const RETRY_MS = [500, 1000, 2000, 4000];

export class Outbox extends EventTarget {
  /** @type {Map<string, Letter>} Those that the browser's storage had no room for. */
  #unstored = new Map();
  /** @type {Promise<void> | null} */
  #sending = null;
  #timer = 0;
  #failures = 0;
  #order = 0;
  #prefix;
  /** @type {Refusal | null} Why the last attempt failed. */
  obstacle = null;

  /** @param {string} user */
  constructor(user) {
    super();
    this.#prefix = `emenda outbox ${user} `;
    addEventListener("online", () => this.flush());
    addEventListener("beforeunload", (event) => this.#unstored.size && event.preventDefault());
  }

  /** Oldest first, with those of other tabs. The server takes no letter twice. */
  get letters() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.#prefix));
    /** @type {Letter[]} */
    const stored = keys.map((key) => JSON.parse(localStorage.getItem(key) ?? "null"));
    const current = stored.filter((letter) => letter && !this.#unstored.has(letter.key));
    return [...current, ...this.#unstored.values()].sort((a, b) => a.order - b.order);
  }

  get waiting() {
    return this.letters.filter((letter) => !letter.refused);
  }

  /**
   * @param {string} key
   * @param {string} url
   * @param {Record<string, any>} body Laid over that of a letter with this key that still waits.
   * @param {number} delay Milliseconds in which another change may follow.
   */
  post(key, url, body, delay = 0) {
    const earlier = this.#find(key);
    this.#order = Math.max(this.#order + 1, Date.now());
    this.#keep({ key, url, body: { ...earlier?.body, ...body }, order: this.#order });
    if (!this.obstacle) this.#later(delay);
  }

  /** @param {Letter} letter */
  discard(letter) {
    localStorage.removeItem(this.#prefix + letter.key);
    this.#unstored.delete(letter.key);
    this.dispatchEvent(new Event("change"));
  }

  /** Resolves once everything is sent, or an attempt has failed. */
  flush() {
    this.#sending ??= this.#sendAll().finally(() => {
      this.#sending = null;
      this.dispatchEvent(new Event("change"));
    });
    return this.#sending;
  }

  /** A last try as the page goes. Whatever it does not deliver stays for the next page. */
  hurry() {
    for (const { url, body } of this.waiting) {
      call("POST", url, body, { keepalive: true }).catch(() => {});
    }
  }

  async #sendAll() {
    for (let letter = this.waiting[0]; letter; letter = this.waiting[0]) {
      const { key, url, body, order } = letter;
      const unchanged = () => this.#find(key)?.order === order;
      try {
        const answer = await call("POST", url, body, { signal: AbortSignal.timeout(PATIENCE_MS) });
        if (unchanged()) this.discard(letter);
        this.dispatchEvent(new CustomEvent("delivered", { detail: { url, standing: answer } }));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        if (error.passing) {
          this.obstacle = error;
          this.#later(RETRY_MS[this.#failures++] ?? 8000);
          return;
        }
        if (!unchanged()) continue;
        const asDraft = error.status === 400 && body.kind === "done";
        const fate = asDraft ? { body: { ...body, kind: "draft" } } : { refused: error.message };
        this.#keep({ ...letter, ...fate });
      }
    }
    this.obstacle = null;
    this.#failures = 0;
  }

  /** @param {string} key */
  #find(key) {
    /** @type {Letter | null} */
    const stored = JSON.parse(localStorage.getItem(this.#prefix + key) ?? "null");
    return this.#unstored.get(key) ?? stored;
  }

  /** @param {Letter} letter */
  #keep(letter) {
    try {
      localStorage.setItem(this.#prefix + letter.key, JSON.stringify(letter));
      this.#unstored.delete(letter.key);
    } catch {
      this.#unstored.set(letter.key, letter);
    }
    this.dispatchEvent(new Event("change"));
  }

  /** @param {number} delay */
  #later(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.flush(), delay);
  }
}
