from itertools import islice

import numpy as np
import pytest

from emenda_parser.examples import Examples
from emenda_parser.settings import TrainingSettings
from emenda_parser.training import Treebank
from emenda_parser.vocabulary import Targets
from emenda_treebank.errors import InputError
from parser.toy_language import annotated, changed, clause, clauses, from_bytes, to_bytes, trained


@pytest.mark.parametrize("engine", [{}, {"engine": "latinpipe", "epoch_batches": 50}])
def test_treebanks_are_drawn_by_the_square_root_of_their_sizes(engine):
    sizes, settings = [100, 400, 25], TrainingSettings(**engine)
    targets = Targets(*[np.zeros(sum(sizes), np.int64)] * 6)
    examples = Examples(None, targets, [[1] * size for size in sizes])
    drawn = np.concatenate(
        list(islice(examples.batches(settings), examples.batches_in_an_epoch(settings)))
    )
    counts, _ = np.histogram(drawn, [0, 100, 500, 525])
    assert counts / len(drawn) == pytest.approx(np.array([10, 20, 5]) / 35, abs=0.001)
    assert len(drawn) == (50 * settings.batch_sentences if engine else 350)


def test_another_treebank_teaches_words_but_not_labels():
    main = [clause("bolt", "nask", "fesk"), clause("gulm", "pold")]
    other = [
        each.with_words(word._replace(form=f"{word.form}x") for word in each.words)
        for each in changed(clauses(), xpos="foreign", lemma="foreign")
    ]
    model = from_bytes(to_bytes(trained(main, 150, auxiliary=[Treebank("other", "CC0", other)])))
    words = annotated(model, other[0].forms_only())
    assert [(w.upos, w.head, w.deprel) for w in words] == [
        (w.upos, w.head, w.deprel) for w in other[0].words
    ]
    assert "foreign" not in {cell for word in words for cell in word}
    [recorded] = model.manifest.description()["auxiliary"]
    assert (recorded["name"], recorded["licence"], recorded["sentences"]) == ("other", "CC0", 60)
    assert [each.name for each in trained(main, 1, base=model).manifest.bases] == ["toy", "other"]


def test_an_empty_auxiliary_treebank_is_named():
    with pytest.raises(InputError, match="other: there is nothing to learn"):
        trained(clauses(), auxiliary=[Treebank("other", "", [])])
