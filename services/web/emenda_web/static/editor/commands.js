// Everything that a person can do, each with its keys. The sheet of keys and the buttons come from here.

import { h } from "../dom.js";
import { ask, openDialog } from "./dialog.js";
import { showList } from "./listing.js";
import { RUNNER_UP_KEYS } from "./panels.js";
import { NAMES } from "./sentence.js";
import { showHistory } from "./versions.js";
import { editToken, insert, redivide, respell, splitWord } from "./words.js";

/** @import { Editor } from "./editor.js" */
/** @import { Column } from "./sentence.js" */

/**
 * @typedef {object} Command
 * @property {string[]} keys A capital is typed with Shift.
 * @property {string} label
 * @property {(editor: Editor, key: string) => unknown} run
 * @property {boolean} [edits] Whether it needs a sentence that the person may change.
 */

/** @param {string} keys @param {string} label @param {Command["run"]} run @returns {Command} */
const looking = (keys, label, run) => ({ keys: keys.split(" "), label, run });
/** @param {string} keys @param {string} label @param {Command["run"]} run @returns {Command} */
const editing = (keys, label, run) => ({ ...looking(keys, label, run), edits: true });
/** @param {string} key @param {Column} column */
const typing = (key, column) => editing(key, NAMES[column], (editor) => editor.edit(column));

/** @param {Editor} editor */
function note({ draft, corpus, user }) {
  ask({
    title: "Add a note",
    fields: [["Note", ""]],
    verb: "Add",
    act: ([text = ""]) => {
      if (!text.trim()) throw new Error("The note is empty.");
      corpus.mark(draft, "note", text);
      draft.opened.notes.push({ author: user, text, created_at: new Date().toISOString() });
      draft.dispatchEvent(new Event("news"));
    },
  });
}

/** @type {Record<string, Command[]>} */
export const GROUPS = {
  "The sentence": [
    editing("Enter", "Accept", (editor) => editor.accept()),
    looking("s", "Skip", (editor) => editor.skip()),
    looking("Backspace", "Back", (editor) => editor.back()),
    editing("z Ctrl+z", "Undo", ({ draft }) => draft.undo()),
    editing("y Ctrl+y Ctrl+Z", "Redo", ({ draft }) => draft.redo()),
    editing("n", "Note", note),
    editing("d", "Flag for discussion", (editor) => editor.toggleFlag()),
    looking("v", "History", showHistory),
    looking("X", "Exclude, or take back in", (editor) => editor.toggleExclusion()),
  ],
  "Moving about": [
    looking("Space", "Next doubt", (editor) => editor.nextDoubt(1)),
    looking("Shift+Space", "Previous doubt", (editor) => editor.nextDoubt(-1)),
    looking("ArrowLeft ArrowRight", "Word", (editor, key) =>
      editor.select(editor.word + editor.stepOf(key)),
    ),
    looking("ArrowUp ArrowDown", "Row", (editor, key) =>
      editor.moveRow(key === "ArrowUp" ? -1 : 1),
    ),
    looking("Home End", "First or last word", (editor, key) =>
      editor.select(key === "Home" ? 1 : Infinity),
    ),
    looking("j", "Jump to a word", (editor) => editor.point("jump")),
    looking("PageUp [", "Previous in the list", (editor) => editor.browse(-1)),
    looking("PageDown ]", "Next in the list", (editor) => editor.browse(1)),
    looking("q", "List", showList),
    looking("p", "Change the pass", (editor) => editor.cyclePass()),
    looking("?", "Keys", (editor) => showCommands(editor, "Keys", Object.keys(GROUPS))),
  ],
  "Take a runner-up": RUNNER_UP_KEYS.map(([column, keys]) =>
    editing([...keys].join(" "), NAMES[column], (editor, key) => {
      const option = editor.draft.runnersUp(editor.word, column)[keys.indexOf(key)];
      if (option && editor.columns.includes(column)) editor.set(column, option.value);
    }),
  ),
  "Set a cell": [
    typing("h", "head"),
    typing("r", "deprel"),
    typing("t", "upos"),
    typing("l", "lemma"),
    typing("f", "feats"),
    typing("x", "xpos"),
    typing("g", "gloss"),
    typing("o", "misc"),
    typing("D", "deps"),
    editing("e F2", "The selected cell", (editor) => editor.edit(editor.column)),
    editing("c", "Confirm the word as it is", (editor) =>
      editor.draft.confirm([editor.word], editor.columns),
    ),
  ],
  "Words and sentences": [
    editing("w", "Respell the word", respell),
    editing("k", "Split the word", splitWord),
    editing("m", "Merge with the next word", (editor) => editor.changeWords({ change: "merge" })),
    editing("u", "Multiword token", editToken),
    editing("i", "Insert a word after", (editor) => insert(editor, "after")),
    editing("I", "Insert a word before", (editor) => insert(editor, "before")),
    editing("Delete W", "Delete the word", (editor) => editor.changeWords({ change: "delete" })),
    editing("S", "Split the sentence before the word", (editor) => redivide(editor, editor.word)),
    editing("M", "Merge with the next sentence", (editor) => redivide(editor, 0)),
  ],
};
const COMMANDS = Object.values(GROUPS).flat();
/** @type {Record<string, string>} */
const CAPS = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", Backspace: "⌫" };

/** A key by its name here. Digits, and letters outside the Latin script, go by their place. */
export function keyOf(/** @type {KeyboardEvent} */ event) {
  const byPlace = /^(?:Digit|Key)(\w)$/.exec(event.code)?.[1] ?? "";
  const foreign = /^[^\0-\x7f]$/u.test(event.key) || (/\d/.test(byPlace) && event.key !== "?");
  let key = foreign && byPlace && !event.altKey ? byPlace : event.key;
  if (/^[a-z]$/i.test(key)) key = event.shiftKey ? key.toUpperCase() : key.toLowerCase();
  if (key === " ") key = event.shiftKey ? "Shift+Space" : "Space";
  if (event.altKey && !"[]".includes(key)) return "";
  return (event.ctrlKey && !event.altKey) || event.metaKey ? `Ctrl+${key}` : key;
}

/**
 * @param {Editor} editor
 * @param {string} key
 * @returns {boolean} Whether it is a command's.
 */
export function run(editor, key) {
  const command = COMMANDS.find(({ keys }) => keys.includes(key));
  if (!command) return false;
  editor.attempt(() => {
    if (command.edits && !editor.editable) throw new Error(editor.whyNotEditable);
    return command.run(editor, key);
  });
  return true;
}

/** @param {string} key */
export function keycap(key) {
  return h("kbd", {}, CAPS[key] ?? key.replace(/\b([A-Z])$/, "Shift+$1"));
}

/**
 * Each line is a button too, so the mouse reaches every command.
 * @param {Editor} editor
 * @param {string} title
 * @param {string[]} groups
 */
export function showCommands(editor, title, groups) {
  /** @param {Command} command */
  const line = ({ keys, label }) => {
    const click = () => {
      dialog.close();
      run(editor, keys[0] ?? "");
    };
    const shown = keys.filter((key) => key !== "Ctrl+Z");
    return h(
      "li",
      {},
      h(
        "button",
        { type: "button", class: "command", click },
        h("span", {}, label),
        h("span", {}, shown.map(keycap)),
      ),
    );
  };
  const sections = groups.map((name) =>
    h(
      "section",
      {},
      groups.length > 1 && h("h3", {}, name),
      h("ul", {}, (GROUPS[name] ?? []).map(line)),
    ),
  );
  const mouse =
    "With the mouse: click a cell to change it, and drag from a head to its dependent to attach it.";
  const dialog = openDialog(
    title,
    groups.length > 1 ? "wide" : "narrow",
    h("div", { class: "commands" }, sections),
    groups.length > 1 && h("p", { class: "faint" }, mouse),
  );
}
