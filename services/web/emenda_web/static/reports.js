// Says what became of a form.

import { h } from "./dom.js";
import { Sentence } from "./editor/sentence.js";
import { leftAlone, rewritePreview } from "./search.js";

/** @type {Record<string, string>} */
const KINDS = {
  changed: "changed",
  restated: "the same words, with other marks or metadata",
  added: "new",
  missing: "not in this file",
  redivided: "split or merged here: make the change in the editor",
};

/**
 * @param {string} pattern
 * @param {any} answer
 */
export function reportOf(pattern, answer) {
  const said = pattern.replace(/{([\w.]+)}/g, (_, /** @type {string} */ path) =>
    (path.split(".").reduce((value, name) => value?.[name], answer) ?? 0).toLocaleString("en"),
  );
  const secret = answer.link ?? answer.token;
  const conflicts =
    answer.conflicts?.length && `Not saved, because of later work: ${answer.conflicts.join(", ")}`;
  /** @type {string[]} */
  const notes = [...(answer.notes ?? []), ...(conflicts ? [conflicts] : [])];
  if (!said && !notes.length) return null;
  return h(
    "div",
    { class: "report", role: "status" },
    h("p", {}, said),
    secret &&
      h("input", {
        readonly: true,
        value: secret,
        "aria-label": "Copy this",
        focus: (event) => event.target.select(),
      }),
    answer.differences?.length > 0 &&
      h("ul", { class: "differences" }, answer.differences.map(difference)),
    answer.preview?.length > 0 && h("ol", { class: "previewed" }, answer.preview.map(previewed)),
    answer.fingerprint && !answer.number && rewritePreview(answer),
    answer.left_alone_count > 0 && leftAlone(answer),
    notes.length > 0 &&
      h(
        "ul",
        { class: "faint" },
        notes.map((note) => h("li", {}, note)),
      ),
  );
}

/** @param {{kind: string, sent_id: string, queued: boolean, stretches: {old: string, new: string}[]}} each */
function difference({ kind, sent_id, queued, stretches }) {
  const words = stretches.flatMap((part) =>
    part.old === part.new
      ? [`${part.new} `]
      : [part.old && h("del", {}, part.old), " ", part.new && h("ins", {}, part.new), " "],
  );
  const fate = `${KINDS[kind]}${queued && kind === "changed" ? ", to be reviewed" : ""}`;
  return h(
    "li",
    {},
    h("span", { class: "faint" }, h("bdi", {}, sent_id), ` · ${fate}`),
    h("p", { dir: "auto", class: "text" }, words),
  );
}

/** A sentence's words, and under them its transcription where that differs. */
function previewed(/** @type {string} */ conllu) {
  const sentence = new Sentence(conllu);
  const words = sentence.ids.map((word) => h("span", {}, sentence.get(word, "form")));
  const written = sentence.comments.find((line) => line.startsWith("# transcription ="));
  return h(
    "li",
    {},
    h("p", { dir: "auto", class: "text row" }, words),
    written && h("small", { dir: "auto" }, written.slice(written.indexOf("=") + 1)),
  );
}
