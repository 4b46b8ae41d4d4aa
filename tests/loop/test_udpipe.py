"""UDPipe's REST API, called as its clients call it."""

import json
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

import pytest

from emenda_treebank.reader import read_conllu_text
from people import Person
from samples import ANSWERS, QUICK, bare, changed, file_of

TEXT = "Two round baskets. Also\nfive boxes."
ALL = {"data": TEXT, "tokenizer": "", "tagger": "", "parser": ""}


@pytest.fixture(scope="module")
def model(laptop):
    laptop.client.import_files("udpipe", [file_of(ANSWERS[:60])], status="corrected")
    laptop.client.configure("udpipe", {"training": QUICK, "licence": "CC0"})
    return laptop.client.train("udpipe")["name"]


@pytest.fixture
def process(laptop, model):
    def call(status=200, **fields):
        response = laptop.http.post(
            "/process", data={"model": model} | fields, headers=laptop.bearer
        )
        assert response.status_code == status, response.text
        return response.json()["result"] if status == 200 else response.text

    return call


def test_a_query_a_form_and_multipart_give_the_same_answer(laptop, model):
    fields, ask = ALL | {"model": "udpipe"}, laptop.http.request
    parts = {name: (None, value) for name, value in fields.items()} | {"data": ("a.txt", TEXT)}
    first, *others = (
        ask(method, "/process", headers=laptop.bearer, **how).json()
        for method, how in (
            ("GET", {"params": fields}),
            ("POST", {"data": fields}),
            ("POST", {"files": parts}),
        )
    )
    assert others == [first, first]
    assert (first["model"], first["acknowledgements"]) == (model, ["Trained on udpipe (CC0)"])
    sentences = read_conllu_text(first["result"])
    assert [(each.sent_id, each.text, each.has_tree) for each in sentences] == [
        ("1", "Two round baskets.", True),
        ("2", "Also five boxes.", True),
    ]


def test_each_step_runs_only_if_it_is_named_and_leaves_the_other_columns(process):
    given = changed(ANSWERS[0], 0, lemma="kept", head="15", deprel="kept")
    data = given.to_conllu()
    assert process(data=data) == data
    tagged, parsed = (
        read_conllu_text(process(data=data, **{step: ""}))[0] for step in ("tagger", "parser")
    )
    assert (tagged.words[0].lemma, tagged.words[0].edge) == ("on", "15:kept")
    assert parsed.words[0].lemma == "kept" != parsed.words[0].deprel
    assert not read_conllu_text(process(data=TEXT, tokenizer=""))[0].has_tree


def test_the_formats_and_the_tokenizers_options(process):
    assert process(data="a b\nc\n", input="horizontal", output="vertical") == "a\nb\n\nc\n\n"
    assert process(data="a\nb\n\nc\n", input="vertical", output="horizontal") == "a b\nc\n"
    assert (
        process(data=file_of(bare(ANSWERS[:1]))[1].decode(), output="plaintext").strip()
        == ANSWERS[0].text
    )
    assert (
        process(data=TEXT, tokenizer="presegmented", output="horizontal")
        == "Two round baskets . Also\nfive boxes .\n"
    )
    assert "TokenRange=4:9" in process(data=TEXT, tokenizer="ranges")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "parameter `data`"),
        ({"data": "x", "model": "none"}, "no model 'none'"),
        ({"data": "x", "input": "pdf"}, "no input format"),
        ({"data": "x", "output": "pdf"}, "no output format"),
        ({"data": "x", "tokenizer": "fast"}, "no option 'fast'"),
        ({"data": "not CoNLL-U"}, "data:1:"),
        ({"data": "a " * 1001, "input": "horizontal"}, "1,000 words"),
    ],
)
def test_a_fault_is_explained_in_plain_text(process, fields, cause):
    assert cause in process(400, **fields)


def test_a_model_needs_a_token_until_a_manager_publishes_it(laptop, model):
    outsider, manager = Person(laptop), Person(laptop, "udpipe", "manager")
    fields = ALL | {"model": model}
    assert laptop.http.get("/models").json() == {"models": {}, "default_model": ""}
    assert manager.http.post("/process", data=fields).status_code == 401  # a cookie is no token
    for person, status in ((outsider, 400), (manager, 200)):
        bearer = {"Authorization": f"Bearer {person.token}"}
        assert laptop.http.post("/process", data=fields, headers=bearer).status_code == status
    manager.client.publish(model)
    plain = build_opener(ProxyHandler({}))
    listed = json.load(plain.open(f"{laptop.url}/models"))
    assert listed == {"models": {model: ["tokenizer", "tagger", "parser"]}, "default_model": model}
    assert json.load(plain.open(f"{laptop.url}/process", urlencode(ALL).encode()))["model"] == model
    assert laptop.http.post("/process", data={"data": "a" * (2 << 20)}).status_code == 413
    assert outsider.http.get(f"/api/v1/models/{model}/file").status_code == 404
    manager.client.publish(model, published=False)
    assert laptop.http.post("/process", data=fields).status_code == 401


def test_a_form_is_utf_8_whether_it_is_escaped_or_not(laptop, model):
    headers = laptop.bearer | {"Content-Type": "application/x-www-form-urlencoded"}
    answers = [
        laptop.http.post(
            f"/process?model={model}&tokenizer&output=horizontal", content=body, headers=headers
        )
        for body in ("data=café".encode(), b"data=caf%C3%A9", b"data=caf%E9")
    ]
    assert [each.json()["result"] for each in answers[:2]] == ["café\n"] * 2
    assert answers[2].status_code == 400
