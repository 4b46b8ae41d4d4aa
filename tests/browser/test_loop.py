"""From an empty installation through two rounds, with no terminal."""

import re
from base64 import b64decode
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from browser.screens import assert_accessible, cell
from emenda_parser.manifest import read_manifest
from emenda_treebank.reader import read_conllu_file
from installations import OneProcess
from samples import ANSWERS, GOLD, LEXICON, bare, file_of
from typist import MORPHOLOGY, SYNTAX, Typist

SHORT = sorted(ANSWERS, key=lambda each: len(each.words))[:6]
BY_ID = {each.sent_id: each for each in SHORT}


@pytest.fixture
def empty(tmp_path):
    with closing(OneProcess(tmp_path)) as installation:
        yield installation


class Mouse:
    """The keyboard only types text."""

    def __init__(self, page):
        self.page = page

    def use(self, control):
        control.click()

    def write(self, field, text):
        field.fill(text)

    def choose(self, radio):
        radio.check()

    def correct(self, typist, answer):
        for column in ("upos", "lemma", "head", "deprel"):
            for place, word in enumerate(answer.words):
                wanted = getattr(word, column)
                if getattr(typist.look().words[place], column) != wanted:
                    self._set(word.id, column, wanted)
        if [word.edge for word in typist.look().words] != [word.edge for word in answer.words]:
            return self.correct(typist, answer)  # the model has moved a word that was right
        self.page.get_by_role("button", name="Accept").click()
        expect(
            self.page.locator("#desk:visible #sent-id", has_text=re.compile(f"^{answer.sent_id}$"))
        ).to_have_count(0)
        return None

    def _set(self, word, column, value):
        if column == "head" and value != "0":
            cell(self.page, value, "form").drag_to(cell(self.page, word, "form"))
            return
        cell(self.page, word, column).click()
        if column == "head":
            self.page.get_by_role("button", name="it is the root").click()
        else:
            self.page.get_by_role("combobox").fill(value)
            self.page.get_by_role("option").first.click()


class Keyboard:
    """No click at all: each control is reached with Tab."""

    def __init__(self, page):
        self.page = page
        self._clicks = []
        page.expose_function("clicked", lambda: self._clicks.append(1))
        page.add_init_script("addEventListener('pointerdown', () => clicked())")

    def _reach(self, control):
        expect(control).to_be_visible()
        for _ in range(120):
            if control.evaluate("(element) => element === document.activeElement"):
                assert not self._clicks
                return
            self.page.keyboard.press("Tab")
        pytest.fail(f"Tab never reaches {control}")

    def use(self, control):
        self._reach(control)
        self.page.keyboard.press("Space" if control.get_attribute("type") == "file" else "Enter")

    def write(self, field, text):
        self._reach(field)
        self.page.keyboard.press("Control+a")
        self.page.keyboard.type(text)

    def choose(self, radio):
        self._reach(self.page.locator(f"input[name={radio.get_attribute('name')}]:checked"))
        while not radio.is_checked():
            self.page.keyboard.press("ArrowDown")

    def correct(self, typist, answer):
        typist.correct(answer, (*MORPHOLOGY, *SYNTAX), "all")
        typist.accept()


@pytest.mark.parametrize("hands", [Mouse, Keyboard])
def test_two_rounds_from_an_empty_installation(empty, window, tmp_path, hands):
    page = window(empty)
    user = hands(page)
    page.on("filechooser", lambda _: None)

    def button(name):
        return page.get_by_role("button", name=name)

    def link(name):
        return page.get_by_role("link", name=name).first

    def upload(label, name, content):
        with page.expect_file_chooser() as chooser:
            user.use(page.get_by_label(label))
        chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": content})

    user.write(page.get_by_label("Name"), "shop")
    user.write(page.get_by_label("Language"), "en")
    user.use(button("Create"))
    upload(re.compile("^Files"), *file_of(bare(SHORT)))
    user.use(button("Add the sentences"))
    expect(page.locator(".report")).to_contain_text("Added 6 sentences")
    upload(re.compile("^Files"), "gold.conllu", GOLD)
    user.choose(page.get_by_label("gold, to be scored"))
    user.use(button("Add the sentences"))
    expect(page.locator(".report")).to_contain_text(f"Added {GOLD.count(b'# sent_id')} sentences")
    upload("Lexicon file", "lexicon.csv", LEXICON)
    user.use(button("Add to the lexicon"))
    expect(page.locator(".report")).to_contain_text("the lexicon has")

    user.use(link("Settings"))
    for label, value, save in (("Batch size", "3", "Save$"), ("Min steps", "40", "Save training")):
        user.write(page.get_by_label(re.compile(f"^\\s*{label}")), value)
        user.use(button(re.compile(save.replace("$", r"\s*$"))))
        expect(page.locator("section", has_text=label).locator(".report")).to_have_text("Saved.")
    user.use(link("Rounds"))

    for number in (1, 2):
        user.use(button(f"Start round {number}"))
        user.use(link("Correct the batch"))
        page.wait_for_url("**/edit?*")
        typist = Typist(page)
        while sent_id := typist.look().sent_id:
            user.correct(typist, BY_ID[sent_id])
        expect(page.locator("#end")).to_contain_text("All done")
        user.use(link("Back to the corpus"))
        user.use(button("Finish the round"))
        expect(page.get_by_role("progressbar", name="Training")).to_be_visible()
        expect(page.get_by_role("row", name=f"Round {number} done")).to_be_visible(timeout=120_000)

    rounds = empty.client.rounds("shop")
    assert rounds[0]["correction_rate"] == 1 > rounds[1]["correction_rate"]
    expect(page.get_by_role("row", name="Round 2")).to_contain_text(
        f"{100 * rounds[1]['scores']['LAS']['f1']:.1f}"
    )
    for chart, series in (("Learning curve", 3), ("Correction rate", 1)):
        source = page.get_by_role("img", name=chart).get_attribute("src")
        lines = ElementTree.fromstring(b64decode(source.partition(",")[2])).iter()
        points = [len(e.findall(".//{*}use")) for e in lines if "series-" in e.get("id", "")]
        assert points == [2] * series
    assert_accessible(page)

    def download(name):
        with page.expect_download() as started:
            user.use(link(name))
        return Path(started.value.path())

    treebank = read_conllu_file(download("The treebank"))
    columns = slice(8) if hands is Keyboard else slice(4)
    assert {each.sent_id: [(w[columns], w.edge) for w in each.words] for each in treebank} == {
        each.sent_id: [(w[columns], w.edge) for w in each.words] for each in SHORT
    }
    with download("Download the model of round 2").open("rb") as file:
        assert read_manifest(file, "model").description()["data"]["words"] == rounds[1]["words"]
