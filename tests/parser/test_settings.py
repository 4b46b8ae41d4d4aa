import json
import zipfile
from pathlib import Path

import pytest

from emenda_common.corpus_settings import CorpusSettings, changed
from emenda_common.messages import to_plain, to_struct
from emenda_parser.presets import PRESETS
from emenda_parser.settings import SETTINGS_OF, TrainingSettings
from emenda_treebank.errors import InputError


@pytest.mark.parametrize(("engine", "preset"), [(e, p) for e in PRESETS for p in PRESETS[e]])
def test_a_preset_survives_the_way_from_a_corpus_to_the_worker(engine, preset):
    stored = changed({}, {"training": {"engine": engine, "preset": preset}})
    assert stored == {"training": {"engine": engine, "preset": preset}}
    sent = to_struct(CorpusSettings(**stored).training.model_dump(mode="json"))
    received = TrainingSettings(**to_plain(sent))
    assert PRESETS[engine][preset].keys() <= set(SETTINGS_OF[engine])
    assert {name: getattr(received, name) for name in PRESETS[engine][preset]} == PRESETS[engine][
        preset
    ]


def test_a_choice_outlasts_a_change_of_preset_even_if_it_is_the_fields_default():
    stored = changed({}, {"training": {"engine": "stanza", "seed": 1}})
    settings = CorpusSettings(**changed(stored, {"training": {"preset": "paper"}})).training
    assert (settings.seed, settings.parser_batch_words, settings.parser_patience) == (1, 2500, 5000)
    assert (settings.lemmatizer_epochs, settings.vector_width) == (120, 300)


def test_the_settings_of_a_stored_model_keep_their_values():
    manifest = zipfile.ZipFile(Path(__file__).with_name("format-1.zip")).read("manifest.json")
    stored = json.loads(manifest)["settings"]
    assert TrainingSettings(**stored).model_dump() == stored | {"preset": "standard", "members": 1}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"engine": "stanza", "preset": "huge"}, "There are: short, paper"),
        ({"engine": "stanza", "members": 3}, "stanza has no setting members"),
        ({"gold_upos": True}, "compact has no setting gold_upos"),
        ({"engine": "latinpipe", "frozen_epochs": 0}, "at least one epoch"),
        ({"engine": "latinpipe", "encoders": []}, "at least one encoder"),
        *(
            ({"engine": "latinpipe", "encoders": [path]}, "names no encoder")
            for path in ("/srv/x", "../x", "./x", "a/b/c", "~/x", "@a/b", "C:\\x", "a\n", "")
        ),
    ],
)
def test_settings_that_do_not_fit_are_explained(fields, message):
    with pytest.raises(InputError, match=message):
        changed({}, {"training": fields})
