"""Corrects sentences in the real editor by keyboard, knowing only the answers and the screen."""

import shutil
from collections import Counter
from typing import Any, NamedTuple

from playwright.sync_api import Browser, Page, Playwright

from emenda_treebank.alignment import value_of
from emenda_treebank.sentence import MISSING, Row, Sentence

SYNTAX, MORPHOLOGY = ("head", "deprel"), ("upos", "lemma", "xpos", "feats")
_OPENS = {"deprel": "r", "upos": "t", "lemma": "l", "xpos": "x", "feats": "f"}
_LOOK = """async () => {
  const [desk, end] = ["desk", "end"].map((id) => document.getElementById(id));
  while (end.hidden && desk.ariaBusy !== "false") await new Promise((go) => setTimeout(go, 2));
  const words = [];
  for (const td of document.querySelectorAll("#sheet td[id]")) {
    const { word, column } = td.dataset;
    const shown = td.querySelector(".value");
    const parts = [...shown.querySelectorAll(column === "head" ? "small" : "bdi")];
    const value = parts.map((part) => part.textContent).join("|");
    words[word - 1] ??= { cells: {}, doubt: false };
    words[word - 1].cells[column] = value || (shown.querySelector(".none") ? "_" : "0");
    words[word - 1].doubt ||= td.classList.contains("doubt");
  }
  const options = [...document.querySelectorAll("#runners-up .option")].map((e) => e.dataset);
  return {
    id: end.hidden ? document.getElementById("sent-id").textContent : "",
    at: Number(document.querySelector("#sheet td.selected")?.dataset.word),
    rtl: document.getElementById("sheet").dir === "rtl",
    words,
    options: options.map(({ column, value, key }) => [column, value, key]),
  };
}"""
_MOVE_ON = """async (id) => {
  const [end, said] = ["end", "said"].map((each) => document.getElementById(each));
  for (let n = 0; end.hidden && document.getElementById("sent-id").textContent === id; n++) {
    if (n > 5000) throw new Error(`${id} is not accepted. ${said.textContent}`);
    await new Promise((go) => setTimeout(go, 2));
  }
}"""


def launch(playwright: Playwright) -> Browser:
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium") or shutil.which("chromium-browser"),
        args=["--disable-gpu", "--disable-quic", "--disable-background-networking"],
    )


class Screen(NamedTuple):
    sent_id: str
    """Empty at the end of the queue."""
    at: int
    rtl: bool
    words: list[Row]
    doubts: list[int]
    runners_up: dict[tuple[str, str], str]


class Typist:
    """Works from the first word to the last, and takes the shortest way that it can see."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.keys: Counter[str] = Counter()
        self._purpose = ""
        self._untouched = True

    def look(self) -> Screen:
        seen: dict[str, Any] = self.page.evaluate(_LOOK)
        words = [
            Row(str(number), **{k: v for k, v in word["cells"].items() if k in Row._fields})
            for number, word in enumerate(seen["words"], 1)
        ]
        doubts = [number for number, word in enumerate(seen["words"], 1) if word["doubt"]]
        runners_up = {(column, value): key for column, value, key in seen["options"]}
        return Screen(seen["id"], seen["at"], seen["rtl"], words, doubts, runners_up)

    def correct(self, answer: Sentence, columns: tuple[str, ...], purpose: str) -> None:
        """Until the screen shows the answer, whatever the model changes along the way."""
        self._purpose = purpose
        for _ in range(3 * len(columns) * len(answer.words) + 1):
            screen = self.look()
            wrong = [
                (word, column)
                for shown, word in zip(screen.words, answer.words, strict=True)
                for column in columns
                if value_of(shown, column) != value_of(word, column)
            ]
            if not wrong:
                return
            word, column = next((each for each in wrong if each[0].id == str(screen.at)), wrong[0])
            if int(word.id) != screen.at:
                self._go_to(int(word.id), screen)
            else:
                self._set(column, getattr(word, column), screen)
        raise RuntimeError(f"{answer.sent_id}: cannot set {column} of word {word.id}.")

    def accept(self) -> None:
        before = self.look().sent_id
        self._purpose, self._untouched = "accepting", True
        self.page.keyboard.press("Enter")
        self.keys["accepting"] += 1
        self.page.evaluate(_MOVE_ON, before)

    def _press(self, *keys: str) -> None:
        for key in keys:
            if len(key) == 1 and not (key.isascii() and key.isprintable()):
                self.page.keyboard.insert_text(key)
            else:
                self.page.keyboard.press(key)
            self.keys[self._purpose] += 1
        self._untouched = False

    def _go_to(self, word: int, screen: Screen) -> None:
        ahead = [n for n in screen.doubts if n > screen.at or self._untouched] + screen.doubts
        if ahead[:1] == [word]:
            self._press("Space")
        elif abs(word - screen.at) == 1:
            self._press("ArrowRight" if (word > screen.at) != screen.rtl else "ArrowLeft")
        elif word in (1, len(screen.words)):
            self._press("Home" if word == 1 else "End")
        else:
            self._point("j", word, len(screen.words))

    def _point(self, key: str, word: int, words: int) -> None:
        self._press(key)
        letter = self.page.locator(f'#sheet tr.form [data-word="{word}"] .letter').all_inner_texts()
        self._press(*letter or [*str(word), *["Enter"] * (0 < 10 * word <= words)])

    def _set(self, column: str, value: str, screen: Screen) -> None:
        if key := screen.runners_up.get((column, value)):
            self._press(key)
        elif column == "head":
            self._point("h", int(value), len(screen.words))
        else:
            self._press(_OPENS[column])
            self._complete(column, value, getattr(screen.words[screen.at - 1], column))

    def _complete(self, column: str, value: str, current: str) -> None:
        label, text = value.replace("|", " "), value
        if column == "feats" and value != MISSING:
            old, new = set(current.split("|")) - {MISSING}, set(value.split("|"))
            names = {each.partition("=")[0] for each in new}
            gone = [f"-{each}" for each in sorted(old) if each.partition("=")[0] not in names]
            # A feature's value is enough, where the editor's first guess at it is right.
            added = [self._short(each) for each in sorted(new - old)]
            text = " ".join([*(each.partition("=")[0] for each in gone), *added]).lower()
        for typed, letter in enumerate(text):
            offered = self.page.locator(".picker li bdi").all_inner_texts()[: len(text) - typed + 1]
            if label in offered[: 3 if typed else None]:
                return self._press(*["ArrowDown"] * offered.index(label), "Enter")
            self._press("Space" if letter == " " else letter)
        offered = self.page.locator(".picker li bdi").all_inner_texts()
        place = next((n for n, each in enumerate(offered) if each in (label, f"{label} (new)")), 0)
        return self._press(*["ArrowDown"] * place, "Enter")

    def _short(self, feature: str) -> str:
        """What an annotator learns to type. Trying it out here is not counted."""
        box = self.page.get_by_role("combobox")
        value = feature.partition("=")[2]
        for guess in (value[:3], value, feature):
            box.fill(guess)
            if self.page.locator(".picker li bdi").all_inner_texts()[:1] == [feature]:
                break
        box.fill("")
        return guess
