// What stands below the sentence: runners-up, precedents, findings and notes.

import { counted, h, show } from "../dom.js";
import { percent } from "./picker.js";
import { MISSING, NAMES, SYNTAX } from "./sentence.js";
import { spelt } from "./sheet.js";
import { when } from "./versions.js";

/** @import { Editor } from "./editor.js" */
/** @import { Column } from "./sentence.js" */

/** @type {[Column, string][]} The key of each runner-up, in the order of the keyboard. */
export const RUNNER_UP_KEYS = [
  ["head", "123"],
  ["deprel", "456"],
  ["upos", "78"],
  ["lemma", "90"],
];
/** @type {Record<string, string>} */
const HEADS = {
  0: "",
  "-1": " of the word before",
  "+1": " of the next word",
  "…": " of another word",
};

/** @param {Editor} editor */
export function drawRunnersUp(editor) {
  const { draft, word } = editor;
  const { sentence } = draft;
  const lines = RUNNER_UP_KEYS.filter(([column]) => editor.columns.includes(column)).map(
    ([column, keys]) => {
      const value = sentence.get(word, column);
      const sure = draft.advice?.words[word - 1]?.cells[column]?.options.find(
        (each) => each.value === value,
      );
      const options = draft
        .runnersUp(word, column)
        .slice(0, keys.length)
        .map((option, place) =>
          h(
            "button",
            {
              type: "button",
              class: "option",
              "data-key": keys[place],
              "data-column": column,
              "data-value": option.value,
              disabled: !editor.editable,
              click: () => editor.set(column, option.value),
            },
            h("kbd", {}, keys[place]),
            h("span", {}, spelt(sentence, column, option.value)),
            option.probability > 0 && h("small", {}, percent(option.probability)),
          ),
        );
      const said = draft.isPinned(word, column)
        ? "set"
        : sure?.probability
          ? percent(sure.probability)
          : "";
      return h(
        "div",
        {},
        h(
          "p",
          {},
          h("span", { class: "faint" }, NAMES[column]),
          " ",
          h("b", {}, spelt(sentence, column, value)),
          " ",
          h("small", {}, said),
        ),
        h("div", { class: "row" }, options),
      );
    },
  );
  show("runners-up", lines);
}

/** @param {Editor} editor */
export function drawPrecedents(editor) {
  const { draft, word, corpus } = editor;
  const found = draft.check?.precedents[word - 1];
  /** @param {Precedent} precedent */
  const line = ({ cells, times, sent_id }) => {
    const features = cells.feats !== MISSING && cells.feats?.replaceAll("|", " ");
    const relation =
      cells.deprel && cells.deprel !== MISSING && cells.deprel + (HEADS[cells.head ?? ""] ?? "");
    const xpos = found?.differs.includes("xpos") && cells.xpos;
    return h(
      "li",
      {},
      h(
        "a",
        { href: corpus.link(sent_id), target: "_blank", title: `Open ${sent_id} in a new tab` },
        `${times}×`,
      ),
      " ",
      h("bdi", { class: "text" }, cells.lemma),
      ` · ${[cells.upos, xpos, relation].filter(Boolean).join(" · ")} `,
      features && h("small", {}, features),
    );
  };
  /** @param {string} words @param {Precedent[]} precedents */
  const group = (words, precedents) =>
    precedents.length > 0 &&
    h(
      "div",
      {},
      h("h3", {}, h("bdi", { class: "text" }, words)),
      h("ul", {}, precedents.map(line)),
    );
  const differing =
    found?.differs.map((column) => NAMES[/** @type {Column} */ (column)].toLowerCase()) ?? [];
  show(
    "precedents",
    h("h2", {}, "Annotated before"),
    differing.length > 0 &&
      h(
        "p",
        { class: "warning" },
        `≠ This differs from every earlier decision in: ${differing.join(", ")}.`,
      ),
    h(
      "div",
      { class: "columns" },
      group(found?.phrase ?? "", found?.in_phrase ?? []),
      group(draft.sentence.get(word, "form"), found?.of_word ?? []),
    ),
    found &&
      !found.of_word.length &&
      h("p", { class: "faint" }, "This word has not been corrected before."),
  );
}

/** @param {Editor} editor */
export function drawFindings(editor) {
  const { draft } = editor;
  const { sentence, first } = draft;
  const findings = (draft.check?.findings ?? []).filter(
    ({ column }) => editor.columns.includes("head") || !SYNTAX.some((each) => each === column),
  );
  const retreed = sentence.ids.some((word) =>
    SYNTAX.some((c) => sentence.get(word, c) !== first.get(word, c)),
  );
  const drifting = sentence.ids.filter((word) => draft.check?.precedents[word - 1]?.differs.length);
  /** @param {string} kind @param {string} message @param {number} word @param {string} [title] */
  const item = (kind, message, word, title) =>
    h(
      "li",
      { class: kind },
      h(
        "button",
        { type: "button", class: "link", title, click: () => editor.select(word || editor.word) },
        message,
      ),
    );
  const items = [
    ...findings.map((each) =>
      item(each.blocks ? "blocks" : "warns", each.message, Number(each.word), each.test),
    ),
    retreed &&
      sentence.hasEnhancedGraph &&
      item("warns", "The tree has changed: check the enhanced graph in DEPS.", 0),
    drifting.length > 0 &&
      item(
        "drifts",
        `${counted(drifting.length, "word")} annotated otherwise before.`,
        drifting.find((each) => each > editor.word) ?? drifting[0] ?? 0,
      ),
  ].filter(Boolean);
  const notes = draft.opened.notes.map((note) =>
    h(
      "li",
      {},
      h("p", { dir: "auto" }, note.text),
      h("small", {}, h("bdi", {}, note.author), `, ${when(note.created_at)}`),
    ),
  );
  show(
    "findings",
    h("h2", {}, "Checks"),
    items.length
      ? h("ul", {}, items)
      : h(
          "p",
          { class: draft.check ? "good" : "faint" },
          draft.check ? "✓ The validator finds nothing." : "Not checked yet.",
        ),
    notes.length > 0 && [h("h2", {}, "Notes"), h("ul", { class: "notes" }, notes)],
  );
}
