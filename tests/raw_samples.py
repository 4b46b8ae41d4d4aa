"""Reading and checking invented raw text."""

import io

from emenda_treebank.any_file import read_any
from emenda_treebank.errors import Notes
from emenda_treebank.reader import read_conllu_text
from emenda_treebank.text_settings import TextSettings
from emenda_treebank.validation import findings


def read(content, source="deed.txt", *, notes=None, splitter=None, **settings):
    file = io.BytesIO(content.encode() if isinstance(content, str) else content)
    chosen = TextSettings(**settings)
    return list(read_any(file, source, notes or Notes(), settings=chosen, splitter=splitter))


def texts(sentences):
    return [each.text for each in sentences]


def forms(sentences):
    return [word.form for each in sentences for word in each.words]


def misc(row):
    return dict(item.split("=", 1) for item in row.misc.split("|") if item != "_")


def assert_valid(sentences):
    """By our reader, and by the official validator once each sentence has some tree."""
    written = "".join(each.to_conllu() for each in sentences)
    assert "".join(each.to_conllu() for each in read_conllu_text(written)) == written
    for each in sentences:
        edges = [("0", "root"), *[("1", "dep")] * (len(each.words) - 1)]
        assert findings(each.with_annotation(("x", "X", "_", "_", *edge) for edge in edges)) == []
