// The mouse on the sheet: a click selects or changes a cell, and a drag attaches a word.

import { byId, svg } from "../dom.js";
import { editToken } from "./words.js";

/** @import { Editor } from "./editor.js" */
/** @import { Column } from "./sentence.js" */

/** @param {EventTarget | null} target */
function placeOf(target) {
  const element = target instanceof Element ? target.closest("#sheet [data-word]") : null;
  const column = /** @type {Column | "token"} */ (element?.getAttribute("data-column"));
  return element && { word: Number(element.getAttribute("data-word")), column };
}

/** @param {Editor} editor */
export function followMouse(editor) {
  const sheet = byId("sheet");
  sheet.addEventListener("click", (event) => {
    const place = placeOf(event.target);
    if (!place || editor.moving) return;
    const { word, column } = place;
    byId("grid").focus({ preventScroll: true });
    if (editor.pointing) return editor.pointAt(word);
    editor.select(word, column === "token" ? "form" : column);
    if (!editor.editable || (column === "form" && event.detail < 2)) return;
    editor.attempt(() => (column === "token" ? editToken(editor) : editor.edit(column)));
  });

  byId("text").addEventListener("click", ({ target }) => {
    const word = target instanceof HTMLElement && Number(target.dataset.word);
    if (!word || !getSelection()?.isCollapsed) return;
    byId("grid").focus({ preventScroll: true });
    if (editor.pointing) editor.pointAt(word);
    else editor.select(word);
  });

  sheet.addEventListener("pointerdown", (down) => {
    const head = placeOf(down.target);
    const attachable = editor.editable && editor.columns.includes("head") && !editor.pointing;
    if (head?.column !== "form" || down.button || !attachable) return;
    const line = svg("path", {});
    const layer = svg("svg", { class: "dragging", "aria-hidden": "true" }, line);
    const dragging = new AbortController();
    const { signal } = dragging;
    signal.addEventListener("abort", () => layer.remove());
    document.body.append(layer);
    /** @param {PointerEvent} move */
    const stretch = ({ clientX: x, clientY: y }) => {
      const [x0, y0] = [down.clientX, down.clientY];
      line.setAttribute(
        "d",
        `M${x0} ${y0}Q${(x0 + x) / 2} ${y0 - Math.min(120, Math.abs(x - x0) / 2)} ${x} ${y}`,
      );
    };
    /** @param {PointerEvent} up */
    const drop = (up) => {
      dragging.abort();
      const dependent = placeOf(document.elementFromPoint(up.clientX, up.clientY));
      if (!dependent || dependent.word === head.word) return;
      editor.select(dependent.word);
      editor.set("head", String(head.word));
    };
    addEventListener("pointermove", stretch, { signal });
    addEventListener("pointerup", drop, { signal });
    addEventListener("pointercancel", () => dragging.abort(), { signal });
  });
}
