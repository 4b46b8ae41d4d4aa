// Keeps the page in step with the editor.

import { button, byId, h, show } from "../dom.js";
import { drawEnd, drawHeading, drawProgress, drawReadings } from "./notices.js";
import { drawFindings, drawPrecedents, drawRunnersUp } from "./panels.js";
import { closePicker } from "./picker.js";
import { cell } from "./sentence.js";
import { drawSheet, runningText } from "./sheet.js";

/** @import { Editor } from "./editor.js" */
/** @import { Column } from "./sentence.js" */
/** @import { Mark } from "./sheet.js" */

const LONG_SENTENCE = 25;

export class View {
  /** What the sheet was last drawn from. A long sentence is slow to draw. */
  #drawn = "";
  /** The cell that the page was last scrolled to. After that, the scrolling is the person's. */
  #spot = "";

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /** Whether the person is in the middle of answering something. */
  get isAsking() {
    return Boolean(this.editor.pointing || document.querySelector("dialog[open], .picker"));
  }

  /** @param {string} message */
  say(message, tone = "warning") {
    byId("said").className = tone;
    show("said", message);
  }

  arrive() {
    const { shown } = this.editor;
    byId("desk").hidden = !shown;
    byId("end").hidden = Boolean(shown);
    closePicker();
    byId("sheet").scrollLeft = 0;
    scrollTo(0, 0);
    if (shown) drawReadings(this.editor);
    else drawEnd(this.editor);
    this.draw();
    const focus = shown ? byId("grid") : byId("end").querySelector(".primary");
    if (focus instanceof HTMLElement && !this.isAsking) focus.focus({ preventScroll: true });
  }

  draw() {
    const { editor } = this;
    drawProgress(editor);
    for (const each of document.querySelectorAll("[data-pass]")) {
      each.ariaPressed = String(each.getAttribute("data-pass") === editor.pass);
    }
    if (!editor.shown) return;
    const { draft } = editor;
    editor.word = Math.min(editor.word, draft.sentence.ids.length);
    drawHeading(editor);
    this.#drawSheet();
    const { columns } = editor;
    /** @param {number} word */
    const doubtful = (word) => columns.some((column) => draft.doubt(word, column));
    const long = draft.sentence.ids.length > LONG_SENTENCE;
    byId("text").classList.toggle("long", long);
    show(
      "text",
      runningText(draft.sentence, (word) => long && doubtful(word)),
    );
    this.drawSelection();
    show("doubts", draft.sentence.ids.filter(doubtful).length);
    byId("desk").ariaBusy = String(editor.corpus.isConsulting(draft));
    const able = { Enter: true, z: draft.canUndo, y: draft.canRedo, n: true, d: true, words: true };
    for (const [key, can] of Object.entries(able)) {
      byId("tools")
        .querySelector(`[data-key="${key}"]`)
        ?.toggleAttribute("disabled", !(can && editor.editable));
    }
  }

  drawSelection() {
    const { editor } = this;
    const { draft, word, column, pointing } = editor;
    const sheet = byId("sheet");
    for (const name of ["here", "selected", "above", "aimed"]) {
      for (const each of [...byId("desk").getElementsByClassName(name)])
        each.classList.remove(name);
    }
    for (const each of document.querySelectorAll(`:is(#sheet, #text) [data-word="${word}"]`))
      each.classList.add("here");
    /** @param {number | string} at */
    const form = (at) => document.getElementById(`cell-${at}:form`);
    const selected = byId(`cell-${cell(word, column)}`);
    selected.classList.add("selected");
    byId("grid").setAttribute("aria-activedescendant", selected.id);
    if (editor.columns.includes("head"))
      form(draft.sentence.get(word, "head"))?.classList.add("above");
    for (const each of sheet.querySelectorAll(".letter")) each.remove();
    for (const at of pointing ? draft.sentence.ids : []) {
      const letter = pointing?.letterOf(at);
      if (letter && at !== word) form(at)?.append(h("kbd", { class: "letter" }, letter));
    }
    if (pointing) form(pointing.at)?.classList.add("aimed");
    sheet.classList.toggle("pointing", Boolean(pointing));
    this.#reveal(form(pointing?.at ?? word));
    const spot = `${draft.id} ${word} ${column}`;
    if (spot !== this.#spot) selected.scrollIntoView({ block: "nearest", inline: "nearest" });
    this.#spot = spot;
    this.#drawPrompt();
    drawRunnersUp(editor);
    drawPrecedents(editor);
    drawFindings(editor);
  }

  #drawSheet() {
    const { draft, columns } = this.editor;
    const { sentence, check } = draft;
    const faults = new Set(check?.findings.map(({ word, column }) => `${word}:${column}`));
    const checked =
      ["done", "changed"].includes(draft.opened.standing.state) || draft.standing.state === "done";
    /** @param {number} word @param {Column} column */
    const marks = (word, column) => {
      const doubt = draft.doubt(word, column) > 0;
      /** @type {[Mark, unknown][]} */
      const all = [
        ["doubt", doubt],
        ["moved", draft.moved.has(cell(word, column))],
        ["set", draft.isPinned(word, column) && !checked],
        ["drift", check?.precedents[word - 1]?.differs.includes(column)],
        ["fault", !doubt && faults.has(cell(word, column))],
      ];
      return all.filter(([, holds]) => holds).map(([mark]) => mark);
    };
    /** @param {number} word */
    const gloss = (word) => draft.advice?.words[word - 1]?.gloss ?? "";
    const marked = sentence.ids.map((word) => [
      gloss(word),
      columns.map((column) => marks(word, column)),
    ]);
    const drawn = JSON.stringify([sentence.conllu, columns, marked, innerWidth]);
    if (drawn !== this.#drawn)
      drawSheet(byId("sheet"), sentence, { columns, marks, gloss, prefix: "cell-" });
    this.#drawn = drawn;
  }

  #drawPrompt() {
    const { editor } = this;
    const { pointing, draft, word } = editor;
    const forHead = pointing?.purpose === "head";
    byId("tools").hidden = Boolean(pointing);
    byId("runners-up").inert = Boolean(pointing);
    show(
      "prompt",
      pointing && [
        h(
          "span",
          {},
          forHead
            ? [
                "Which word is the head of ",
                h("bdi", { class: "text" }, draft.sentence.get(word, "form")),
                "?",
              ]
            : "Which word?",
          pointing.digits
            ? ` ${pointing.digits}… Type another digit, or Enter.`
            : " Type its letter or number, or click it.",
        ),
        forHead &&
          h(
            "button",
            { type: "button", click: () => editor.pointAt(0) },
            "None: it is the root ",
            h("kbd", {}, "0"),
          ),
        button("Cancel", () => editor.pointAt(null)),
      ],
    );
  }

  /** Scrolls the sheet until a word has some room on both sides. */
  #reveal(/** @type {HTMLElement | null} */ element) {
    const sheet = byId("sheet");
    const [frame, box] = [sheet.getBoundingClientRect(), element?.getBoundingClientRect()];
    const margin = Math.min(180, frame.width / 4);
    if (box && (box.left < frame.left + margin || box.right > frame.right - margin)) {
      sheet.scrollLeft += (box.left + box.right - frame.left - frame.right) / 2;
    }
  }
}
