// Opens the sentences behind a number of an analysis. The report holds a copy, so it imports nothing.

const AT_ONCE = 200;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/**
 * @param {string} home
 * @param {string[]} ids
 */
function editorFor(home, ids) {
  const listed = [...new Set(ids)].slice(0, AT_ONCE).map(encodeURIComponent);
  return `${home}/edit?queue=listed#${listed.join(",")}`;
}

/**
 * @param {HTMLElement} number
 * @param {HTMLElement} analysis
 */
function showCases(number, analysis) {
  const { home } = analysis.dataset;
  /** @type {{cases: {sentence: number, words: number[], remark: string}[], sentences: {sent_id: string, forms: string[]}[]}} */
  const { cases, sentences } = JSON.parse(analysis.querySelector("script")?.textContent ?? "");
  const chosen = (number.dataset.cases ?? "").split(" ").flatMap((at) => {
    const found = cases[Number(at)];
    const sentence = found && sentences[found.sentence];
    return sentence ? [{ ...found, ...sentence }] : [];
  });
  const list = make("ol", {});
  const draw = () => {
    const from = list.children.length;
    for (const { sent_id, forms, words, remark } of chosen.slice(from, from + AT_ONCE)) {
      const text = forms.flatMap((form, at) => [
        words.includes(at) ? make("mark", {}, form) : form,
        " ",
      ]);
      const name = make("bdi", {}, sent_id);
      const href = `${home}/edit?sentence=${encodeURIComponent(sent_id)}`;
      const about = make("small", {}, home ? make("a", { href }, name) : name, " · ", remark);
      list.append(make("li", {}, make("p", { dir: "auto" }, ...text), about));
    }
    more.hidden = list.children.length === chosen.length;
  };
  const more = make("button", { onclick: draw }, "More");
  const cell = number.closest("td");
  const column = number.closest("table")?.rows[0]?.cells[cell?.cellIndex ?? 0];
  const title = `${number.closest("tr")?.cells[0]?.textContent} · ${column?.textContent}: ${number.textContent}`;
  const ids = chosen.map(({ sent_id }) => sent_id);
  const onward = home
    ? make(
        "a",
        { className: "button", href: editorFor(home, ids) },
        "Go through these in the editor",
      )
    : "";
  const top = make(
    "form",
    { method: "dialog" },
    make("h2", {}, title),
    onward,
    make("button", { autofocus: true }, "Close"),
  );
  const dialog = make(
    "dialog",
    { className: "cases", ariaLabel: title, onclose: () => dialog.remove() },
    top,
    list,
    more,
  );
  draw();
  document.body.append(dialog);
  dialog.showModal();
}

document.addEventListener("click", ({ target }) => {
  const pressed = target instanceof Element ? target.closest("button") : null;
  const analysis = pressed?.closest(".analysis");
  if (!pressed || !(analysis instanceof HTMLElement)) return;
  if (pressed.dataset.cases) return showCases(pressed, analysis);
  const links = pressed.closest("figure")?.querySelectorAll("a[data-sentence]") ?? [];
  const ids = [...links].map((link) => link.getAttribute("data-sentence") ?? "");
  location.assign(editorFor(analysis.dataset.home ?? "", ids));
});
