// A sentence's other versions: its history, and the two sides of a conflict.

import { button, h } from "../dom.js";
import { openDialog } from "./dialog.js";
import { Sentence } from "./sentence.js";
import { comparison } from "./sheet.js";

/** @import { Editor } from "./editor.js" */

/** @type {Record<string, string>} */
const KINDS = {
  imported: "Imported",
  predicted: "Pre-annotation",
  draft: "Draft",
  morphology: "Morphology done",
  done: "Done",
  conflict: "In conflict",
  transcription: "Revised transcription",
};

/** @param {string} time */
export function when(time) {
  return new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

/** The cells that a person had set, or undefined for all. */
function pinsOf(/** @type {Revision} */ { kind, pinned }) {
  if (kind === "done") return undefined;
  return kind === "predicted" ? [] : pinned?.split(" ").filter(Boolean);
}

/** @param {Editor} editor */
export async function showHistory(editor) {
  const { draft, corpus } = editor;
  await corpus.outbox.flush();
  /** @type {{revisions: Revision[]}} */
  const { revisions } = await corpus.get("revisions", { sent_id: draft.id });
  const entries = revisions.map((each) => ({
    title: `${each.number}. ${KINDS[each.kind]}${each.accepted && each.kind === "done" ? " (in use)" : ""}`,
    facts: [each.annotator, when(each.created_at)].filter(Boolean).join(", "),
    sentence: new Sentence(each.conllu).withoutPlainDeps(),
    pinned: pinsOf(each),
  }));
  if (draft.opened.shown) {
    const sentence = new Sentence(draft.opened.shown).withoutPlainDeps();
    entries.splice(1, 0, {
      title: "Pre-annotation",
      facts: `round ${draft.opened.round}`,
      sentence,
      pinned: [],
    });
  }
  entries.reverse();
  const preview = h("div");
  const restore = () => {
    const entry = entries[list.selectedIndex];
    if (!entry || !editor.editable) return;
    dialog.close();
    draft.replace(entry.sentence, entry.pinned);
  };
  const look = () => {
    const entry = entries[list.selectedIndex];
    if (!entry) return;
    const restoring =
      editor.editable && button("Restore this version", restore, { class: "primary" });
    const { element, draw } = comparison(entry.title, entry.sentence, draft.sentence, restoring);
    preview.replaceChildren(
      element,
      h(
        "p",
        { class: "faint" },
        "Cells that differ from the editor's are boxed. Restoring makes a new draft, and loses nothing.",
      ),
    );
    draw();
  };
  const list = h(
    "select",
    {
      size: 12,
      "aria-label": "Versions",
      change: look,
      keydown: (event) => event.key === "Enter" && !event.preventDefault() && restore(),
    },
    entries.map(({ title, facts }, place) =>
      h("option", { selected: place === 0 }, `${title} · ${facts}`),
    ),
  );
  const minutes = ((draft.opened.seconds + draft.seconds) / 60).toFixed(1);
  const dialog = openDialog(
    "History",
    "wide",
    h("p", { class: "faint" }, `Active time on this sentence: ${minutes} min.`),
    h("div", { class: "history" }, list, preview),
  );
  look();
}

/** @param {Editor} editor */
export function showConflict(editor) {
  const { draft, corpus } = editor;
  if (!draft.opened.conflict || document.querySelector("dialog.conflict")) return;
  const mine = new Sentence(draft.opened.conflict.conllu).withoutPlainDeps();
  const pinned = pinsOf(draft.opened.conflict);
  const theirs = draft.sentence;
  /** @param {() => void} act */
  const settling = (act) => () => {
    dialog.close();
    draft.opened.conflict = null;
    corpus.mark(draft, "yield");
    act();
  };
  const closed =
    ["retired", "excluded", "disputed"].includes(draft.standing.state) || editor.isGone;
  const name = draft.opened.saved_by;
  const sides = [
    comparison(
      "Your version",
      mine,
      theirs,
      !closed &&
        button(
          "Keep mine",
          settling(() => draft.replace(mine, pinned)),
          { class: "primary" },
        ),
    ),
    comparison(
      name ? `Saved by ${name}` : "The saved version",
      theirs,
      mine,
      button(
        "Keep this one",
        settling(() => editor.draw()),
      ),
    ),
  ];
  const dialog = openDialog(
    "Two versions of this sentence",
    "wide conflict",
    h(
      "p",
      {},
      "The sentence changed while you were working on it. Both versions stay in its history. Which is to go on?",
    ),
    h(
      "div",
      { class: "pair" },
      sides.map((side) => side.element),
    ),
  );
  for (const side of sides) side.draw();
}
