// What the editor says about the sentence, the queue and the saves.

import { button, byId, counted, h, show } from "../dom.js";
import { STATES } from "./listing.js";
import { comparison } from "./sheet.js";
import { showConflict } from "./versions.js";

/** @import { Editor } from "./editor.js" */
/** @import { Child } from "../dom.js" */

/** @param {Child[]} content */
const notice = (...content) => h("p", { class: "notice" }, content);

/** @param {Editor} editor */
export function drawHeading(editor) {
  const { draft, corpus } = editor;
  const { standing, opened } = draft;
  /** @param {Neighbour[]} some */
  const neighbours = (some) =>
    h(
      "p",
      { class: "text", dir: "auto" },
      some.map(({ text }) => h("span", {}, text)),
    );
  show("before", neighbours(opened.before));
  show("after", neighbours(opened.after));
  show(
    "about",
    h("bdi", { id: "sent-id" }, draft.id),
    h("span", { id: "state", class: `tag ${standing.state}` }, STATES[standing.state]),
    ["gold", "reserved"].includes(opened.status) &&
      h(
        "span",
        { class: "tag gold" },
        opened.model_may_help ? "gold" : "gold: the model makes no suggestions",
      ),
    opened.status === "review" && h("span", { class: "tag" }, "its words have changed"),
    standing.twice && !corpus.adjudicating && h("span", { class: "tag" }, "annotated twice, blind"),
    standing.flagged && h("span", { class: "tag failed" }, "⚑ flagged for discussion"),
  );
  const others = !standing.twice && standing.holders.join(" and ");
  show(
    "notices",
    others && notice(h("bdi", {}, others), " also has this sentence in hand."),
    opened.conflict &&
      notice(
        "Your version is in conflict with this one. ",
        button("Compare them", () => showConflict(editor)),
      ),
    opened.successors.length > 0 &&
      notice(
        "This sentence became ",
        ...opened.successors.flatMap((id) => [h("a", { href: corpus.link(id) }, id), " "]),
      ),
    editor.pass === "syntax" &&
      editor.columns.includes("feats") &&
      notice("Its morphology has not had its pass, so that is shown too."),
  );
}

/** @param {Editor} editor */
export function drawReadings(editor) {
  const { draft } = editor;
  const sides = draft.readings.map((reading, place) =>
    comparison(
      `${draft.opened.readings[place]?.annotator}’s reading`,
      reading,
      draft.readings[1 - place] ?? reading,
      button("Start from this one", () => editor.attempt(() => draft.replace(reading, []))),
    ),
  );
  show(
    "readings",
    sides.map((side) => side.element),
  );
  for (const side of sides) side.draw();
}

/** @param {Editor} editor */
export function drawProgress({ queue }) {
  const whole = queue.total > 0 && queue.list.length >= queue.total;
  show(
    "progress",
    whole && h("progress", { max: queue.total, value: queue.passed, "aria-hidden": "true" }),
    queue.name &&
      (whole ? `${queue.passed} of ${queue.total} done` : counted(queue.total, "sentence")),
  );
}

/**
 * @param {Editor} editor
 * @param {Set<string>} conflicts Sentences that met one after the person had moved on.
 */
export function drawSaves(editor, conflicts) {
  const { outbox } = editor.corpus;
  const { letters, obstacle } = outbox;
  const refused = letters.filter((letter) => letter.refused);
  const waiting = letters.length - refused.length;
  const state = refused.length
    ? "Not saved"
    : !waiting
      ? "Saved"
      : obstacle
        ? "Kept in this browser"
        : "Saving…";
  if (byId("saved").textContent !== state) show("saved", state);
  byId("saved").className =
    state === "Saved" ? "good" : obstacle || refused.length ? "warning" : "faint";
  const signIn =
    obstacle?.status === 401 && h("a", { href: "/sign-in", target: "_blank" }, "Sign in again");
  const alerts = h(
    "div",
    {},
    waiting > 0 &&
      obstacle &&
      notice(
        `${obstacle.message} Your changes are safe in this browser, and will be sent when they can be. `,
        signIn,
      ),
    [...conflicts].map((id) =>
      notice(
        `Someone else saved ${id} before you. Both versions are kept. `,
        button("Compare them", () => editor.attempt(() => editor.go(id))),
      ),
    ),
    refused.map((letter) => {
      const work = letter.body.conllu ?? letter.body.text;
      const href = `data:text/plain;charset=utf-8,${encodeURIComponent(work)}`;
      return notice(
        `A change to ${letter.body.sent_id} was not saved. ${letter.refused} `,
        work &&
          h(
            "a",
            { href, download: letter.body.conllu ? "unsaved.conllu" : "note.txt" },
            "Download it",
          ),
        button("Try again", () => outbox.post(letter.key, letter.url, {})),
        button("Discard it", () => outbox.discard(letter)),
      );
    }),
  );
  if (alerts.textContent !== byId("alerts").textContent) show("alerts", alerts);
}

/** @param {Editor} editor */
export function drawEnd(editor) {
  const { queue, corpus } = editor;
  const open = queue.list.filter(({ state }) => !["done", "read", "excluded"].includes(state));
  const passed = queue.morphology && open.some(({ state }) => state === "morphology");
  const disputed = open.filter(({ state }) => state === "disputed").length;
  const theirs = open.filter(({ holders, state }) => holders.length && state !== "disputed").length;
  const left = open.length - disputed - theirs;
  /** @param {string} label @param {() => unknown} act */
  const onward = (label, act) => button(label, () => editor.attempt(act), { class: "primary" });
  const first = passed
    ? onward("Go on to syntax", () => editor.choosePass("syntax"))
    : left > 0 && onward("Go through them", () => editor.advance());
  show(
    "end",
    h(
      "h2",
      {},
      passed
        ? "The morphology pass is done"
        : open.length
          ? "Nothing else is waiting for you"
          : "All done",
    ),
    !passed && left > 0 && h("p", {}, `${counted(left, "sentence")} skipped or still open.`),
    theirs > 0 && h("p", {}, `${counted(theirs, "sentence")} in other people’s hands.`),
    disputed > 0 && h("p", {}, `${counted(disputed, "sentence")} to be adjudicated by a manager.`),
    h(
      "div",
      { class: "row" },
      first,
      h(
        "a",
        { href: corpus.page, class: `button ${first ? "" : "primary"}` },
        "Back to the corpus",
      ),
    ),
  );
}
