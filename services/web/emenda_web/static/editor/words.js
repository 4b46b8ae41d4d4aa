// Asks how a sentence's words or its ends are to change, and has the server change them.

import { ask } from "./dialog.js";

/** @import { Editor } from "./editor.js" */

/** @param {string} text */
const wordsIn = (text = "") => text.split(/\s+/).filter(Boolean);

/** @param {Editor} editor */
export function respell(editor) {
  const { draft, word } = editor;
  ask({
    title: "Respell the word",
    fields: [["Spelling", draft.sentence.get(word, "form")]],
    verb: "Respell",
    act: ([form = ""]) => editor.changeWords({ change: "respell", form }),
  });
}

/** @param {Editor} editor */
export function splitWord(editor) {
  const { draft, word } = editor;
  ask({
    title: "Split the word",
    fields: [
      ["Type a space at each place where it is to be split", draft.sentence.get(word, "form")],
    ],
    verb: "Split",
    act: ([text]) => editor.changeWords({ change: "split", words: wordsIn(text) }),
  });
}

/**
 * @param {Editor} editor
 * @param {"before" | "after"} change
 */
export function insert(editor, change) {
  ask({
    title: `Insert a word ${change} this one`,
    fields: [["The word", ""]],
    verb: "Insert",
    act: ([form = ""]) => editor.changeWords({ change, form }),
  });
}

/** @param {Editor} editor */
export function editToken(editor) {
  const { draft, word } = editor;
  const { sentence } = draft;
  const token = sentence.multiwordTokens.find(({ first, last }) => first <= word && word <= last);
  const forms = sentence.ids
    .slice((token?.first ?? word) - 1, token?.last ?? word)
    .map((each) => sentence.get(each, "form"));
  ask({
    title: "Multiword token",
    explanation:
      "One token in the text that is several words, as populusque is populus and que. Words that follow this one can be named too.",
    fields: [
      ["Its words, with spaces between them", forms.join(" ")],
      ["As the text spells it", token?.form ?? forms.join("")],
    ],
    verb: "Set",
    act: ([text, form = ""]) => editor.changeWords({ change: "token", form, words: wordsIn(text) }),
    ...(token && {
      other: ["Make them separate tokens", () => editor.changeWords({ change: "ungroup" })],
    }),
  });
}

/**
 * @param {Editor} editor
 * @param {number} word Where the second half begins, or 0 to merge with the next sentence.
 */
export function redivide(editor, word) {
  const { draft, corpus } = editor;
  const next = draft.opened.after[0]?.text;
  const rest = draft.sentence.ids
    .slice(word - 1, word + 5)
    .map((each) => draft.sentence.get(each, "form"));
  if (!word && !next) throw new Error("This is the last sentence of its document.");
  ask({
    title: word ? "Split the sentence" : "Merge with the next sentence",
    explanation: word
      ? `The second sentence will begin: ${rest.join(" ")} …`
      : `The next sentence is: ${next}`,
    verb: word ? "Split" : "Merge",
    act: async () => {
      corpus.save(draft);
      await corpus.outbox.flush();
      if (corpus.unsent.includes(draft.id)) throw new Error("Wait until your changes are saved.");
      const body = { sent_id: draft.id, based_on: draft.standing.revision, word };
      const { successors } = await corpus.post("sentence/redivisions", body);
      editor.queue.forget(draft.id);
      editor.queue.release();
      await editor.queue.load();
      await editor.go(successors[0]);
    },
  });
}
