"""The search page, in a browser."""

from pathlib import Path

from playwright.sync_api import expect

from browser.screens import assert_accessible
from people import Person
from samples import ANSWERS, exported, file_of, sentence

MARKUP = "<img src=x onerror=alert(1)>"
RIGHT_TO_LEFT = sentence(
    f"""
    # newdoc id = {MARKUP}
    # sent_id = a&b#1
    # text = אחת שתיים שלוש
    1 אחת _ NUM _ _ 2 nummod
    2 שתיים chalk NOUN _ _ 0 root
    3 שלוש _ NUM _ _ 2 nummod
    """
)


def test_a_manager_searches_groups_keeps_rewrites_and_undoes(laptop, name, window):
    files = [file_of(ANSWERS, "stock.conllu"), file_of([RIGHT_TO_LEFT])]
    laptop.client.import_files(name, files, status="corrected")
    original = exported(laptop.client, name)
    chalk = 1 + sum(word.lemma == "chalk" for each in ANSWERS for word in each.words)
    page = window(laptop, Person(laptop, name, "manager"))
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"/corpora/{name}/search")
    table = {"name": "t.csv", "mimeType": "text/csv", "buffer": b"id,date\nstock,c. 1348"}
    page.get_by_label("Table of metadata").set_input_files(table)
    page.get_by_role("button", name="Join the table").click()
    expect(page.locator("#documents")).to_contain_text("joined to a document: 1 of 1")
    assert_accessible(page)

    page.get_by_label("Lemma", exact=True).fill("chalk")
    page.get_by_role("button", name="Find").click()
    expect(page.locator("#hits h2")).to_have_text(f"{chalk} hits")
    expect(page.get_by_label("Request, in")).to_have_value('pattern { X [lemma="chalk"] }')
    with page.expect_download() as download:
        page.get_by_role("link", name="Hits as CSV").click()
    assert Path(download.value.path()).read_bytes().count(b"\n") == 1 + chalk
    page.get_by_label("Group by").select_option("decade")
    page.get_by_role("button", name="Count").click()
    expect(page.locator(".groups tbody th")).to_have_text(["1340", "none"])
    page.get_by_role("link", name="none").click()
    expect(page.locator(".concordance tbody tr")).to_contain_text([MARKUP])
    before, keyword = (page.locator(each).bounding_box() for each in (".line span span", "mark"))
    assert before["x"] > keyword["x"]

    page.get_by_label("Title").fill(MARKUP)
    page.get_by_role("button", name="Keep this request").click()
    expect(page.locator("#constructions tbody th")).to_have_text(MARKUP)
    rule = page.get_by_label("Rule")
    rule.fill(rule.input_value().replace("{  }", "{ X.upos = PROPN }"))
    page.get_by_role("button", name="Preview the changes").click()
    expect(page.locator(".rewritten ins")).to_have_text(["PROPN"] * chalk)
    assert_accessible(page)
    rule.fill("what is typed afterwards is not applied")
    page.get_by_role("button", name="Rewrite").click()
    expect(page.locator("#rewrite .report")).to_contain_text(f"Words changed: {chalk}.")
    assert exported(laptop.client, name).count(b"chalk\tPROPN") == chalk
    page.get_by_role("button", name="Undo: rewrite 1").click()
    expect(page.locator("#rewrites .report")).to_contain_text("Sentences put back")
    assert exported(laptop.client, name) == original

    page.get_by_role("link", name="a&b#1").click()
    expect(page.locator("#sheet")).to_contain_text("שתיים")


def test_a_viewer_pages_through_hits_and_is_told_where_a_request_is_wrong(laptop, name, window):
    laptop.client.import_files(name, [file_of(ANSWERS)], status="corrected")
    page = window(laptop, Person(laptop, name, "viewer"))
    page.goto(f"/corpora/{name}/search")
    page.get_by_label("Request, in").fill("pattern {\nX [upos NOUN] }")
    page.get_by_role("button", name="Search").click()
    expect(page.get_by_role("alert")).to_contain_text("Line 2, column 9")
    page.get_by_label("Request, in").fill("pattern { X []; X -[det]-> D }")
    page.get_by_role("button", name="Search").click()
    page.get_by_role("link", name="Next").click()
    pairs = sorted(
        (number, int(word.head), word.form)
        for number, each in enumerate(ANSWERS)
        for word in each.words
        if word.deprel == "det"
    )
    expect(page.locator(".line b")).to_have_text([form for *_, form in pairs[50:100]])
    expect(page.locator("#rewrite, #constructions")).to_have_count(0)
