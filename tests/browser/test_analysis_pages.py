"""The analyses' pages and the report, in a browser."""

import pytest
from playwright.sync_api import expect

from browser.screens import assert_accessible, press, saved
from emenda_treebank.reader import read_conllu_text
from emenda_web.report import TITLES
from people import Person
from samples import ANSWERS, GOLD, QUICK, changed, do_round, file_of, make_corpus

MARKUP = "</script><img/src=x/onerror=alert(1)>"


@pytest.fixture(scope="module")
def corpus(laptop):
    name, client = "analysed", laptop.client
    make_corpus(client, name, gold=False, sentences=ANSWERS[:20], batch_size=20)
    first, *rest = read_conllu_text(GOLD.decode())
    odd = changed(first, 0, form=MARKUP, deprel=f"$\\{MARKUP}")
    client.import_files(name, [file_of([odd, *rest], "gold.conllu")], status="gold")
    do_round(client, name)
    return name


def open_the_errors_in_relations(page):
    row = page.locator("#errors-column tr").filter(has=page.get_by_text("Relation", exact=True))
    count = int(row.get_by_role("button").inner_text())
    row.get_by_role("button").click()
    expect(page.locator("dialog li")).to_have_count(count)
    expect(page.locator("dialog mark").first).to_have_text(MARKUP)


def test_a_number_leads_to_its_sentences_and_on_to_the_editor(window, laptop, corpus):
    page = window(laptop, Person(laptop, corpus, "annotator"))
    page.goto(f"/corpora/{corpus}")
    page.get_by_role("link", name="Analyses").click()
    for title in (*TITLES.values(), TITLES["errors"]):
        page.get_by_role("navigation", name="Analyses").get_by_text(title).click()
        expect(page.locator("h1")).to_have_text(title)
        assert_accessible(page)
    open_the_errors_in_relations(page)
    assert_accessible(page)
    first, second, *rest = dict.fromkeys(page.locator("dialog li a").all_inner_texts())
    page.locator("dialog").get_by_text("Go through these in the editor").click()
    page.wait_for_url(f"**sentence={first}*")
    press(page, "Enter")
    page.wait_for_url(f"**sentence={second}*")
    saved(page)
    page.reload()
    expect(page.locator("#progress")).to_have_text(f"1 of {2 + len(rest)} done")


def test_a_manager_cross_validates_and_the_queue_appears(window, laptop, name):
    laptop.client.import_files(name, [file_of(ANSWERS[:10])], status="corrected")
    laptop.client.configure(name, {"training": QUICK})
    page = window(laptop)
    page.goto(f"/corpora/{name}/analyses/review")
    page.get_by_role("button", name="Cross-validate").click()
    expect(page.locator("#review-queue")).to_be_visible(timeout=90_000)
    first = page.locator("#review-queue tbody a").first.inner_text()
    page.get_by_role("button", name="Go through these in the editor").click()
    page.wait_for_url(f"**sentence={first}*")
    press(page, "Enter")
    saved(page)
    queue = laptop.client.analyses.get(name, "review")["tables"]["queue"]["rows"]
    assert first not in [row["sent_id"] for row in queue]


def test_a_treebank_is_compared_without_being_kept(window, laptop, corpus):
    page = window(laptop)
    page.goto(f"/corpora/{corpus}/analyses/start")
    name, content = file_of(ANSWERS[50:], "<b>other.conllu")
    page.get_by_label("Further treebanks").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": content}
    )
    page.get_by_role("button", name="Compare").click()
    expect(page.locator("#start-overlap tbody td").first).to_have_text("<b>other")
    assert "overlap" not in laptop.client.analyses.get(corpus, "start")["tables"]


def test_the_report_works_as_a_file_and_asks_for_nothing(window, laptop, corpus, tmp_path):
    laptop.run("report", corpus, "--out", report := tmp_path / "report.html")
    page, asked = window(laptop, signed_in=False), []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(report.as_uri())
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    assert page.locator("img").count() == 3
    with page.expect_download() as download:
        page.get_by_label("CSV: errors-relation.csv").click()
    assert MARKUP in download.value.path().read_text(encoding="utf-8-sig")
    open_the_errors_in_relations(page)
    assert [url for url in asked if not url.startswith("data:")] == [report.as_uri()]
