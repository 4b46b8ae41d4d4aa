// Shows what a rewrite would change, and what it leaves alone.

import { counted, h } from "./dom.js";

/** @typedef {{word: number, form: string, column: string, old: string, new: string}} Cell */
/** @typedef {{sent_id: string, status: string, text: string, cells: Cell[]}} Changed */

const home = () => `/corpora/${encodeURIComponent(document.body.dataset.corpus ?? "")}`;

/** @param {string} id */
function link(id) {
  return h("a", { href: `${home()}/edit?sentence=${encodeURIComponent(id)}` }, h("bdi", {}, id));
}

/**
 * Of a cell with several items, only those that the other version lacks.
 * @param {string} cell
 * @param {string} other
 */
function own(cell, other) {
  const shared = other.split("|");
  const items = cell.split("|").filter((item) => !shared.includes(item));
  return items.join("|") || "_";
}

/** @param {Changed} sentence */
function changed({ sent_id, status, text, cells }) {
  const lines = cells.map((cell) =>
    h(
      "div",
      {},
      h("bdi", { class: "text" }, cell.form),
      h("span", { class: "faint" }, ` word ${cell.word}, ${cell.column} `),
      h("del", { dir: "auto" }, own(cell.old, cell.new)),
      " → ",
      h("ins", { dir: "auto" }, own(cell.new, cell.old)),
    ),
  );
  const gold = status === "gold" && h("span", { class: "tag gold" }, status);
  return h("li", {}, link(sent_id), " ", gold, h("p", { dir: "auto", class: "text" }, text), lines);
}

/**
 * Its button applies the rule as it was previewed, whatever has been typed since.
 * @param {{rule: string, gold: boolean, fingerprint: string, sentences: number, changes: Changed[]}} answer
 */
export function rewritePreview({ rule, gold, fingerprint, sentences, changes }) {
  if (!sentences) return null;
  const fields = Object.entries({ rule, gold: String(gold), apply: fingerprint });
  const more = sentences - changes.length;
  return h(
    "div",
    {},
    h("ul", { class: "differences rewritten", tabindex: 0 }, changes.map(changed)),
    more > 0 && h("p", { class: "faint" }, `And ${counted(more, "more sentence")}.`),
    h(
      "form",
      {
        method: "post",
        "data-call": `POST /api/v1${home()}/rewrites?limit=0`,
        "data-json": true,
        "data-says": "Rewrite {number} is made. Words changed: {words}. Sentences: {sentences}.",
      },
      fields.map(([name, value]) => h("input", { type: "hidden", name, value })),
      h("p", {}, h("button", { class: "primary" }, `Rewrite ${counted(sentences, "sentence")}`)),
    ),
  );
}

/** @param {{left_alone: {sent_id: string, reason: string}[], left_alone_count: number}} answer */
export function leftAlone({ left_alone, left_alone_count }) {
  return h(
    "div",
    {},
    h("p", { class: "warning" }, `${counted(left_alone_count, "sentence")} left alone:`),
    h(
      "ul",
      { class: "differences", tabindex: 0 },
      left_alone.map((each) => h("li", {}, link(each.sent_id), `: ${each.reason}`)),
    ),
  );
}
