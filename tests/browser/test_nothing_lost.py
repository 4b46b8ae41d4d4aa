from contextlib import closing

from playwright.sync_api import expect

from browser.screens import assert_accessible, open_editor, press, saved
from installations import OneProcess, until
from people import Person
from samples import ANSWERS, bare, batch_of, file_of

FIRST, SECOND = ANSWERS[:2]
CHECKED = "performance.getEntriesByType('resource').filter((e) => /checks$/.test(e.name)).length"


def lemmas(client, corpus):
    """The first word's, in each revision of the first sentence since the import."""
    history = client.history(corpus, FIRST.sent_id)[1:]
    return [(each["kind"], each["conllu"].split("\n1\t")[1].split("\t")[1]) for each in history]


def test_two_people_are_given_different_sentences(laptop, window, batch, annotator):
    one = open_editor(window(laptop, annotator), batch)
    other = open_editor(window(laptop, Person(laptop, batch, "annotator")), batch)
    assert "" != one.look().sent_id != other.look().sent_id != ""


def test_two_people_on_one_sentence_see_both_versions_and_lose_neither(
    laptop, window, batch, annotator
):
    colleague = Person(laptop, batch, "annotator")
    first, second = window(laptop, annotator), window(laptop, colleague)
    open_editor(first, batch)
    typist = open_editor(second, batch, f"sentence={FIRST.sent_id}")
    expect(second.locator("#notices")).to_contain_text(f"{annotator.name} also has this sentence")
    press(first, "l", *"first", "Enter", "Enter")
    saved(first)
    press(second, "l", *"second", "Enter")
    mine, theirs = second.locator("dialog .version").first, second.locator("dialog .version").last
    expect(mine.locator("td.differs")).to_contain_text("second")
    expect(theirs.locator("td.differs")).to_contain_text("first")
    expect(theirs).to_contain_text(annotator.name)
    assert_accessible(second)
    assert batch_of(laptop.client, batch)[0].words[0].lemma == "first"
    second.get_by_role("button", name="Keep mine").click()
    assert typist.look().words[0].lemma == "second"
    press(second, "Enter")
    saved(second)
    kept = [each for each in lemmas(laptop.client, batch) if each[0] != "draft"]
    assert kept == [("done", "first"), ("conflict", "second"), ("done", "second")]
    assert colleague.queue("unfinished") == {}


def test_work_done_during_a_restart_is_saved_once_the_server_is_back(tmp_path, window):
    with closing(OneProcess(tmp_path)) as own:
        own.client.import_files("c", [file_of([FIRST, SECOND])], status="corrected")
        page = window(own)
        open_editor(page, "c", "queue=corrected")
        until(lambda: page.evaluate(CHECKED) > 1)  # the second sentence has been fetched
        press(page, "l", *"before", "Enter")
        own.server.kill()
        press(page, "l", *"during", "Enter", "Enter")
        expect(page.locator("#sent-id")).to_have_text(SECOND.sent_id)
        expect(page.locator("#saved")).to_have_text("Kept in this browser")
        own.server.start()
        saved(page)
        assert [each for each in lemmas(own.client, "c") if each[0] != "draft"] == [
            ("done", "during")
        ]


def test_a_save_whose_answer_is_lost_is_no_conflict_with_the_next(laptop, window, batch, annotator):
    page = window(laptop, annotator)
    open_editor(page, batch)
    page.route("**/saves", lambda route: route.fetch() and route.abort(), times=2)
    press(page, "l", *"one", "Enter")
    expect(page.locator("#saved")).to_have_text("Kept in this browser")
    press(page, "l", *"two", "Enter")
    saved(page)
    assert lemmas(laptop.client, batch) == [("draft", "one"), ("draft", "two")]


def test_a_change_made_offline_survives_closing_the_tab(laptop, window, name):
    laptop.client.import_files(name, [file_of(bare([FIRST]))])
    laptop.client.start_round(name)
    page = window(laptop)
    open_editor(page, name)
    page.context.set_offline(True)
    press(page, "l", *"offline", "Enter")
    expect(page.locator("#saved")).to_have_text("Kept in this browser")
    later = page.context.new_page()
    page.close()
    assert lemmas(laptop.client, name) == []
    later.context.set_offline(False)
    later.goto("/")
    assert until(lambda: lemmas(laptop.client, name)) == [("draft", "offline")]


def test_work_waits_for_a_sign_in_that_has_ended(laptop, window, batch, annotator):
    page = window(laptop, annotator)
    open_editor(page, batch)
    cookies = page.context.cookies()
    page.context.clear_cookies()
    press(page, "l", *"late", "Enter")
    expect(page.get_by_role("link", name="Sign in again")).to_be_visible()
    page.context.add_cookies(cookies)
    saved(page)
    assert lemmas(laptop.client, batch) == [("draft", "late")]


def test_a_conflict_waits_until_the_person_has_stopped_typing(laptop, window, batch, annotator):
    page = window(laptop, annotator)
    open_editor(page, batch)
    Person(laptop, batch, "annotator").save(FIRST)
    press(page, "l", *"mine", "Enter", "g")
    until(lambda: annotator.queue("unfinished"))
    page.keyboard.type("said")
    expect(page.get_by_role("combobox")).to_have_value("said")
    page.keyboard.press("Enter")
    expect(page.locator("dialog .version").first).to_contain_text("said")
