from contextlib import closing

import httpx
import pytest

from emenda import InputError
from installations import OneProcess
from samples import ANSWERS, do_round, file_of, make_corpus


def test_the_link_signs_in_to_a_page_of_corpora_and_rounds(laptop, name):
    make_corpus(laptop.client, name)
    las = do_round(laptop.client, name)["scores"]["LAS"]["f1"]
    with httpx.Client(base_url=laptop.url, trust_env=False, follow_redirects=True) as browser:
        assert name not in browser.get("/").text
        assert browser.get("/sign-in", params={"token": "wrong"}).status_code == 401
        page = browser.get("/sign-in", params={"token": laptop.token})
    assert page.url.path == "/"
    assert "HttpOnly" in page.history[0].headers["set-cookie"]
    assert "default-src 'self'" in page.headers["content-security-policy"]
    section = page.text.partition(f"<bdi>{name}</bdi>")[2].partition("</section>")[0]
    assert "round 1: done" in section
    assert f"LAS {100 * las:.1f}" in section
    assert laptop.token not in laptop.server.log.read_text()


def test_a_files_name_stays_text_on_the_page(laptop, name):
    source = "<script>.conllu"
    laptop.client.import_files(name, [file_of(ANSWERS[:1], source)])
    laptop.client.start_round(name, file=source)
    page = laptop.http.get(f"/corpora/{name}/team", headers=laptop.bearer).text
    assert "&lt;script&gt;.conllu" in page
    assert "<script>" not in page


@pytest.mark.parametrize("corpus", ["a b", "-x", "a@1", "<b>", "a/b", "..", "x" * 64, "a\0"])
def test_a_name_that_would_not_be_safe_in_a_command_or_url_is_refused(laptop, corpus):
    with pytest.raises(InputError):
        laptop.client.import_files(corpus, [file_of(ANSWERS[:1])])


def test_an_upload_past_the_limit_is_refused(tmp_path):
    with closing(OneProcess(tmp_path, max_upload_mb=1)) as own:
        with pytest.raises(InputError, match="over 1 MB"):
            own.client.import_files("big", [("big.conllu", b"#" * (2 << 20))])
        assert own.client.corpora() == []
