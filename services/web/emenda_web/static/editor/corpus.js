// The editor's side of the conversation with the server about one corpus.

import { call, randomKey } from "../api.js";
import { Draft } from "./draft.js";
import { Sentence } from "./sentence.js";

/** @import { Outbox } from "../outbox.js" */

const TYPING_MS = 400;
const PATIENCE_MS = 20_000;

export class Corpus {
  /** @type {WeakMap<Draft, Promise<void>>} */
  #consulting = new WeakMap();
  /** @type {Labels} */
  labels = { upos: [], xpos: [], feats: [], deprel: [] };

  /**
   * @param {string} name
   * @param {Outbox} outbox
   * @param {{mayEdit: boolean, adjudicating: boolean}} rights
   */
  constructor(name, outbox, { mayEdit, adjudicating }) {
    this.page = `/corpora/${encodeURIComponent(name)}`;
    this.base = `/api/v1${this.page}`;
    this.outbox = outbox;
    this.mayEdit = mayEdit;
    this.adjudicating = adjudicating;
  }

  /**
   * @param {string} path
   * @param {Record<string, string | number | boolean>} [query]
   */
  get(path, query = {}) {
    const search = new URLSearchParams(
      Object.entries(query).map(([key, value]) => [key, `${value}`]),
    );
    const signal = AbortSignal.timeout(PATIENCE_MS);
    return call("GET", `${this.base}/${path}?${search}`, undefined, { signal });
  }

  /**
   * @param {string} path
   * @param {object} body
   * @param {RequestInit} [options]
   */
  post(path, body, options = { signal: AbortSignal.timeout(PATIENCE_MS) }) {
    return call("POST", `${this.base}/${path}`, body, options);
  }

  /** @param {string} sentId */
  link(sentId) {
    return `${this.page}/edit?${new URLSearchParams({ sentence: sentId })}`;
  }

  /** The sentences with a save or a mark that the server does not have yet. */
  get unsent() {
    const own = this.outbox.waiting.filter(({ url }) => url.startsWith(`${this.base}/`));
    return own.map(({ body }) => /** @type {string} */ (body.sent_id));
  }

  async loadLabels() {
    this.labels = await this.get("labels");
  }

  /** @param {string} sentId */
  async open(sentId) {
    const draft = new Draft(
      await this.get("sentence", { sent_id: sentId, adjudicating: this.adjudicating }),
    );
    draft.addEventListener("edit", () => {
      this.save(draft, "draft");
      this.consult(draft);
    });
    draft.addEventListener("decode", () => draft.sequence && this.save(draft, "draft"));
    this.consult(draft);
    return draft;
  }

  /**
   * @param {Draft} draft
   * @param {"draft" | "morphology" | "done"} [kind] Without one, only the time is saved.
   */
  save(draft, kind) {
    if (!this.mayEdit || (!kind && draft.seconds - draft.savedSeconds < 1)) return;
    draft.savedSeconds = draft.seconds;
    if (kind) draft.standing = { ...draft.standing, state: kind };
    const body = {
      sent_id: draft.id,
      adjudicating: this.adjudicating,
      stint: draft.stint,
      sequence: ++draft.sequence,
      based_on: draft.basedOn,
      seconds: draft.seconds,
      ...(kind && { kind, ...draft.version }),
    };
    this.outbox.post(
      draft.stint,
      `${this.base}/sentence/saves`,
      body,
      kind === "draft" ? TYPING_MS : 0,
    );
  }

  /**
   * @param {Draft} draft
   * @param {"skip" | "flag" | "unflag" | "note" | "exclude" | "include" | "yield"} mark
   */
  mark(draft, mark, text = "") {
    const key = randomKey();
    const body = { sent_id: draft.id, adjudicating: this.adjudicating, mark, text, key };
    this.outbox.post(key, `${this.base}/sentence/marks`, body);
  }

  /**
   * @param {Draft} draft
   * @returns {Promise<Standing>}
   */
  hold(draft) {
    return this.post("sentence/marks", {
      sent_id: draft.id,
      adjudicating: this.adjudicating,
      mark: "hold",
    });
  }

  /** @param {Draft} draft */
  isConsulting(draft) {
    return this.#consulting.has(draft);
  }

  /**
   * Asks the model and the validator, again and again until their answers fit the sentence.
   * @param {Draft} draft
   */
  consult(draft) {
    if (this.#consulting.has(draft)) return;
    const asking = this.#ask(draft).catch(() => {
      draft.check = null; // editing goes on without them, and they are asked again later
    });
    this.#consulting.set(draft, asking);
    asking.then(() => {
      this.#consulting.delete(draft);
      draft.dispatchEvent(new Event("news"));
    });
  }

  /** @param {Draft} draft */
  async #ask(draft) {
    let advised = "";
    let checked = "";
    const advisable = this.mayEdit && draft.modelMayHelp;
    while (checked !== draft.sentence.conllu || (advisable && advised !== draft.question)) {
      const { question } = draft;
      const { conllu } = draft.sentence;
      if (advisable && advised !== question) {
        advised = question;
        const advice = await this.post("sentence/advice", {
          conllu: question,
          round: draft.opened.round,
        }).catch(() => null);
        const open = !["done", "read", "morphology"].includes(draft.standing.state);
        if (advice && question === draft.question) draft.heed(advice, open);
      } else {
        const check = await this.post("sentence/checks", { conllu });
        if (conllu === draft.sentence.conllu) draft.check = check;
        checked = conllu;
      }
    }
  }

  /**
   * @param {Draft} draft
   * @param {{change: string, word: number, form?: string, words?: string[]}} asked
   */
  async changeWords(draft, asked) {
    const { conllu } = draft.sentence;
    const answer = await this.post("sentence/words", {
      ...asked,
      word: String(asked.word),
      conllu,
    });
    const sentence = new Sentence(answer.conllu);
    const pinned = [...draft.pinned].flatMap((name) => {
      const [word = "", column = ""] = name.split(":");
      const lost =
        ["head", "deprel"].includes(column) &&
        sentence.get(Number(answer.ids[word]), "head") === "_";
      return answer.ids[word] && !lost ? [`${answer.ids[word]}:${column}`] : [];
    });
    draft.replace(sentence, pinned);
  }
}
