// The list of a queue's sentences.

import { button, h } from "../dom.js";
import { openDialog } from "./dialog.js";

/** @import { Editor } from "./editor.js" */

/** @type {Record<string, string>} */
export const STATES = {
  waiting: "not looked at",
  draft: "draft",
  morphology: "morphology done",
  done: "done",
  changed: "changed since done",
  conflict: "in conflict",
  read: "your reading is done",
  disputed: "to be adjudicated",
  excluded: "excluded",
  retired: "split or merged",
};

/** @param {Editor} editor */
export async function showList(editor) {
  const { queue } = editor;
  await queue.load().catch(() => {});
  const go = () => {
    if (!list.value) return;
    dialog.close();
    editor.attempt(() => editor.go(list.value));
  };
  /** @param {KeyboardEvent} event */
  const keydown = (event) => {
    if (event.key === "ArrowDown" && event.target === filter) list.focus();
    if (event.key !== "Enter") return;
    event.preventDefault();
    go();
  };
  const list = h("select", {
    size: 16,
    class: "listing",
    "aria-label": "Sentences",
    keydown,
    dblclick: go,
  });
  const draw = () => {
    const lines = queue.list.map((each) => {
      const notes = [
        STATES[each.state],
        each.flagged && "flagged",
        each.skipped && "skipped",
        ...each.holders.map((name) => `with ${name}`),
      ];
      return {
        id: each.sent_id,
        line: `${each.sent_id} (${notes.filter(Boolean).join(", ")}) · \u2068${each.text}\u2069`,
      };
    });
    const fitting = lines.filter(({ line }) =>
      line.toLowerCase().includes(filter.value.toLowerCase()),
    );
    list.replaceChildren(...fitting.map(({ id, line }) => h("option", { value: id }, line)));
    list.selectedIndex = Math.max(
      0,
      fitting.findIndex(({ id }) => id === queue.current),
    );
    more.hidden = queue.list.length >= queue.total;
  };
  const filter = h("input", { type: "search", input: draw, keydown });
  const more = button("Load more", () => queue.load(queue.list.length + 2000).then(draw));
  const dialog = openDialog(
    "Sentences",
    "wide",
    h("label", {}, "Find by text, ID or state", filter),
    list,
    h("div", { class: "row" }, button("Open", go, { class: "primary" }), more),
  );
  draw();
}
