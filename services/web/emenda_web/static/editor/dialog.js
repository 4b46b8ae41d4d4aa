// Dialogs, and asking for text in one.

import { messageOf } from "../api.js";
import { button, byId, h } from "../dom.js";

/** @import { Child } from "../dom.js" */

/**
 * @param {string} title
 * @param {string} size A class: "narrow" or "wide".
 * @param {(Child | Child[])[]} content
 */
export function openDialog(title, size, ...content) {
  const dialog = h("dialog", { class: size, "aria-label": title });
  const closing = button("Close", () => dialog.close(), { class: "quiet closing" });
  dialog.append(h("h2", {}, title), h("div", {}, ...content), closing);
  dialog.addEventListener("close", () => {
    dialog.remove();
    if (!document.querySelector("dialog[open]")) byId("grid").focus({ preventScroll: true });
  });
  document.body.append(dialog);
  dialog.showModal();
  // An Enter that was meant for the sentence must not press whichever button comes first.
  if (size !== "narrow" && document.activeElement instanceof HTMLButtonElement) closing.focus();
  return dialog;
}

/**
 * Stays open, with the reason, if `act` fails.
 * @param {object} asked
 * @param {string} asked.title
 * @param {string} [asked.explanation]
 * @param {[label: string, value: string][]} [asked.fields]
 * @param {string} asked.verb
 * @param {(values: string[]) => unknown} asked.act
 * @param {[label: string, act: () => unknown]} [asked.other] Another way out.
 */
export function ask({ title, explanation, fields = [], verb, act, other }) {
  const inputs = fields.map(([, value]) =>
    h("input", { value, required: true, dir: "auto", spellcheck: "false", class: "text" }),
  );
  const problem = h("p", { class: "problem", role: "alert" });
  /** @param {() => unknown} action */
  const attempt = async (action) => {
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    try {
      await action();
      dialog.close();
    } catch (error) {
      problem.textContent = messageOf(error);
      form.ariaBusy = "false";
    }
  };
  const form = h(
    "form",
    {
      submit: (event) => {
        event.preventDefault();
        attempt(() => act(inputs.map((input) => input.value)));
      },
    },
    explanation && h("p", {}, explanation),
    fields.map(([label], place) => h("label", {}, label, inputs[place])),
    problem,
    h(
      "div",
      { class: "row" },
      h("button", { class: "primary" }, verb),
      other && button(other[0], () => attempt(other[1])),
    ),
  );
  const dialog = openDialog(title, "narrow", form);
  inputs[0]?.setSelectionRange(inputs[0].value.length, inputs[0].value.length);
}
