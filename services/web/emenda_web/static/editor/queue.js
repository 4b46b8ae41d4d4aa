// The sentences of one queue: the list, and those that are fetched ahead so that no one waits.

/** @import { Corpus } from "./corpus.js" */
/** @import { Draft } from "./draft.js" */

const AHEAD = 3;
const LOADED_AT_FIRST = 2000;
const KEPT = 30;

export class Queue {
  /** @type {Map<string, Promise<Draft>>} */
  #drafts = new Map();
  /** @type {string[]} */
  #ahead = [];
  /** @type {Promise<unknown>} */
  #filling = Promise.resolve();
  /** @type {Standing[]} */
  list = [];
  total = 0;
  current = "";
  /** Whether the sentences whose first pass is done are left out. */
  morphology = false;

  /**
   * @param {Corpus} corpus
   * @param {string} name Empty for a sentence opened by itself.
   */
  constructor(corpus, name) {
    this.corpus = corpus;
    this.name = name;
    /** Whether the server shares its sentences out among the annotators. */
    this.shared = Boolean(name) && corpus.mayEdit;
    this.path = `queues/${encodeURIComponent(name)}`;
  }

  /** @param {number} [wanted] */
  async load(wanted = Math.max(this.list.length, LOADED_AT_FIRST)) {
    /** @type {Standing[]} */
    const list = [];
    while (this.name) {
      const page = await this.corpus.get(this.path, { offset: list.length });
      list.push(...page.sentences);
      this.total = page.total;
      if (!page.sentences.length || list.length >= Math.min(wanted, page.total)) break;
    }
    this.list = list;
  }

  /** How many of the list are behind the person. */
  get passed() {
    const finished = this.morphology ? ["done", "read", "morphology"] : ["done", "read"];
    return this.list.filter(({ state }) => finished.includes(state)).length;
  }

  /** @param {Standing} standing */
  note(standing) {
    const entry = this.list.find((each) => each.sent_id === standing.sent_id);
    if (entry) Object.assign(entry, standing, { text: entry.text });
  }

  /** @param {string} sentId */
  draft(sentId) {
    const loading = this.#drafts.get(sentId) ?? this.corpus.open(sentId);
    this.#drafts.delete(sentId);
    this.#drafts.set(sentId, loading);
    loading.catch(() => this.#drafts.delete(sentId));
    const [oldest] = this.#drafts.keys();
    if (oldest && this.#drafts.size > KEPT && !this.corpus.unsent.includes(oldest))
      this.forget(oldest);
    return loading;
  }

  /** @param {Draft} draft */
  keep(draft) {
    this.#drafts.set(draft.id, Promise.resolve(draft));
  }

  /** @param {string} sentId */
  loaded(sentId) {
    return this.#drafts.get(sentId);
  }

  /** @param {string} sentId */
  forget(sentId) {
    this.#drafts.delete(sentId);
  }

  /** @param {string} sentId */
  arrive(sentId) {
    this.current = sentId;
    this.#ahead = this.#ahead.filter((each) => each !== sentId);
    this.#fill().catch(() => {});
  }

  /** The next sentence that needs work, if there is one. */
  async next() {
    if (!this.#ahead.length) await this.#fill();
    const [sentId] = this.#ahead;
    return sentId;
  }

  /** Let go of what is held, for others or because the order has changed. */
  release() {
    this.#ahead = [];
    if (!this.shared) return;
    const letting = () =>
      this.corpus.post(`${this.path}/takings`, { count: 0 }, { keepalive: true });
    this.#filling = letting().catch(() => {});
  }

  #fill() {
    const filling = this.#filling.then(() => this.#take());
    this.#filling = filling.catch(() => {});
    return filling;
  }

  async #take() {
    if (!this.shared) return;
    const { morphology } = this;
    const taken = await this.corpus.post(`${this.path}/takings`, {
      count: AHEAD - this.#ahead.length,
      in_hand: [this.current, ...this.#ahead].filter(Boolean),
      passed: this.corpus.unsent,
      morphology,
    });
    for (const sentId of morphology === this.morphology ? taken.sent_ids : []) {
      if (sentId === this.current || this.corpus.unsent.includes(sentId)) continue;
      this.#ahead.push(sentId);
      this.forget(sentId);
      this.draft(sentId);
    }
  }
}
