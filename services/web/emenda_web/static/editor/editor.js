// The editor: which sentence, word and cell the person is at, and the moves between them.

import { messageOf, Refusal } from "../api.js";
import { byId, counted } from "../dom.js";
import { completions } from "./completion.js";
import { pick } from "./picker.js";
import { Pointing } from "./pointing.js";
import { cell, MISSING, MORPHOLOGY, NAMES, SYNTAX } from "./sentence.js";
import { directionOf } from "./sheet.js";
import { showConflict } from "./versions.js";
import { View } from "./view.js";
import { respell } from "./words.js";

/** @import { Corpus } from "./corpus.js" */
/** @import { Draft } from "./draft.js" */
/** @import { Queue } from "./queue.js" */
/** @import { Column } from "./sentence.js" */
/** @typedef {"both" | "morphology" | "syntax"} Pass */

/** @type {Pass[]} */
export const PASSES = ["both", "morphology", "syntax"];
const RETRY_MS = 300;
/** @type {Partial<Record<Column, string>>} */
const HINTS = {
  feats: "Type values, as: abl pl. A minus takes one away.",
  xpos: "Type _ for none.",
  misc: "Name=Value, with | between them.",
  deps: "Head:relation, with | between them.",
};

export class Editor {
  /** @type {Draft | null} Null at the end of the queue. */
  shown = null;
  word = 1;
  /** @type {Column} */
  column = "form";
  /** @type {Pointing | null} */
  pointing = null;
  /** @type {Pass} */
  pass = "both";
  /** Whether the sentence is about to be replaced, so that a key must not fall on it. */
  moving = false;
  /** @type {string[]} */
  #trail = [];
  #watching = new AbortController();
  #visited = false;
  view = new View(this);

  /**
   * @param {Corpus} corpus
   * @param {Queue} queue
   * @param {string} user
   */
  constructor(corpus, queue, user) {
    this.corpus = corpus;
    this.queue = queue;
    this.user = user;
  }

  get draft() {
    if (!this.shown) throw new Error("No sentence is open.");
    return this.shown;
  }

  get isGone() {
    return ["retired", "excluded"].includes(this.draft.opened.status);
  }

  get whyNotEditable() {
    if (!this.corpus.mayEdit) return "As a viewer, you can look but not change.";
    if (this.isGone) return `This sentence is ${this.draft.opened.status}.`;
    if (this.draft.opened.conflict) return "Settle the conflict first.";
    const closed = this.draft.standing.state === "disputed" && !this.corpus.adjudicating;
    return closed ? "Both readings are in, and await adjudication." : "";
  }

  get editable() {
    return !this.whyNotEditable;
  }

  /** @returns {Column[]} The rows on the screen. */
  get columns() {
    const { draft } = this;
    const { sentence } = draft;
    const passed = sentence.ids.every((word) => draft.isPinned(word, "upos"));
    /** @param {Column} column */
    const used = (column) => sentence.ids.some((word) => sentence.get(word, column) !== MISSING);
    const morphology = this.pass !== "syntax" || !passed;
    /** @type {Partial<Record<Column, unknown>>} */
    const wanted = {
      form: true,
      lemma: morphology,
      upos: true,
      xpos: morphology && (used("xpos") || this.corpus.labels.xpos.length),
      feats: morphology,
      gloss: morphology || used("gloss"),
      head: this.pass !== "morphology",
      deprel: this.pass !== "morphology",
      deps: this.pass !== "morphology" && sentence.hasEnhancedGraph,
    };
    return /** @type {Column[]} */ (Object.keys(NAMES)).filter(
      (each) => wanted[each] || each === this.column,
    );
  }

  draw() {
    this.view.draw();
  }

  /** Runs an action, and says so if it fails. */
  async attempt(/** @type {() => unknown} */ action) {
    this.view.say("");
    try {
      await action();
    } catch (error) {
      this.view.say(messageOf(error));
    }
  }

  // Between sentences

  /** @param {string} sentId */
  async go(sentId, { fresh = false } = {}) {
    if (fresh) this.queue.forget(sentId);
    this.moving = true;
    try {
      this.#arrive(await this.queue.draft(sentId));
    } finally {
      this.moving = false;
    }
  }

  /** On to the next sentence that needs work. */
  async advance() {
    this.moving = true;
    try {
      const sentId = await this.queue.next();
      if (sentId) return await this.go(sentId);
      if (!this.queue.name) return this.draw();
      if (this.shown) this.corpus.save(this.shown);
      await this.corpus.outbox.flush();
      await this.queue.load();
      this.#arrive(null);
    } catch (error) {
      if (!(error instanceof Refusal && error.passing)) throw error;
      // No retry of its own: a sentence that came unasked could be accepted unseen.
      this.draw();
      throw new Error(`${error.message} The next sentence cannot be fetched: try again shortly.`);
    } finally {
      this.moving = false;
    }
  }

  async accept() {
    const { draft, corpus } = this;
    const firstPass = this.pass === "morphology" && !draft.hasBeenDone;
    if (firstPass) draft.confirm(draft.sentence.ids, MORPHOLOGY);
    else if (!draft.sentence.isTree) {
      const fault = draft.check?.findings.find(({ blocks }) => blocks);
      if (fault) this.select(Number(fault.word), /** @type {Column} */ (fault.column));
      throw new Error(
        `${fault?.message ?? "The words do not make one tree yet."} It stays a draft until that is mended.`,
      );
    }
    draft.settle(!firstPass);
    corpus.save(draft, firstPass ? "morphology" : "done");
    this.queue.note(draft.standing);
    await this.advance();
  }

  async skip() {
    if (!this.corpus.mayEdit) return this.browse(1);
    this.corpus.mark(this.draft, "skip");
    await this.advance();
  }

  async back() {
    const sentId = this.#trail.pop();
    if (!sentId) throw new Error("This is where you began.");
    const { length } = this.#trail;
    await this.go(sentId);
    this.#trail.length = length;
  }

  /** @param {number} step */
  async browse(step) {
    const { queue } = this;
    const place = queue.list.findIndex(({ sent_id }) => sent_id === queue.current) + step;
    if (place === queue.list.length && place < queue.total) await queue.load(place + 1);
    const { before, after } = this.draft.opened;
    const next = queue.name ? queue.list[place] : step > 0 ? after[0] : before.at(-1);
    if (!next) throw new Error(`There is no ${step > 0 ? "next" : "previous"} sentence.`);
    await this.go(next.sent_id);
  }

  /** @param {Pass} pass */
  async choosePass(pass) {
    this.pass = pass;
    this.column = "form";
    this.queue.morphology = pass === "morphology";
    this.queue.release();
    localStorage.setItem(`emenda pass ${this.corpus.page}`, pass);
    if (!this.shown) return this.advance();
    this.queue.arrive(this.shown.id);
    this.draw();
  }

  cyclePass() {
    return this.choosePass(PASSES[(PASSES.indexOf(this.pass) + 1) % PASSES.length] ?? "both");
  }

  toggleFlag() {
    const { draft } = this;
    draft.standing = { ...draft.standing, flagged: !draft.standing.flagged };
    this.corpus.mark(draft, draft.standing.flagged ? "flag" : "unflag");
    this.draw();
  }

  async toggleExclusion() {
    const { draft, corpus } = this;
    if (!corpus.mayEdit) throw new Error(this.whyNotEditable);
    const excluding = draft.opened.status !== "excluded";
    await corpus.outbox.flush();
    await corpus.post("sentence/marks", {
      sent_id: draft.id,
      mark: excluding ? "exclude" : "include",
    });
    await this.queue.load();
    await this.go(draft.id, { fresh: true });
    if (excluding) this.view.say("Excluded. Shift+X takes it back in, and S goes on.");
  }

  /** Looks whether someone else has saved the sentence, or has it in hand. */
  async hold() {
    const draft = this.shown;
    if (!draft || !this.corpus.mayEdit) return;
    const { sequence } = draft;
    const settled = !this.corpus.unsent.includes(draft.id);
    const standing = await this.corpus.hold(draft);
    if (draft !== this.shown || !settled || sequence !== draft.sequence) return;
    const { revision, state, holders } = draft.standing;
    const outdated = standing.revision !== revision || standing.state !== state;
    if (outdated) await this.reload();
    else if (`${standing.holders}` !== `${holders}`) {
      draft.standing = standing;
      this.draw();
    }
  }

  /** Shows the server's version of the sentence, at a moment when no typing is under way. */
  async reload() {
    const { draft, corpus } = this;
    const idle = () => !(this.moving || this.view.isAsking || corpus.unsent.includes(draft.id));
    while (draft === this.shown) {
      const { sequence } = draft;
      const fresh = idle() && (await corpus.open(draft.id));
      if (fresh && draft === this.shown && idle() && sequence === draft.sequence) {
        this.queue.keep(fresh);
        return this.#arrive(fresh);
      }
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
  }

  /**
   * No key counts meanwhile: the answer takes the place of the whole sentence.
   * @param {{change: string, form?: string, words?: string[]}} asked
   */
  async changeWords(asked) {
    this.moving = true;
    try {
      await this.corpus.changeWords(this.draft, { ...asked, word: this.word });
    } finally {
      this.moving = false;
    }
  }

  #leave() {
    this.#watching.abort();
    this.#watching = new AbortController();
    if (this.shown) this.corpus.save(this.shown);
  }

  /** @param {Draft | null} draft */
  #arrive(draft) {
    this.#leave();
    const same = draft && draft.id === this.shown?.id;
    if (this.shown && !same) this.#trail.push(this.shown.id);
    this.shown = draft;
    this.pointing = null;
    if (!same) [this.word, this.column, this.#visited] = [1, "form", false];
    const url = new URL(location.href);
    url.searchParams.delete("sentence");
    if (draft) url.searchParams.set("sentence", draft.id);
    history.replaceState(null, "", url);
    this.view.arrive();
    if (!draft) {
      this.queue.current = "";
      return this.queue.release();
    }
    const { signal } = this.#watching;
    for (const name of ["edit", "decode", "news"])
      draft.addEventListener(name, () => this.draw(), { signal });
    const tell = () =>
      draft.sequence &&
      this.view.say(
        `The model changed ${counted(draft.moved.size, "cell")} to fit, marked ↻.`,
        "faint",
      );
    draft.addEventListener("decode", tell, { signal });
    showConflict(this);
    this.queue.arrive(draft.id);
    this.hold().catch(() => {});
  }

  // Within a sentence

  /**
   * @param {number} word
   * @param {Column} [column]
   */
  select(word, column = this.column) {
    const { columns } = this;
    this.word = Math.max(1, Math.min(word, this.draft.sentence.ids.length));
    this.column = column;
    this.#visited = true;
    if (`${columns}` === `${this.columns}`) this.view.drawSelection();
    else this.draw();
  }

  /** @param {number} step */
  moveRow(step) {
    const { columns } = this;
    this.select(this.word, columns[columns.indexOf(this.column) + step]);
  }

  /** What an arrow key means in the sentence's direction. */
  stepOf(/** @type {string} */ key) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[key] ?? 0;
    return directionOf(this.draft.sentence) === "rtl" ? -step : step;
  }

  /** @param {number} step */
  nextDoubt(step) {
    const { draft, columns } = this;
    const { ids } = draft.sentence;
    const start = this.#visited || step < 0 ? this.word - 1 : -1;
    for (const distance of ids) {
      const word = ids.at((start + step * distance) % ids.length) ?? 1;
      const [column] = [...columns].sort((a, b) => draft.doubt(word, b) - draft.doubt(word, a));
      if (column && draft.doubt(word, column)) return this.select(word, column);
    }
    this.view.say("Nothing here is in doubt.", "faint");
  }

  /**
   * @param {Column} column
   * @param {string} value
   */
  set(column, value) {
    this.column = column;
    this.#visited = true;
    this.draft.set(this.word, column, value);
  }

  /** @param {Column} column */
  edit(column) {
    if (column === "form") return respell(this);
    if (SYNTAX.includes(column) && this.pass === "morphology") {
      throw new Error("This is the morphology pass. P changes the pass.");
    }
    if (column === "head") return this.point("head");
    this.select(this.word, column);
    const { draft, word, corpus } = this;
    const value = draft.sentence.get(word, column);
    pick({
      beside: byId(`cell-${cell(word, column)}`),
      label: `${NAMES[column]} of ${draft.sentence.get(word, "form")}`,
      initial: corpus.labels[column] || value === MISSING ? "" : value,
      hint: HINTS[column] ?? "",
      nothing: (typed) =>
        /(^|\s)-/.test(typed) && column === "feats"
          ? "The word has no such feature."
          : "The corpus has no such label. A manager can add one in its settings.",
      complete: (typed) => completions(draft, word, column, corpus.labels, typed),
      done: (chosen) => {
        byId("grid").focus({ preventScroll: true });
        if (chosen !== null) draft.set(word, column, chosen);
      },
    });
  }

  /** @param {"head" | "jump"} purpose */
  point(purpose) {
    this.pointing = new Pointing(purpose, this.word, this.draft.sentence.ids.length);
    this.select(this.word, purpose === "head" ? "head" : this.column);
  }

  /** @param {number | null} word Null to give up, and 0 for the root. */
  pointAt(word) {
    const purpose = this.pointing?.purpose;
    this.pointing = null;
    if (purpose === "head" && word !== null && word !== this.word) this.set("head", String(word));
    else this.select((purpose === "jump" && word) || this.word);
  }
}
