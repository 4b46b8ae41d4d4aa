"""What the browser tests do on many pages."""

from playwright.sync_api import expect

from needs import node_module
from typist import Typist


def open_editor(page, corpus, query="queue=round-1"):
    page.goto(f"/corpora/{corpus}/edit?{query}")
    typist = Typist(page)
    typist.look()
    return typist


def press(page, *keys):
    """Each key in turn, once the model and the validator have answered the one before."""
    for key in keys:
        page.keyboard.press(key)
        Typist(page).look()


def answer(page, *texts):
    """Fill in the dialog that is open, and send it."""
    for field, text in zip(page.locator("dialog input").all(), texts, strict=False):
        field.fill(text)
    page.keyboard.press("Enter")
    expect(page.locator("dialog")).to_have_count(0)
    Typist(page).look()


def cell(page, word, column):
    return page.locator(f'#sheet td[data-word="{word}"][data-column="{column}"]')


def saved(page):
    expect(page.locator("#saved")).to_have_text("Saved")


def assert_accessible(page):
    page.evaluate(node_module("axe-core/axe.min.js").read_text(encoding="utf-8") + ";0")
    results = page.evaluate("axe.run({resultTypes: ['violations']})")
    serious = [
        (each["id"], [(node["target"], node["failureSummary"]) for node in each["nodes"][:3]])
        for each in results["violations"]
        if each["impact"] in ("serious", "critical")
    ]
    assert serious == [], page.url
