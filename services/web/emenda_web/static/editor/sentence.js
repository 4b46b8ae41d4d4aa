// A CoNLL-U sentence as its lines and cells, which stay as they were written unless they are set.

/** @typedef {"form" | "lemma" | "upos" | "xpos" | "feats" | "gloss" | "head" | "deprel" | "deps" | "misc"} Column */

export const MISSING = "_";
/** @type {Column[]} */
export const MORPHOLOGY = ["lemma", "upos", "xpos", "feats"];
/** @type {Column[]} */
export const SYNTAX = ["head", "deprel"];
export const PREDICTED = [...MORPHOLOGY, ...SYNTAX];
/** @type {Record<Column, string>} */
export const NAMES = {
  form: "Word",
  lemma: "Lemma",
  upos: "Tag",
  xpos: "XPOS",
  feats: "Features",
  gloss: "Gloss",
  head: "Head",
  deprel: "Relation",
  deps: "DEPS",
  misc: "MISC",
};
const CELLS = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"];
const GLOSS = "Gloss=";

/**
 * The name of a cell.
 * @param {number} word From 1, as in CoNLL-U.
 * @param {Column} column
 */
export function cell(word, column) {
  return `${word}:${column}`;
}

export class Sentence {
  /** @param {string} conllu */
  constructor(conllu) {
    const lines = conllu.split("\n").filter(Boolean);
    this.comments = lines.filter((line) => line.startsWith("#"));
    this.rows = lines.slice(this.comments.length).map((line) => line.split("\t"));
    this.words = this.rows.filter(([id]) => /^\d+$/.test(id ?? ""));
    /** The words' numbers. */
    this.ids = this.words.map((_, place) => place + 1);
  }

  get conllu() {
    return `${[...this.comments, ...this.rows.map((row) => row.join("\t"))].join("\n")}\n\n`;
  }

  get text() {
    const comment = this.comments.find((line) => /^#\s*text\s*=/.test(line)) ?? "";
    return comment.slice(comment.indexOf("=") + 1).trim();
  }

  get multiwordTokens() {
    return this.rows.flatMap(([id = "", form = ""]) => {
      const [first = 0, last = 0] = id.split("-").map(Number);
      return last ? [{ first, last, form }] : [];
    });
  }

  get hasEnhancedGraph() {
    return this.rows.some((row) => row[8] !== MISSING && row[8] !== `${row[6]}:${row[7]}`);
  }

  /** Whether every word has a head and a relation, and they make one tree. */
  get isTree() {
    const reached = new Set(["0"]);
    for (const start of this.ids) {
      const path = new Set();
      for (let id = String(start); !reached.has(id); id = this.get(Number(id), "head")) {
        if (id === MISSING || path.has(id)) return false;
        path.add(id);
      }
      for (const id of path) reached.add(id);
    }
    const roots = this.ids.filter((word) => this.get(word, "head") === "0");
    return roots.length === 1 && this.ids.every((word) => this.get(word, "deprel") !== MISSING);
  }

  /**
   * @param {number} word
   * @param {Column} column
   * @returns {string}
   */
  get(word, column) {
    if (column !== "gloss") return this.words[word - 1]?.[CELLS.indexOf(column)] ?? MISSING;
    const items = this.get(word, "misc").split("|");
    return items.find((item) => item.startsWith(GLOSS))?.slice(GLOSS.length) ?? MISSING;
  }

  /**
   * @param {number} word
   * @param {Column} column
   * @param {string} value
   */
  set(word, column, value) {
    const row = this.words[word - 1] ?? [];
    if (column !== "gloss") {
      row[CELLS.indexOf(column)] = value;
      return;
    }
    const items = this.get(word, "misc")
      .split("|")
      .filter((item) => item !== MISSING);
    const place = items.findIndex((item) => item.startsWith(GLOSS));
    const gloss = value === MISSING ? [] : [GLOSS + value.replaceAll("|", "/")];
    items.splice(place < 0 ? items.length : place, 1, ...gloss);
    this.set(word, "misc", items.join("|") || MISSING);
  }

  /** The server lets DEPS that only repeats the tree follow it, so the editor leaves that out. */
  withoutPlainDeps() {
    const copy = new Sentence(this.conllu);
    if (!this.hasEnhancedGraph) for (const word of copy.ids) copy.set(word, "deps", MISSING);
    return copy;
  }

  /** @param {Sentence} other */
  hasWordsOf(other) {
    const same = this.ids.every((word) => this.get(word, "form") === other.get(word, "form"));
    return same && this.ids.length === other.ids.length;
  }

  /**
   * The cells that differ from another version's. With more or fewer words, only their forms.
   * @param {Sentence} other
   */
  differences(other) {
    if (this.ids.length !== other.ids.length) {
      const forms = new Set(other.ids.map((word) => other.get(word, "form")));
      const own = this.ids.filter((word) => !forms.has(this.get(word, "form")));
      return new Set(own.map((word) => cell(word, "form")));
    }
    const columns = /** @type {Column[]} */ (Object.keys(NAMES)).filter((each) => each !== "deps");
    return new Set(
      this.ids.flatMap((word) =>
        columns.filter((c) => this.get(word, c) !== other.get(word, c)).map((c) => cell(word, c)),
      ),
    );
  }
}
