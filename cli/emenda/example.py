"""The example corpus, with one round done and the next waiting."""

import io
from importlib.resources import files

from emenda.client import Client
from emenda.waiting import Watcher
from emenda_common.errors import NotFound
from emenda_treebank.reader import read_conllu, read_conllu_text

NAME = "example"
_ANNOTATOR = "a language model"


def _read(name: str) -> bytes:
    return (files("emenda_examples") / name).read_bytes()


def load_example(client: Client, watch: Watcher) -> None:
    """Each step is skipped if it is done, so that a start that was interrupted can go on."""
    answers = {each.sent_id: each for each in read_conllu_text(_read("answers.conllu").decode())}
    try:
        rounds = client.rounds(NAME)
    except NotFound:
        rounds = []
    else:
        try:
            client.history(NAME, next(iter(answers)) or "")
        except NotFound:  # someone's own corpus has this name
            return
    if not rounds:
        bare = "".join(each.forms_only().to_conllu() for each in answers.values()).encode()
        client.import_files(NAME, [("apothecary.conllu", bare)], language="en")
        gold = [("gold.conllu", _read("gold.conllu"))]
        client.import_files(NAME, gold, status="gold", annotator=_ANNOTATOR)
        client.import_lexicon(NAME, ("lexicon.csv", _read("lexicon.csv")))
        client.start_round(NAME, watch=watch)
    if len(rounds) < 2:
        if client.wait(NAME, watch=watch)["state"] == "correcting":
            client.export_batch(NAME, batch := io.BytesIO(), remaining=True)
            batch.seek(0)
            corrected = "".join(
                answers[each.sent_id].to_conllu() for each in read_conllu(batch, "")
            )
            if corrected:
                client.submit_files(NAME, [("answers", corrected.encode())], annotator=_ANNOTATOR)
            client.finish_round(NAME, watch=watch)
        client.start_round(NAME, watch=watch)
