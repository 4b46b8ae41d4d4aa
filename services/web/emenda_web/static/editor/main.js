// Starts the editor.

import { Refusal } from "../api.js";
import { byId } from "../dom.js";
import { Outbox } from "../outbox.js";
import { countActiveTime } from "./clock.js";
import { keyOf, run, showCommands } from "./commands.js";
import { Corpus } from "./corpus.js";
import { Editor, PASSES } from "./editor.js";
import { Listed } from "./listed.js";
import { followMouse } from "./mouse.js";
import { drawHeading, drawProgress, drawSaves } from "./notices.js";
import { Queue } from "./queue.js";

const LOOK_AGAIN_MS = 30_000;
const RETRY_MS = 2000;
const WITHOUT_A_SENTENCE = ["q", "?", "p", "Backspace"];

const { user = "", corpus: name = "", mayEdit } = document.body.dataset;
const asked = new URLSearchParams(location.search);
const outbox = new Outbox(user);
const adjudicating = asked.get("queue") === "disputed";
const corpus = new Corpus(name, outbox, { mayEdit: mayEdit === "true", adjudicating });
const queue =
  asked.get("queue") === "listed"
    ? new Listed(corpus, location.hash.slice(1))
    : new Queue(corpus, asked.get("queue") ?? "");
const editor = new Editor(corpus, queue, user);
/** @type {Set<string>} */
const conflicts = new Set();
let active = false;

const creditTime = countActiveTime((seconds) => {
  if (editor.shown) editor.shown.seconds += seconds;
  active = true;
});

/** @param {KeyboardEvent} event */
function press(event) {
  const target = event.target instanceof Element ? event.target : document.body;
  const key = keyOf(event);
  const native = target.closest("a, button") && ["Enter", "Space"].includes(key);
  if (key === "Escape" && !editor.pointing) editor.view.say("");
  if (native || target.closest("dialog, input") || ["Tab", "Shift", ""].includes(key)) return;
  if (editor.moving || (event.repeat && ["Enter", "s", "Delete", "m"].includes(key))) {
    event.preventDefault();
  } else if (editor.pointing && !key.startsWith("Ctrl")) {
    event.preventDefault();
    const word = key === "Escape" ? null : editor.pointing.press(key, editor.stepOf(key));
    if (word !== null || key === "Escape") editor.pointAt(word);
    else editor.view.drawSelection();
  } else if ((editor.shown || WITHOUT_A_SENTENCE.includes(key)) && run(editor, key)) {
    event.preventDefault();
  }
}

/** A button does what its key does, and hands the keyboard back to the sentence. */
function click(/** @type {MouseEvent} */ event) {
  const pressed = event.target instanceof Element && event.target.closest("button");
  if (!pressed || pressed.closest("dialog")) return;
  const { key, pass } = pressed.dataset;
  if (editor.shown && !document.querySelector("dialog[open]"))
    byId("grid").focus({ preventScroll: true });
  if (pressed.classList.contains("option") || editor.moving) return;
  if (key === "words") showCommands(editor, "Words and sentences", ["Words and sentences"]);
  else if (key) run(editor, key);
  else if (pass)
    editor.attempt(() => editor.choosePass(PASSES.find((each) => each === pass) ?? "both"));
}

/** @param {{url: string, standing: Standing}} delivery */
async function delivered({ url, standing }) {
  const id = standing.sent_id;
  if (!url.startsWith(`${corpus.base}/`) || corpus.unsent.includes(id)) return;
  queue.note(standing);
  drawProgress(editor);
  if (standing.state === "conflict") {
    queue.forget(id);
    if (id === editor.shown?.id && !editor.shown.opened.conflict) await editor.reload();
    if (id !== editor.shown?.id) conflicts.add(id);
  } else {
    conflicts.delete(id);
    const draft = await queue.loaded(id);
    // A newer revision that is not this page's own is left for `hold` to find.
    const revision = standing.stint === draft?.stint ? standing.revision : draft?.standing.revision;
    if (draft) draft.standing = { ...standing, revision: revision ?? 0 };
    if (draft && draft === editor.shown) drawHeading(editor);
    if (editor.shown && !editor.shown.check) corpus.consult(editor.shown);
  }
  drawSaves(editor, conflicts);
}

function leave() {
  creditTime();
  if (editor.shown) corpus.save(editor.shown);
  outbox.hurry();
}

/** Only for a person who is there: the hold on an abandoned sentence must run out. */
async function lookAgain() {
  if (!active) return;
  active = false;
  if (editor.shown && !editor.shown.check) corpus.consult(editor.shown);
  await Promise.all([editor.hold(), corpus.loadLabels(), queue.load()]);
  drawProgress(editor);
}

async function start() {
  const remembered = localStorage.getItem(`emenda pass ${corpus.page}`);
  editor.pass = (!adjudicating && PASSES.find((each) => each === remembered)) || "both";
  queue.morphology = editor.pass === "morphology";
  await outbox.flush();
  await Promise.all([corpus.loadLabels(), queue.load()]);
  const first =
    asked.get("sentence") ?? ((!corpus.mayEdit || asked.has("browse")) && queue.list[0]?.sent_id);
  const sentId = first || (await queue.next());
  await (sentId ? editor.go(sentId) : editor.advance());
}

async function startPatiently() {
  try {
    await start();
  } catch (error) {
    if (error instanceof Refusal && error.passing)
      setTimeout(() => editor.attempt(startPatiently), RETRY_MS);
    throw error;
  }
}

document.addEventListener("keydown", press);
document.addEventListener("click", click);
document.addEventListener("visibilitychange", () => document.hidden && leave());
addEventListener("pagehide", () => {
  leave();
  queue.release();
});
addEventListener("resize", () => editor.draw());
outbox.addEventListener("change", () => drawSaves(editor, conflicts));
outbox.addEventListener("delivered", (event) =>
  delivered(/** @type {CustomEvent} */ (event).detail).catch(() => {}),
);
setInterval(() => lookAgain().catch(() => {}), LOOK_AGAIN_MS);
followMouse(editor);
editor.attempt(startPatiently);
