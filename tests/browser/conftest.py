import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from needs import lacking
from people import Person
from samples import ANSWERS, GOLD, file_of, make_corpus
from typist import launch

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def browser():
    if not shutil.which("chromium"):
        lacking("Chromium is not on PATH (Debian: chromium)")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def window(browser):
    """Opens a browser for someone. No script may fail in it, or break the page's policy."""
    contexts, faults = [], []

    def open_window(installation, person=None, *, signed_in=True):
        context = browser.new_context(
            base_url=installation.url, viewport={"width": 1440, "height": 900}
        )
        contexts.append(context)
        context.on("weberror", lambda event: faults.append(event.error.stack))
        context.on(
            "console", lambda line: "Security Policy" in line.text and faults.append(line.text)
        )
        page = context.new_page()
        if person:
            cookie = {
                "name": "emenda",
                "value": person.http.cookies["emenda"],
                "url": installation.url,
            }
            context.add_cookies([cookie])
        elif signed_in:
            page.goto(f"/sign-in?token={installation.token}")
        return page

    yield open_window
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="session")
def base_model(laptop):
    """Trained on other sentences than the tests correct."""
    laptop.client.import_files(
        "source", [file_of(ANSWERS[40:]), ("gold", GOLD)], status="corrected"
    )
    laptop.client.configure("source", {"training": {"epochs": 1, "min_steps": 150}})
    return laptop.client.train("source")["name"]


@pytest.fixture
def batch(laptop, name, base_model):
    """A corpus whose first round has five pre-annotated sentences."""
    make_corpus(laptop.client, name, gold=False, sentences=ANSWERS[:5])
    laptop.client.start_round(name, base=base_model)
    return name


@pytest.fixture
def annotator(laptop, name, batch):
    return Person(laptop, name, "annotator")
