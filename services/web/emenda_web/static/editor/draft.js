// One sentence while a person works on it: its cells, what they have set, and undoing.

import { randomKey } from "../api.js";
import { cell, MISSING, MORPHOLOGY, PREDICTED, Sentence, SYNTAX } from "./sentence.js";

/** @import { Column } from "./sentence.js" */
/** @typedef {{conllu: string, pinned: string[]}} Version */

const UNSURE_BELOW = 0.8;

/** Sends "edit" when the person changes it, "decode" when the model does, and "news" otherwise. */
export class Draft extends EventTarget {
  /** @type {Version[]} */
  #undoable = [];
  /** @type {Version[]} */
  #redoable = [];
  /** What the model has yet to decode again: the tree, and the words whose tag was set. */
  #stale = { tree: false, tags: /** @type {Set<number>} */ (new Set()) };
  /** @type {Advice | null} */
  advice = null;
  /** @type {Check | null} */
  check = null;
  /** @type {Set<string>} The cells that the model has changed since the sentence was opened. */
  moved = new Set();
  stint = randomKey();
  sequence = 0;
  seconds = 0;
  savedSeconds = 0;

  /** @param {Opened} opened */
  constructor(opened) {
    super();
    this.opened = opened;
    this.standing = opened.standing;
    /** Whether its tree has been accepted, so that no pass is left to come. */
    this.hasBeenDone =
      ["corrected", "gold"].includes(opened.status) || opened.standing.state === "read";
    this.id = opened.standing.sent_id;
    this.basedOn = opened.standing.revision;
    this.readings = opened.readings.map((each) => new Sentence(each.conllu).withoutPlainDeps());
    const afresh = this.readings[0] && !opened.saved_by;
    this.sentence = new Sentence(afresh ? (this.readings[0]?.conllu ?? "") : opened.conllu);
    this.first = new Sentence(this.sentence.conllu);
    /** The cells that a person has set, which the model never moves. */
    this.pinned = new Set(afresh ? [] : opened.pinned);
  }

  get modelMayHelp() {
    return this.opened.model_may_help && !this.readings.length;
  }

  get canUndo() {
    return this.#undoable.length > 0;
  }

  get canRedo() {
    return this.#redoable.length > 0;
  }

  /** @returns {Version} */
  get version() {
    return { conllu: this.sentence.conllu, pinned: [...this.pinned] };
  }

  /**
   * @param {number} word
   * @param {Column} column
   * @param {string} typed
   */
  set(word, column, typed) {
    const value = typed.replace(/[\s\p{Cc}]+/gu, " ").trim() || MISSING;
    const root = value === (column === "head" ? "0" : "root");
    this.#edit(() => {
      this.#pin(word, column, value);
      if (column === "upos") this.#stale.tags.add(word);
      if (!SYNTAX.includes(column)) return;
      this.#stale.tree ||= column === "head" || root;
      if (root) {
        this.#pin(word, "head", "0");
        this.#pin(word, "deprel", "root");
      } else if (column === "deprel") {
        // A relation is chosen for the arc as it stands.
        if (this.sentence.get(word, "head") !== MISSING) this.#pin(word, "head");
      } else if (this.sentence.get(word, "deprel") === "root") {
        this.sentence.set(word, "deprel", MISSING);
        this.pinned.delete(cell(word, "deprel"));
      }
    });
  }

  /**
   * @param {number[]} words
   * @param {Column[]} columns
   */
  confirm(words, columns) {
    this.#edit(() => {
      for (const word of words) {
        for (const column of columns.filter((each) => PREDICTED.includes(each))) {
          if (MORPHOLOGY.includes(column) || this.sentence.get(word, column) !== MISSING)
            this.#pin(word, column);
        }
      }
    });
  }

  /**
   * Take another version whole, as a person's work.
   * @param {Sentence} sentence
   * @param {string[]} [pinned] By default, every cell that has a value.
   */
  replace(sentence, pinned) {
    const filled = sentence.ids.flatMap((word) =>
      PREDICTED.filter((c) => sentence.get(word, c) !== MISSING).map((c) => cell(word, c)),
    );
    this.#edit(() => this.#become({ conllu: sentence.conllu, pinned: pinned ?? filled }));
  }

  undo() {
    this.#step(this.#undoable, this.#redoable);
  }

  redo() {
    this.#step(this.#redoable, this.#undoable);
  }

  /**
   * What is accepted is what is on the screen, so nothing that the model says later applies.
   * @param {boolean} [whole] Whether the person vouches for every cell.
   */
  settle(whole) {
    this.hasBeenDone ||= Boolean(whole);
    for (const word of whole ? this.sentence.ids : []) {
      for (const column of PREDICTED) this.#pin(word, column);
    }
    this.#stale = { tree: false, tags: new Set() };
    this.moved.clear();
  }

  /** The sentence as the model is asked about it: the tags, and what the person has set. */
  get question() {
    const asked = new Sentence(this.sentence.conllu);
    for (const word of asked.ids) {
      for (const column of PREDICTED) {
        if (column !== "upos" && !this.isPinned(word, column)) asked.set(word, column, MISSING);
      }
    }
    return asked.conllu;
  }

  /**
   * @param {Advice} advice For the sentence as it now stands.
   * @param {boolean} mayMove
   */
  heed(advice, mayMove) {
    this.advice = advice;
    const { sentence } = this;
    const gaps = sentence.ids.some((word) => SYNTAX.some((c) => sentence.get(word, c) === MISSING));
    let changed = false;
    for (const word of advice.by_model && mayMove ? sentence.ids : []) {
      const retag = this.#stale.tags.has(word) || sentence.get(word, "upos") === MISSING;
      const columns = [...(retag ? MORPHOLOGY : []), ...(this.#stale.tree || gaps ? SYNTAX : [])];
      for (const column of columns.filter((each) => !this.isPinned(word, each))) {
        const value = advice.words[word - 1]?.cells[column]?.value;
        if (value === undefined || value === sentence.get(word, column)) continue;
        sentence.set(word, column, value);
        this.moved.add(cell(word, column));
        changed = true;
      }
    }
    this.#stale = { tree: false, tags: new Set() };
    this.dispatchEvent(new Event(changed ? "decode" : "news"));
  }

  /**
   * @param {number} word
   * @param {Column} column
   */
  isPinned(word, column) {
    return this.pinned.has(cell(word, column));
  }

  /**
   * From 0 to 1, where a cell needs a look; otherwise 0.
   * @param {number} word
   * @param {Column} column
   */
  doubt(word, column) {
    const value = this.sentence.get(word, column);
    if (value === MISSING && ["upos", ...SYNTAX].includes(column)) return 1;
    if (this.isPinned(word, column)) return 0;
    if (this.#read(word, column).some((other) => other !== value)) return 1;
    const options = this.advice?.words[word - 1]?.cells[column]?.options;
    if (!this.advice?.by_model || !options?.length) return 0;
    const sure = options.find((option) => option.value === value)?.probability ?? 0;
    return sure < UNSURE_BELOW ? 1 - sure : 0;
  }

  /**
   * The other values for a cell: the other reading's, the model's, then the corpus's earlier ones.
   * @param {number} word
   * @param {Column} column
   * @returns {Choice[]}
   */
  runnersUp(word, column) {
    const before = this.check?.precedents[word - 1];
    const earlier = [...(before?.in_phrase ?? []), ...(before?.of_word ?? [])].flatMap(
      ({ cells }) => {
        const value = cells[column] ?? MISSING;
        if (column !== "head" || value === "0") return [value];
        return /^[+-]1$/.test(value) ? [String(word + Number(value))] : [];
      },
    );
    const options = [
      ...this.#read(word, column).map((value) => ({ value, probability: 0 })),
      ...(this.advice?.words[word - 1]?.cells[column]?.options ?? []),
      ...earlier.filter((value) => value !== MISSING).map((value) => ({ value, probability: 0 })),
    ];
    const seen = new Set([this.sentence.get(word, column)]);
    return options.filter(({ value }) => !seen.has(value) && seen.add(value));
  }

  /**
   * @param {number} word
   * @param {Column} column
   */
  #read(word, column) {
    const comparable = this.readings.filter((each) => each.ids.length === this.sentence.ids.length);
    return PREDICTED.includes(column) ? comparable.map((each) => each.get(word, column)) : [];
  }

  /**
   * @param {number} word
   * @param {Column} column
   */
  #pin(word, column, value = this.sentence.get(word, column)) {
    this.sentence.set(word, column, value);
    this.moved.delete(cell(word, column));
    if (PREDICTED.includes(column)) this.pinned.add(cell(word, column));
  }

  /** @param {() => void} change */
  #edit(change) {
    const before = this.version;
    change();
    if (JSON.stringify(before) === JSON.stringify(this.version)) {
      this.dispatchEvent(new Event("news"));
      return;
    }
    this.#undoable.push(before);
    this.#redoable = [];
    this.dispatchEvent(new Event("edit"));
  }

  /**
   * @param {Version[]} from
   * @param {Version[]} to
   */
  #step(from, to) {
    const version = from.pop();
    if (!version) return;
    to.push(this.version);
    this.#become(version);
    this.dispatchEvent(new Event("edit"));
  }

  /** @param {Version} version */
  #become({ conllu, pinned }) {
    const sentence = new Sentence(conllu);
    if (!sentence.hasWordsOf(this.sentence)) this.advice = this.check = null;
    this.sentence = sentence;
    this.pinned = new Set(pinned);
    this.settle();
  }
}
