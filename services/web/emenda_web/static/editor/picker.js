// The box in which a cell is typed, with its completions.

import { h } from "../dom.js";

/** @import { Completion } from "./completion.js" */

/** Closes the picker that is open, if one is. */
export let closePicker = () => {};

/**
 * @param {object} asked
 * @param {HTMLElement} asked.beside
 * @param {string} asked.label
 * @param {string} asked.initial
 * @param {string} asked.hint Shown below the completions.
 * @param {(typed: string) => string} asked.nothing Says why there is no completion.
 * @param {(typed: string) => Completion[]} asked.complete
 * @param {(value: string | null) => void} asked.done
 */
export function pick({ beside, label, initial, hint, nothing, complete, done }) {
  /** @type {Completion[]} */
  let options = [];
  let active = 0;
  let open = true;
  const list = h("ul", { id: "completions", role: "listbox", "aria-label": label });
  const note = h("p", { class: "faint", role: "status" });
  const input = h("input", {
    role: "combobox",
    "aria-label": label,
    "aria-controls": list.id,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    dir: "auto",
    value: initial,
  });
  const box = h(
    "div",
    { class: "picker", mousedown: (event) => event.target !== input && event.preventDefault() },
    input,
    list,
    note,
  );

  /** @param {string | null} value */
  function close(value) {
    if (!open) return;
    open = false;
    box.remove();
    done(value);
  }

  function draw() {
    list.replaceChildren(
      ...options.map((option, place) =>
        h(
          "li",
          {
            id: `completion-${place}`,
            role: "option",
            "aria-selected": String(place === active),
            click: () => close(option.value),
          },
          h("bdi", {}, option.label),
          Boolean(option.probability) && h("small", {}, percent(option.probability ?? 0)),
        ),
      ),
    );
    list.hidden = !options.length;
    input.ariaExpanded = String(options.length > 0);
    input.setAttribute("aria-activedescendant", options.length ? `completion-${active}` : "");
    const unknown = !options.length && input.value.trim();
    note.textContent = unknown ? nothing(input.value) : hint;
  }

  function search() {
    options = complete(input.value);
    active = 0;
    draw();
  }

  input.addEventListener("input", search);
  // What was typed is kept, as in a spreadsheet, when the person clicks elsewhere.
  closePicker = () => close(input.value === initial ? null : (options[active]?.value ?? null));
  input.addEventListener("blur", () => document.hasFocus() && closePicker());
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: options.length - 1 }[event.key];
    if (event.isComposing) return;
    if (step !== undefined) {
      active = (active + step) % (options.length || 1);
      draw();
    } else if (event.key === "Escape") close(null);
    else if (event.key !== "Enter" && event.key !== "Tab") return;
    else if (options[active]) close(options[active]?.value ?? null);
    event.preventDefault();
    event.stopPropagation();
  });
  (beside.closest("main") ?? document.body).append(box);
  const place = beside.getBoundingClientRect();
  box.style.left = `${scrollX + Math.max(8, Math.min(place.left, innerWidth - box.offsetWidth - 24))}px`;
  search();
  const upwards = place.bottom + box.offsetHeight > innerHeight && place.top > box.offsetHeight;
  box.style.top = `${scrollY + (upwards ? place.top : place.bottom)}px`;
  box.classList.toggle("upwards", upwards);
  input.focus();
  input.select();
}

/** @param {number} share */
export function percent(share) {
  return share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`;
}
