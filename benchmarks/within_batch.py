"""What learning within a batch saves: the first Marseille batches, corrected sentence by sentence.

The stand-in annotator waits for each training, as if it were as slow as a person.
"""

import os
import secrets
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from analyses import BATCHES, DATA
from emenda import connect
from emenda.replay import Material, set_up
from emenda.transport import route
from emenda_treebank.errors import Notes

ROUNDS = 3
_BETWEEN_LOOKS_SECONDS = 3.5
_WORDS_AT_ONCE = 50


def wait_for_training(records: Path) -> None:
    time.sleep(_BETWEEN_LOOKS_SECONDS)
    with closing(sqlite3.connect(records)) as database:
        while database.execute("SELECT 1 FROM interims WHERE replaced IS NULL").fetchall():
            time.sleep(0.2)


def main(home: Path) -> None:
    material = Material.read(BATCHES[:ROUNDS], None, DATA / "marseille/lexicon.json", Notes())
    with connect() as client:
        call = client._http.call  # the editor's requests have no methods in the client
        name = set_up(client, material, None, {}, None)
        for file, sentences in material.files.items():
            client.start_round(name, file=file)
            words = 0
            for each in sentences:
                opened = call("GET", route("corpora", name, "sentence"), sent_id=each.sent_id)
                save = {
                    "sent_id": each.sent_id,
                    "conllu": each.to_conllu(),
                    "kind": "done",
                    "stint": secrets.token_hex(8),
                    "sequence": 1,
                    "based_on": opened["standing"]["revision"],
                }
                call("POST", route("corpora", name, "sentence", "saves"), json=save)
                if (words := words + len(each.words)) >= _WORDS_AT_ONCE:
                    wait_for_training(home / "records.sqlite")
                    words = 0
            done = client.finish_round(name)
            print(f"round {done['number']}: {done['correction_rate']:.1%} changed", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("EMENDA_URL", None)
        os.environ["EMENDA_HOME"] = folder
        main(Path(folder))
