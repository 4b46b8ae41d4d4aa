// Sends a page's forms to the API, and keeps the page current.
//
// A form, or one of its buttons, names its request in `data-call="METHOD /path/{field}"`. The other
// fields go in the query, or with `data-json` in the body. `data-says` is the message after it, in
// which `{a.b}` is taken from the answer, and `data-then` a page to go to. `data-fills` selects
// the part of the page that the answer's `html` replaces.

import { call, messageOf } from "./api.js";
import { byId, h } from "./dom.js";
import { Outbox } from "./outbox.js";
import { reportOf } from "./reports.js";

const POLL_MS = 1000;

/** @param {HTMLFormElement} form */
function fieldsOf(form) {
  /** @type {Record<string, any>} */
  const fields = {};
  const files = new FormData();
  for (const field of form.elements) {
    if (
      !(
        field instanceof HTMLInputElement ||
        field instanceof HTMLSelectElement ||
        field instanceof HTMLTextAreaElement
      )
    )
      continue;
    if (!field.name || field.dataset.was === field.value) continue;
    if (field instanceof HTMLInputElement && field.files) {
      for (const file of field.files) files.append("file", file);
    } else if (field instanceof HTMLInputElement && field.type === "checkbox") {
      fields[field.name] = field.checked;
    } else if (field.type !== "radio" || /** @type {HTMLInputElement} */ (field).checked) {
      const text = field.type === "password" ? field.value : field.value.trim();
      fields[field.name] =
        text && "structured" in field.dataset ? pairs(text, field.dataset.was) : text;
    }
  }
  return { fields, files };
}

/** `a=1; b=2` as an object, with null for each name that it had `before` and has no longer. */
function pairs(/** @type {string} */ text, before = "") {
  /** @param {string} typed */
  const split = (typed) =>
    typed
      .split(";")
      .filter((pair) => pair.trim())
      .map((pair) => {
        if (!pair.includes("=")) throw new Error(`Write “${pair.trim()}” as name=value.`);
        return [pair.slice(0, pair.indexOf("=")).trim(), pair.slice(pair.indexOf("=") + 1).trim()];
      });
  return Object.fromEntries([...split(before).map(([name]) => [name, null]), ...split(text)]);
}

/** `a.b` becomes a nested value, and an empty field null, which asks for the default. */
function nested(/** @type {Record<string, any>} */ fields) {
  /** @type {Record<string, any>} */
  const body = {};
  for (const [path, value] of Object.entries(fields)) {
    const names = path.split(".");
    let owner = body;
    for (const name of names.slice(0, -1)) owner = owner[name] ??= {};
    owner[names.at(-1) ?? ""] = value === "" ? null : value;
  }
  return body;
}

/**
 * @param {HTMLFormElement} form
 * @param {DOMStringMap} asked
 */
async function send(form, asked) {
  const { fields, files } = fieldsOf(form);
  for (const file of files.values()) {
    if (!(file instanceof File)) continue;
    await file
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => {
        throw new Error(`${file.name} has changed since you chose it. Choose it again.`);
      });
  }
  const [method = "", pattern = ""] = (asked.call ?? "").split(" ");
  /** @param {string} text */
  const filled = (text) => text.replace(/{(\w+)}/g, (_, name) => encodeURIComponent(fields[name]));
  const url = new URL(filled(pattern), location.origin);
  const rest = Object.entries(fields).filter(([name]) => !pattern.includes(`{${name}}`));
  const json = "json" in asked;
  for (const [name, value] of json ? [] : rest) if (value !== "") url.searchParams.set(name, value);
  const body = json ? nested(Object.fromEntries(rest)) : files.has("file") ? files : undefined;
  const answer = await call(method, url.pathname + url.search, body);
  if (asked.then)
    location.assign(asked.then.includes("{corpus}") ? filled(asked.then) : asked.then);
  return answer;
}

/** @param {SubmitEvent} event */
async function submit(event) {
  const form = event.target;
  if (!(form instanceof HTMLFormElement)) return;
  const asked = { ...form.dataset, ...event.submitter?.dataset };
  if (!asked.call) return;
  event.preventDefault();
  if (form.ariaBusy === "true" || (asked.confirm && !confirm(asked.confirm))) return;
  const place = form.closest("section, .card")?.id;
  /** @param {HTMLElement} report */
  const tell = (report) => {
    for (const old of document.querySelectorAll(".report")) old.remove();
    ((place && document.getElementById(place)) || byId("main")).append(report);
    report.scrollIntoView({ block: "nearest" });
  };
  form.ariaBusy = "true";
  try {
    if ("waits" in asked) await outbox?.flush();
    const answer = await send(form, asked);
    if (asked.then) return;
    if (asked.fills) {
      const part = new DOMParser().parseFromString(answer.html, "text/html").body.children;
      document.querySelector(asked.fills)?.replaceWith(...part);
    }
    if (!("preview" in asked)) {
      form.reset();
      await refresh();
    }
    const report = reportOf(asked.says ?? "", answer);
    if (report) tell(report);
  } catch (error) {
    tell(h("p", { class: "report problem", role: "alert" }, messageOf(error)));
  } finally {
    form.ariaBusy = "false";
  }
}

/** @type {Map<string, string>} Each live part as the server last wrote it. */
const seen = new Map([...document.querySelectorAll("[data-live]")].map((e) => [e.id, e.outerHTML]));
let timer = 0;

/** Replaces the parts marked `data-live` that have changed, and looks again while any is moving. */
async function refresh() {
  clearTimeout(timer);
  const text = await fetch(location.href).then(
    (response) => response.text(),
    () => "",
  );
  const fresh = new DOMParser().parseFromString(text, "text/html");
  for (const part of fresh.querySelectorAll("[data-live]")) {
    const old = document.getElementById(part.id);
    if (!old || seen.get(part.id) === part.outerHTML) continue;
    const focused = old.contains(document.activeElement);
    seen.set(part.id, part.outerHTML);
    part.append(...old.querySelectorAll(":scope > .report"));
    old.replaceWith(part);
    const heir = part.querySelector(".primary") ?? part;
    if (focused && heir instanceof HTMLElement) {
      if (heir === part) heir.tabIndex = -1;
      heir.focus();
    }
  }
  watch();
}

function watch() {
  if (document.querySelector("[data-moving]")) timer = setTimeout(refresh, POLL_MS);
}

const user = document.body.dataset.user;
const outbox = user ? new Outbox(user) : null;
for (const field of document.querySelectorAll("input[data-from-link]")) {
  /** @type {HTMLInputElement} */ (field).value = location.hash.slice(1);
}
document.addEventListener("submit", submit);
if (outbox?.waiting.length) outbox.flush().then(refresh);
watch();
