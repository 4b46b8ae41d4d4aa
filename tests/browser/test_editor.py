import re

import pytest
from playwright.sync_api import expect

from browser.screens import answer, assert_accessible, cell, open_editor, press, saved
from emenda_treebank.reader import read_conllu_file
from emenda_treebank.sentence import Sentence
from emenda_treebank.structure import tree_fault
from installations import until
from people import Person
from samples import ANSWERS, bare, batch_of, changed, exported, file_of, make_corpus, sentence
from typist import MORPHOLOGY, SYNTAX

FIRST = ANSWERS[0]


@pytest.fixture
def page(laptop, window, annotator):
    return window(laptop, annotator)


def test_one_key_accepts_and_counts_as_a_correction(page, laptop, batch, annotator):
    shown = batch_of(laptop.client, batch)[0]
    open_editor(page, batch).accept()
    saved(page)
    expect(page.locator("#sent-id")).to_have_text(ANSWERS[1].sent_id)
    expect(page.locator("#before")).to_have_text(FIRST.text)
    assert exported(laptop.client, batch, only="corrected").decode() == shown.to_conllu()
    assert laptop.client.history(batch, FIRST.sent_id)[-1]["annotator"] == annotator.name


def test_each_runner_up_is_one_key_and_can_be_undone(page, batch):
    typist = open_editor(page, batch)
    press(page, "j", "c")
    for column, key in (("head", "1"), ("deprel", "4"), ("upos", "7")):
        before = typist.look()
        value = next(v for (c, v), k in before.runners_up.items() if k == key and c == column)
        press(page, key)
        assert getattr(typist.look().words[2], column) == value != getattr(before.words[2], column)
        after = typist.look().words
        press(page, "z")
        assert typist.look().words == before.words
        press(page, "Control+y")
        assert typist.look().words == after
    press(page, "l", "x", "Enter", "9")
    assert typist.look().words[2].lemma == FIRST.words[2].lemma


def test_the_tree_is_decoded_again_around_what_was_set(page, batch):
    typist = open_editor(page, batch)
    old_root = next(word.id for word in typist.look().words if word.head == "0")
    press(page, "h", "0", "ArrowRight", "h", "o", "r", *"obj", "Enter")
    words = typist.look().words
    assert (words[0].edge, words[1].edge) == ("0:root", "15:obj")
    assert Sentence([], words).has_tree and not tree_fault(Sentence([], words))
    expect(cell(page, old_root, "head")).to_contain_text("changed by the model")


def test_space_goes_through_the_doubtful_words_which_do_not_rely_on_colour(page, batch):
    typist = open_editor(page, batch)
    press(page, "h", "0")
    doubts = typist.look().doubts
    assert doubts
    visited = set()
    for _ in doubts:
        press(page, "Space")
        visited.add(typist.look().at)
    assert visited == set(doubts)
    doubtful = page.locator("#sheet td.doubt.selected")
    expect(doubtful).to_contain_text("doubtful")
    style = (
        "(e) => [getComputedStyle(e).textDecorationStyle, getComputedStyle(e, '::after').content]"
    )
    line, sign = doubtful.locator(".value").evaluate(style)
    assert line == "dotted" and "?" in sign
    press(page, "c")
    assert typist.look().at not in typist.look().doubts


def test_a_cycle_saves_as_a_draft_and_blocks_only_done(page, laptop, batch):
    open_editor(page, batch)
    press(page, "h", "b", "ArrowRight", "h", "a", "Enter")
    expect(page.locator("#said")).to_contain_text("go round in a circle")
    saved(page)
    assert [word.head for word in batch_of(laptop.client, batch)[0].words[:2]] == ["2", "1"]
    assert laptop.client.corpus(batch)["corrected"]["sentences"] == 0
    press(page, "h", "c", "r", *"punct", "Enter")
    expect(page.locator("#findings")).to_contain_text("which is for punctuation")
    press(page, "Enter")
    saved(page)
    assert laptop.client.corpus(batch)["corrected"]["sentences"] == 1


def test_labels_complete_from_the_inventory_which_a_manager_extends(page, laptop, batch):
    typist = open_editor(page, batch)
    press(page, "j", "c", "f", *"contain", "Enter")
    expect(page.locator(".picker")).to_contain_text("no such label")
    laptop.client.configure(batch, {"labels": {"feats": "Function=Container"}})
    typist = open_editor(page, batch)
    press(page, "j", "c", "f", *"contain", "Space", *"plur", "Enter")
    assert typist.look().words[2].feats == "Function=Container|Number=Plur"
    press(page, "f", *"-num", "Enter", "g", *"table", "Enter")
    saved(page)
    word = batch_of(laptop.client, batch)[0].words[2]
    assert (word.feats, word.misc) == ("Function=Container", "SpaceAfter=No|Gloss=table")


def test_a_decision_that_differs_from_earlier_ones_is_pointed_out(page, laptop, batch):
    earlier = [FIRST.with_attribute("sent_id", f"earlier-{n}") for n in (1, 2)]
    laptop.client.import_files(batch, [file_of(earlier, "old.conllu")], status="corrected")
    open_editor(page, batch)
    press(page, "j", "c")
    expect(page.locator("#precedents")).to_contain_text("2× counter · NOUN")
    expect(page.locator("#precedents")).not_to_contain_text("differs")
    press(page, "t", "v", "Enter")
    expect(page.locator("#precedents")).to_contain_text(re.compile("differs from every .*tag"))
    expect(cell(page, 3, "upos")).to_contain_text("differs from before")


def test_morphology_and_syntax_can_be_two_passes(page, laptop, batch):
    typist = open_editor(page, batch)
    page.get_by_role("button", name="Morphology").click()
    expect(page.locator("#sheet .arcs")).to_have_count(0)
    for each in ANSWERS[:5]:
        typist.correct(each, MORPHOLOGY, "morphology")
        typist.accept()
    assert laptop.client.corpus(batch)["corrected"]["sentences"] == 0
    page.keyboard.press("Enter")
    expect(page.locator("#sheet .arcs")).to_be_visible()
    expect(page.locator("#sheet tr.feats")).to_have_count(0)
    for each in ANSWERS[:5]:
        typist.correct(each, SYNTAX, "syntax")
        typist.accept()
    assert [w[:8] for s in batch_of(laptop.client, batch) for w in s.words] == [
        w[:8] for s in ANSWERS[:5] for w in s.words
    ]
    assert laptop.client.corpus(batch)["corrected"]["sentences"] == 5


def test_notes_flags_skipping_and_history(page, batch, annotator):
    typist = open_editor(page, batch)
    original = typist.look().words
    press(page, "d", "n")
    answer(page, "Is this a shop counter?")
    press(page, "l", *"upon", "Enter")
    saved(page)
    press(page, "s")
    expect(page.locator("#sent-id")).to_have_text(ANSWERS[1].sent_id)
    saved(page)
    assert annotator.queue("flagged") == {FIRST.sent_id: "draft"}
    typist = open_editor(page, batch, f"sentence={FIRST.sent_id}")
    expect(page.locator("#findings")).to_contain_text("Is this a shop counter?")
    assert typist.look().words[0].lemma == "upon"
    press(page, "v")
    page.get_by_role("option", name="Pre-annotation").click()
    assert_accessible(page)
    press(page, "Enter")
    assert typist.look().words == original
    saved(page)
    history = annotator.client.history(batch, FIRST.sent_id)
    assert ["\tupon\t" in each["conllu"] for each in history] == [False, True, False]


def test_words_and_sentences_are_split_and_merged(page, laptop, batch):
    typist = open_editor(page, batch)
    press(page, "j", "c", "k")
    answer(page, "count er")
    expect(page.locator("#text")).to_have_text(FIRST.text)
    assert len(typist.look().words) == len(FIRST.words) + 1
    press(page, "m")
    expect(cell(page, 3, "form")).to_contain_text("counter")
    press(page, "w")
    answer(page, "countertop")
    press(page, "u")
    answer(page, "counter top", "countertop")
    expect(page.locator("#sheet tr.token")).to_contain_text("countertop")
    press(page, "ArrowLeft", "Delete")
    expect(cell(page, 2, "form")).to_contain_text("counter")
    press(page, "Home", "i")
    answer(page, "a")
    press(page, "j", "f", "Shift+S")
    answer(page)
    expect(page.locator("#text")).to_have_text("On a countertop,")
    typist.accept()
    expect(page.locator("#text")).to_contain_text("two round baskets")
    press(page, "Shift+M")
    answer(page)
    expect(page.locator("#text")).to_contain_text(f"chalk. {ANSWERS[1].text}")
    typist.accept()
    press(page, "Shift+X")
    expect(page.locator("#state")).to_have_text("excluded")
    saved(page)
    assert laptop.client.round(batch)["drawn"]["sentences"] == 4
    assert 0 < laptop.client.finish_round(batch)["correction_rate"] < 1


def test_idle_time_is_left_out(page, batch, annotator):
    page.clock.install()
    typist = open_editor(page, batch)
    press(page, "ArrowRight")
    for seconds in (20, 600, 30):
        page.clock.fast_forward(seconds * 1000)
        press(page, "ArrowRight")
    typist.accept()
    saved(page)
    assert 50 <= annotator.open(FIRST.sent_id)["seconds"] < 110


def test_gold_is_annotated_without_the_models_help(laptop, window, name, base_model):
    make_corpus(laptop.client, name, gold=False, sentences=[FIRST])
    laptop.client.add_model(name, base_model, base=True)
    page = window(laptop)
    page.goto(f"/corpora/{name}/data")
    page.get_by_label("Sentences of gold").fill("1")
    page.get_by_role("button", name="Draw gold").click()
    expect(page.get_by_role("link", name="Annotate gold")).to_be_visible()
    typist = open_editor(page, name, "queue=gold")
    press(page, "h", "c")
    screen = typist.look()
    assert {cell for word in screen.words for cell in word[2:8]} == {"_", "3"}
    assert screen.runners_up == {}
    typist.correct(FIRST, SYNTAX, "syntax")
    typist.accept()
    assert laptop.client.corpus(name)["gold"]["sentences"] == 1


def test_a_word_spelt_as_markup_stays_text(laptop, window, name):
    markup = "<img/src=x/onerror=document.title='run'>"
    hostile = sentence(
        f"""
        # sent_id = <script>
        # text = <script> {markup}
        1 <script> {markup} X {markup} _ 0 root _ Gloss={markup}
        2 {markup} <script> X _ _ 1 <b>dep
        """
    )
    twins = [hostile, hostile.with_attribute("sent_id", markup)]
    laptop.client.import_files(name, [file_of(twins, markup)], status="corrected")
    page = window(laptop)
    typist = open_editor(page, name, "queue=corrected")
    assert [word.form for word in typist.look().words] == ["<script>", markup]
    press(page, "n")
    answer(page, markup)
    for keys in (["l"], ["v"], ["q"], ["h"], ["ArrowRight", "w"]):
        press(page, *keys)
        expect(page.locator("dialog, .picker, #prompt span")).to_have_count(1)
        assert page.locator("main :is(img, script), dialog :is(img, script)").count() == 0
        press(page, "Escape")
    expect(page.locator("#findings")).to_contain_text(markup)
    expect(page.locator("#precedents")).to_contain_text("<script>")
    assert page.title() != "run"


def test_hebrew_runs_from_right_to_left(laptop, window, name, data, base_model):
    hebrew = read_conllu_file(data / "other-languages/hbo_ptnk-ud-dev.conllu")
    verse = next(each for each in hebrew if 8 < len(each.words) < 14 and each.words != each.rows)
    laptop.client.import_files(name, [file_of(bare([verse]))], language="hbo")
    laptop.client.configure(name, {"labels": {"deprel": [word.deprel for word in verse.words]}})
    laptop.client.start_round(name, base=base_model)
    page = window(laptop)
    typist = open_editor(page, name)
    lefts = [cell(page, word.id, "form").bounding_box()["x"] for word in verse.words]
    assert lefts == sorted(lefts, reverse=True)
    press(page, "ArrowLeft")
    assert typist.look().at == 2
    for word in verse.words:
        form, tip = cell(page, word.id, "form"), page.locator(f'.arc[data-word="{word.id}"] .tip')
        middles = [box["x"] + box["width"] / 2 for box in (form.bounding_box(), tip.bounding_box())]
        assert middles[0] == pytest.approx(middles[1], abs=2)
    # With a Hebrew keyboard, the key in the place of H still asks for the head.
    page.locator("#grid").dispatch_event("keydown", {"key": "י", "code": "KeyH", "bubbles": True})
    expect(page.locator("#prompt")).to_contain_text("Which word is the head")
    assert_accessible(page)
    press(page, "Escape")
    typist.correct(verse, ("lemma", *SYNTAX), "all")
    typist.accept()
    (done,) = batch_of(laptop.client, name)
    assert done.text == verse.text
    assert [(*row[:3], row.edge) for row in done.rows] == [
        (*row[:3], row.edge) for row in verse.rows
    ]


def test_the_longest_sentence_of_marseille_can_be_corrected(laptop, window, name, data, base_model):
    longest = max(
        read_conllu_file(data / "marseille/batches/s4.conllu"), key=lambda s: len(s.words)
    )
    assert len(longest.words) == 151
    laptop.client.import_files(name, [file_of([longest])], language="la")
    laptop.client.start_round(name, base=base_model)
    page = window(laptop)
    typist = open_editor(page, name)
    expect(page.locator("#sheet .arc")).to_have_count(151)
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    press(page, "End", "h", "2", "Enter")
    expect(cell(page, 151, "form")).to_be_in_viewport(ratio=1)
    press(page, "j", "7", "5", "h", "1", "4", "9")
    expect(cell(page, 75, "form")).to_be_in_viewport(ratio=1)
    assert [typist.look().words[place].head for place in (150, 74)] == ["2", "149"]
    typist.accept()
    assert laptop.client.corpus(name)["corrected"]["words"] == 151


def test_a_viewer_can_look_but_not_change(laptop, window, batch):
    page = window(laptop, Person(laptop, batch, "viewer"))
    typist = open_editor(page, batch)
    press(page, "h")
    expect(page.locator("#said")).to_contain_text("As a viewer")
    page.keyboard.press("PageDown")
    expect(page.locator("#sent-id")).to_have_text(ANSWERS[1].sent_id)
    assert typist.look().words[0].form == ANSWERS[1].words[0].form


def test_two_readings_are_adjudicated_side_by_side(laptop, window, name):
    make_corpus(laptop.client, name, gold=False, sentences=[FIRST], double_share=1)
    laptop.client.start_round(name)
    Person(laptop, name, "annotator").save(changed(FIRST, 2, deprel="obl"))
    Person(laptop, name, "annotator").save(changed(FIRST, 4, head="6"))
    page = window(laptop, Person(laptop, name, "manager"))
    page.goto(f"/corpora/{name}")
    expect(page.locator("#agreement")).to_contain_text(f"{100 * 13 / 15:.1f}")
    typist = open_editor(page, name, "queue=disputed")
    assert typist.look().doubts == [3, 5]
    left, right = (each.bounding_box() for each in page.locator("#readings .version").all())
    assert left["y"] == right["y"] and left["x"] < right["x"]
    assert_accessible(page)
    press(page, "Space", "4")
    typist.accept()
    assert exported(laptop.client, name, only="corrected").decode() == FIRST.to_conllu()


def test_a_cell_keeps_its_value_on_enter_and_what_was_typed_on_a_click(page, laptop, batch):
    typist = open_editor(page, batch)
    before = typist.look().words
    press(page, "r", "Enter", "t", "Enter", "f", "Enter")
    assert typist.look().words == before
    press(page, "l", *"typed")
    page.get_by_role("button", name="Accept").click()
    expect(page.locator("#sent-id")).to_have_text(ANSWERS[1].sent_id)
    saved(page)
    assert batch_of(laptop.client, batch)[0].words[0].lemma == "typed"


def test_restoring_a_draft_does_not_vouch_for_the_models_guesses(page, batch):
    open_editor(page, batch)
    press(page, "l", *"one", "Enter")
    saved(page)
    press(page, "g", "x", "Enter", "v")
    page.get_by_role("option", name="2. Draft").click()
    press(page, "Enter")
    expect(cell(page, 1, "gloss")).not_to_contain_text("x")
    expect(page.locator("#sheet td.set")).to_have_count(1)


def test_no_key_falls_on_a_sentence_whose_words_are_being_changed(page, laptop, batch):
    typist = open_editor(page, batch)
    held = []
    page.route("**/sentence/words", lambda route: held.append(route))
    for key in ("Delete", "Enter"):
        page.keyboard.press(key)
    until(lambda: page.wait_for_timeout(10) or held)[0].continue_()
    expect(page.locator("#text")).not_to_contain_text("On the")
    saved(page)
    assert typist.look().sent_id == FIRST.sent_id
    assert laptop.client.corpus(batch)["corrected"]["sentences"] == 0
