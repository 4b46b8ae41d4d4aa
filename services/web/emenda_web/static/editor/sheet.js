// A sentence as a table of cells with its tree above.

import { h } from "../dom.js";
import { drawArcs } from "./arcs.js";
import { cell, MISSING, NAMES } from "./sentence.js";

/** @import { Column, Sentence } from "./sentence.js" */

/**
 * What stands out about a cell. Each has a sign or a line style, and a word for screen readers.
 * @typedef {"doubt" | "set" | "moved" | "drift" | "fault" | "differs"} Mark
 */
/** @type {Record<Mark, string>} */
const SPOKEN = {
  doubt: "doubtful",
  set: "set by a person",
  moved: "changed by the model",
  drift: "differs from before",
  fault: "has a finding",
  differs: "differs",
};
const RIGHT_TO_LEFT =
  /^\P{L}*[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}\p{sc=Samaritan}\p{sc=Mandaic}\p{sc=Phoenician}\p{sc=Imperial_Aramaic}\p{sc=Avestan}\p{sc=Adlam}]/u;

/** @param {Sentence} sentence */
export function directionOf(sentence) {
  return RIGHT_TO_LEFT.test(sentence.text) ? "rtl" : "ltr";
}

/**
 * @param {Sentence} sentence
 * @param {Column} column
 * @param {string} value
 */
export function spelt(sentence, column, value) {
  if (column === "head" && value !== MISSING) {
    const form = h("bdi", {}, sentence.get(Number(value), "form"));
    return value === "0" ? ["none (root)"] : [h("small", {}, value), " ", form];
  }
  if (value === MISSING && column !== "form") return [h("span", { class: "none" }, "–")];
  return ["feats", "deps", "misc"].includes(column)
    ? value.split("|").map((item) => h("bdi", { class: "item" }, item))
    : [h("bdi", {}, value)];
}

/**
 * @typedef {object} Look
 * @property {Column[]} columns
 * @property {(word: number, column: Column) => Mark[]} marks
 * @property {(word: number) => string} [gloss] Shown faintly where a word has none of its own.
 * @property {string} [prefix] For the cells' IDs, where they are to have any.
 */

/**
 * Draws into `sheet`, which must be on the page, and into its `table` if it has one.
 * @param {HTMLElement} sheet
 * @param {Sentence} sentence
 * @param {Look} look
 */
export function drawSheet(sheet, sentence, look) {
  const table = sheet.querySelector("table") ?? sheet.appendChild(h("table"));
  sheet.dir = directionOf(sentence);
  const rows = look.columns.map((column) =>
    h(
      "tr",
      { class: column },
      h("th", { scope: "row" }, NAMES[column]),
      sentence.ids.map((word) => drawCell(sentence, word, column, look)),
    ),
  );
  const tokens = tokenRow(sentence);
  table.replaceChildren(h("tbody", {}, rows.slice(0, 1), tokens, rows.slice(1)));
  sheet.querySelector("svg")?.remove();
  sheet.classList.remove("dense");
  sheet.classList.toggle("dense", table.offsetWidth > sheet.clientWidth);
  if (!look.columns.includes("head")) return;
  const { left, width } = table.getBoundingClientRect();
  const boxes = [...table.querySelectorAll("tr.form td")].map((each) =>
    each.getBoundingClientRect(),
  );
  const centres = boxes.map((box) => box.left + box.width / 2 - left);
  /** @param {number} word */
  const classes = (word) => [...look.marks(word, "head"), ...look.marks(word, "deprel")].join(" ");
  table.before(drawArcs(sentence, centres, width, classes));
}

/**
 * @param {Sentence} sentence
 * @param {number} word
 * @param {Column} column
 * @param {Look} look
 */
function drawCell(sentence, word, column, look) {
  const marks = look.marks(word, column);
  const value = sentence.get(word, column);
  const borrowed = column === "gloss" && value === MISSING && look.gloss?.(word);
  return h(
    "td",
    {
      id: look.prefix && look.prefix + cell(word, column),
      class: marks.join(" "),
      "data-word": word,
      "data-column": column,
    },
    column === "form" && h("small", { class: "number" }, word),
    h(
      "span",
      { class: "value" },
      borrowed
        ? h("i", { class: "none", title: "From the lexicon" }, borrowed)
        : spelt(sentence, column, value),
    ),
    marks.length > 0 &&
      h("span", { class: "spoken" }, `, ${marks.map((mark) => SPOKEN[mark]).join(", ")}`),
  );
}

/** @param {Sentence} sentence */
function tokenRow(sentence) {
  const tokens = sentence.multiwordTokens;
  const cells = sentence.ids.flatMap((word) => {
    const token = tokens.find(({ first, last }) => first <= word && word <= last);
    if (!token) return [h("td")];
    const attributes = {
      colspan: token.last - token.first + 1,
      "data-word": word,
      "data-column": "token",
    };
    return token.first === word ? [h("td", attributes, h("bdi", {}, token.form))] : [];
  });
  return (
    tokens.length > 0 && h("tr", { class: "token" }, h("th", { scope: "row" }, "Token"), cells)
  );
}

/**
 * A version for looking at, with what differs from another marked. Call `draw` once it is on the page.
 * @param {string} title
 * @param {Sentence} sentence
 * @param {Sentence} other
 * @param {(Node | false)[]} actions
 */
export function comparison(title, sentence, other, ...actions) {
  const sheet = h("div", { class: "sheet small", tabindex: 0, role: "group", "aria-label": title });
  const differing = sentence.differences(other);
  /** @param {Column} column */
  const differs = (column) => sentence.ids.some((word) => differing.has(cell(word, column)));
  const sometimes = /** @type {Column[]} */ (["xpos", "feats", "gloss"]).filter(differs);
  const draw = () => {
    drawSheet(sheet, sentence, {
      columns: ["form", "lemma", "upos", ...sometimes, "head", "deprel"],
      marks: (word, column) => (differing.has(cell(word, column)) ? ["differs"] : []),
    });
    const word = sentence.ids.find((each) => sheet.querySelector(`.differs[data-word="${each}"]`));
    const box = sheet.querySelector(`td[data-word="${word}"]`)?.getBoundingClientRect();
    const frame = sheet.getBoundingClientRect();
    if (box) sheet.scrollLeft += (box.left + box.right - frame.left - frame.right) / 2;
  };
  return {
    element: h(
      "div",
      { class: "version" },
      h("div", { class: "row" }, h("h3", {}, title), actions),
      sheet,
    ),
    draw,
  };
}

/**
 * The sentence's text with each token as a place to click, which is the map of a long sentence.
 * @param {Sentence} sentence
 * @param {(word: number) => boolean} doubtful
 */
export function runningText(sentence, doubtful) {
  const tokens = sentence.multiwordTokens;
  let rest = sentence.text;
  const pieces = sentence.ids.flatMap((word) => {
    const token = tokens.find(({ first, last }) => first <= word && word <= last);
    const form = token?.form ?? sentence.get(word, "form");
    const gap = rest.slice(0, rest.length - rest.trimStart().length);
    if ((token && token.first !== word) || !rest.startsWith(gap + form)) return [];
    rest = rest.slice(gap.length + form.length);
    return [gap, h("span", { "data-word": word, class: doubtful(word) && "unsure" }, form)];
  });
  return [...pieces, rest];
}
