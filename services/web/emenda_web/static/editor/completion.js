// What a cell can become, given what has been typed.

import { MISSING } from "./sentence.js";

/** @import { Draft } from "./draft.js" */
/** @import { Column } from "./sentence.js" */
/** @typedef {{value: string, label: string, probability?: number}} Completion */

const SHOWN = 9;

/**
 * The labels that fit: the very one, then those that begin so, then those with a part that does.
 * @param {string[]} labels
 * @param {string} typed
 */
function fitting(labels, typed) {
  const text = typed.toLowerCase();
  /** @param {string} label */
  const rank = (label) => {
    const lower = label.toLowerCase();
    const [, value = lower] = lower.split("=");
    if (lower === text || value === text) return 0;
    if (value.startsWith(text)) return 1;
    if (lower.startsWith(text)) return 2;
    return lower.includes(`:${text}`) ? 3 : 4;
  };
  return [...new Set(labels)].filter((label) => rank(label) < 4).sort((a, b) => rank(a) - rank(b));
}

/**
 * A feature replaces the one of its name. `-Name=Value` takes it away.
 * @param {string} feats
 * @param {string} change
 */
function changed(feats, change) {
  const [name] = change.replace(/^-/, "").split("=");
  const kept = feats.split("|").filter((each) => each !== MISSING && each.split("=")[0] !== name);
  const all = change.startsWith("-") ? kept : [...kept, change];
  return all.sort((a, b) => (a.toLowerCase() < b.toLowerCase() ? -1 : 1)).join("|") || MISSING;
}

/**
 * `abl pl` sets Case=Abl and Number=Plur, and `-gen` takes Gender away.
 * @param {string} current
 * @param {string[]} inventory
 * @param {string} typed
 * @returns {Completion[]}
 */
function features(current, inventory, typed) {
  /** @param {string} part */
  const changes = (part) => {
    if (part.startsWith("-")) {
      const own = current.split("|").filter((each) => each !== MISSING);
      return fitting(own, part.slice(1)).map((each) => `-${each}`);
    }
    const [name = "", values = ""] = part.split("=");
    if (!values.includes(",")) return fitting(inventory, part);
    const found = values
      .split(",")
      .map((value) => fitting(inventory, `${name}=${value}`)[0]?.split("="));
    const listed = [...new Set(found.map((each) => each?.[1]))].sort();
    return found.every(Boolean) ? [`${found[0]?.[0]}=${listed.join(",")}`] : [];
  };
  const parts = typed.split(/[\s|]+/).filter(Boolean);
  const settled = parts.slice(0, -1).map((part) => changes(part)[0] ?? "");
  if (settled.includes("")) return [];
  return changes(parts.at(-1) ?? "-").map((change) => ({
    value: [...settled, change].reduce(changed, current),
    label: [...settled, change].map((each) => each.replace(/^-/, "without ")).join(", "),
  }));
}

/**
 * @param {Draft} draft
 * @param {number} word
 * @param {Column} column
 * @param {Labels} labels
 * @param {string} typed
 * @returns {Completion[]}
 */
export function completions(draft, word, column, labels, typed) {
  const current = draft.sentence.get(word, column);
  const text = typed.trim();
  const runnersUp = draft.runnersUp(word, column).map((each) => ({ ...each, label: each.value }));
  const nothing = { value: MISSING, label: "nothing" };
  if (text === MISSING) return [nothing];
  const inSentence = draft.sentence.ids.map((each) => draft.sentence.get(each, column));
  const known = [...runnersUp.map(({ value }) => value), ...(labels[column] ?? []), ...inSentence];
  // With nothing typed, Enter changes nothing.
  const kept = text ? [] : [{ value: current, label: "as it is" }];
  if (column === "feats") {
    const inventory = known.flatMap((each) => each.split("|")).filter((each) => each !== MISSING);
    const bundles = runnersUp.map((each) => ({ ...each, label: each.value.replaceAll("|", " ") }));
    return [...kept, ...(text ? [] : bundles), ...features(current, inventory, text)].slice(
      0,
      SHOWN,
    );
  }
  if (!labels[column]) {
    const others = runnersUp.filter(({ value }) => value !== text);
    return [text ? { value: text, label: text } : nothing, ...others].slice(0, SHOWN);
  }
  const found = fitting(
    known.filter((each) => each !== MISSING && (text || each !== current)),
    text,
  ).map((value) => runnersUp.find((each) => each.value === value) ?? { value, label: value });
  // A corpus makes its XPOS tags up as it goes.
  const coined = column === "xpos" && text && !found.some(({ value }) => value === text);
  const value = text.replace(/\s+/g, "");
  return [
    ...kept,
    ...found.slice(0, SHOWN - kept.length),
    ...(coined ? [{ value, label: `${value} (new)` }] : []),
  ];
}
