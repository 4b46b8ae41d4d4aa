// A queue of sentences that an analysis has named in the address, to be gone through in that order.

import { Queue } from "./queue.js";

/** @import { Corpus } from "./corpus.js" */

const IN_ONE_REQUEST = 25;

export class Listed extends Queue {
  /** @type {string[]} */
  #ids;

  /**
   * @param {Corpus} corpus
   * @param {string} fragment The IDs, encoded, with commas between.
   */
  constructor(corpus, fragment) {
    super(corpus, "listed");
    this.#ids = fragment.split(",").map(decodeURIComponent);
    this.shared = false;
  }

  async load() {
    /** @type {Standing[]} */
    const list = [];
    for (let from = 0; from < this.#ids.length; from += IN_ONE_REQUEST) {
      const sent_ids = this.#ids.slice(from, from + IN_ONE_REQUEST).join("\n");
      list.push(...(await this.corpus.get(this.path, { sent_ids })).sentences);
    }
    this.list = list.sort((a, b) => this.#ids.indexOf(a.sent_id) - this.#ids.indexOf(b.sent_id));
    this.total = list.length;
  }

  get passed() {
    return this.list.findIndex(({ sent_id }) => sent_id === this.current);
  }

  async next() {
    const next = this.list[this.passed + 1]?.sent_id;
    const after = this.list[this.passed + 2]?.sent_id;
    if (after) this.draft(after);
    return next;
  }
}
