import json

from playwright.sync_api import expect

from browser.screens import assert_accessible
from people import Person
from samples import ANSWERS, file_of

MARKUP = "<img src=x onerror=alert(1)>"
TEXT = b"Item iiij candles of tallow.\nItem a candle and more tallow.\n"


def test_a_lexicon_is_built_edited_labelled_and_restored(laptop, name, window):
    client = laptop.client
    client.import_files(name, [file_of(ANSWERS[:2])], status="corrected")
    client.import_files(name, [("deed.txt", TEXT)])
    rows = [["candle", "candle", "NOUN", f"{MARKUP}\r\nof wax"]]
    client.import_lexicon(name, ("a.json", json.dumps(rows).encode()))
    page = window(laptop, Person(laptop, name, "manager"))
    page.goto(f"/corpora/{name}/lexicon")

    def click(label, role="button"):
        page.get_by_role(role, name=label, exact=True).click()

    def entry(form):
        return client.lexicon.entries(name, form)["entries"][0]

    click("Build")
    expect(page.locator("#build .report")).to_contain_text("Added")
    expect(page.locator("#entries")).to_contain_text(MARKUP)
    assert_accessible(page)

    click("Word lists", "link")
    page.get_by_label("Name").fill("glossary")
    page.get_by_label("Label").fill(MARKUP)
    words = {"name": "words.txt", "mimeType": "text/plain", "buffer": b"candle\n"}
    page.get_by_label("Files").set_input_files(words)
    click("Add the list")
    expect(page.locator("#lists")).to_contain_text(MARKUP)
    assert_accessible(page)

    click("Unknown words", "link")
    expect(page.get_by_label("Lemma of candles")).to_have_value("candle")
    assert_accessible(page)
    page.get_by_label("Lemma of tallow").fill("tallow")
    page.get_by_label("Tag of tallow").select_option("NOUN")
    click("Add: tallow")
    expect(page.get_by_label("Lemma of tallow")).to_have_count(0)
    assert entry("tallow")["tag"] == "NOUN"

    click("Entries", "link")
    page.get_by_label("Language").select_option(MARKUP)
    click("Find")
    expect(page.locator("#entries tbody tr")).to_have_count(1)
    click("Change: candle, candle", "link")
    assert_accessible(page)
    page.get_by_label("Gloss of candle").fill("a light")
    page.keyboard.press("Enter")
    expect(page.get_by_role("cell", name="a light", exact=True)).to_be_visible()
    expect(page.locator("#change")).to_have_count(0)
    client.lexicon.edit(name, [(seen := entry("candle"), seen | {"gloss": "a taper"})])
    click("Remove: candle, candle")
    expect(page.get_by_role("alert")).to_contain_text("changed or removed")

    click("Versions", "link")
    assert_accessible(page)
    click("Restore: version 1")
    expect(page.locator("#versions .report")).to_contain_text("version 6")
    assert client.corpus(name)["lexicon_entries"] == 1


def test_a_viewer_is_offered_no_change(laptop, name):
    laptop.client.import_files(name, [("deed.txt", TEXT)])
    viewer = Person(laptop, name, "viewer")
    for form in ("", "candle", "tallow"):
        if form:
            laptop.client.lexicon.add(name, form, form)
        for view in ("entries", "unknown", "versions", "lists"):
            shown = viewer.http.get(f"/corpora/{name}/lexicon?view={view}").raise_for_status().text
            assert "data-call" not in shown.partition("<main")[2]


def test_preparation_is_chosen_previewed_and_applied_on_the_pages(laptop, name, window):
    laptop.client.import_files(name, [("deed.txt", TEXT)])
    page = window(laptop)
    page.goto(f"/corpora/{name}/settings")
    settings = page.locator("#settings-preparation")
    settings.get_by_label("Roman numerals").select_option("true")
    settings.locator('[name="preparation.lemmas"]').fill("tallow=talg")
    settings.get_by_role("button").click()
    expect(settings.locator(".report")).to_contain_text("Saved")
    page.goto(f"/corpora/{name}/data")
    page.get_by_role("button", name="See what would change").click()
    expect(page.locator("#preparation .report")).to_contain_text("tallow → talg (2)")
    page.get_by_role("button", name="Change them").click()
    expect(page.locator("#preparation .report")).to_contain_text("Changed 2 sentences")
    assert laptop.client.sentences(name)[0][1]["lemma"] == "iv"
