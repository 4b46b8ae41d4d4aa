"""The editor's API, on both kinds of database."""

import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from emenda import Conflict, InputError, NotFound
from emenda_treebank.reader import read_conllu_text
from people import Person
from samples import ANSWERS, QUICK, bare, batch_of, changed, exported, file_of, make_corpus

SOME = ANSWERS[:6]
FIRST, SECOND = SOME[:2]
IDS = [each.sent_id for each in SOME]


@pytest.fixture
def anna(installation, client, name):
    """An annotator of a corpus whose first round has six sentences."""
    make_corpus(client, name, gold=False, sentences=SOME)
    client.start_round(name)
    return Person(installation, name, "annotator")


@pytest.fixture
def bruno(installation, name, anna):
    return Person(installation, name, "annotator")


def ids(client, corpus, **options):
    return [each.sent_id for each in read_conllu_text(exported(client, corpus, **options).decode())]


def test_people_who_ask_at_once_are_given_different_sentences(anna, bruno):
    with ThreadPoolExecutor() as pool:
        hers, his = pool.map(lambda person: person.take(count=4), (anna, bruno))
    assert sorted(hers + his) == IDS
    anna.take(count=0)
    assert sorted(bruno.take(count=6, in_hand=his)) == sorted(hers)


def test_what_was_skipped_or_begun_by_another_comes_last(anna, bruno):
    anna.mark(IDS[0], "skip")
    bruno.save(SECOND, "draft")
    bruno.take(count=0)
    anna.save(SOME[2])
    assert anna.take(count=6) == [*IDS[3:], *IDS[:2]]


def test_a_repeated_or_late_save_changes_nothing_and_counts_its_time_once(anna, client, name):
    stint = {"stint": "12345678", "based_on": 1}
    for _ in range(2):
        anna.save(changed(FIRST, 0, lemma="early"), "draft", sequence=1, seconds=4, **stint)
    assert anna.save(FIRST, sequence=3, seconds=10, **stint)["state"] == "done"
    assert (
        anna.save(changed(FIRST, 0, lemma="late"), "draft", sequence=2, seconds=7, **stint)["state"]
        == "done"
    )
    assert [(each["kind"], each["seconds"]) for each in client.history(name, IDS[0])[1:]] == [
        ("draft", 4),
        ("done", 6),
    ]
    assert client.progress(name)["annotators"] == {anna.name: {"sentences": 1, "seconds": 10}}


def test_a_stale_save_is_kept_aside_until_its_author_settles_it(anna, bruno, client, name):
    anna.save(FIRST, based_on=1)
    assert bruno.save(FIRST, based_on=1)["state"] == "done"
    his = changed(FIRST, 0, lemma="his")
    assert bruno.save(his, based_on=1)["state"] == "conflict"
    opened = bruno.open(IDS[0])
    assert (opened["sentence"], opened["conflict"]["conllu"]) == (FIRST, his.to_conllu())
    assert (anna.queue()[IDS[0]], bruno.queue("unfinished")) == ("done", {IDS[0]: "conflict"})
    assert batch_of(client, name)[0] == FIRST
    assert bruno.mark(IDS[0], "yield")["state"] == "done"


def test_a_draft_over_a_done_sentence_leaves_the_done_one_in_use(anna, client, name):
    anna.save(FIRST)
    cycle = changed(FIRST, 2, head="1")
    assert "circle" in anna.save(cycle, status=400)["error"]
    assert anna.save(cycle, "draft")["state"] == "changed"
    assert exported(client, name, only="corrected").decode() == FIRST.to_conllu()


def test_deps_that_repeats_the_tree_follows_it(installation, client, name):
    with_deps = FIRST.with_words(word._replace(deps=word.edge) for word in FIRST.words)
    client.import_files(name, [file_of([with_deps])], status="corrected")
    anna = Person(installation, name, "annotator")
    assert anna.open(IDS[0])["sentence"] == FIRST
    anna.save(changed(FIRST, 0, head="7"))
    assert (
        exported(client, name).decode()
        == changed(with_deps, 0, head="7", deps="7:case").to_conllu()
    )


def test_the_halves_of_a_sentence_take_its_place_and_its_batch(anna, bruno, client, name):
    anna.save(FIRST, "draft")
    anna.mark(IDS[0], "note", text="two items?", key="12345678")
    halves = anna.redivide(IDS[0], 8)
    assert halves == [f"{IDS[0]}a", f"{IDS[0]}b"] == anna.redivide(IDS[0], 8)
    assert ids(client, name) == list(anna.queue()) == [*halves, *IDS[1:]]
    second = anna.open(halves[1])
    assert (second["before"][0]["text"], second["notes"][0]["text"]) == (
        "On the counter, two round baskets",
        "two items?",
    )
    assert bruno.save(changed(FIRST, 0, lemma="his"), based_on=2)["state"] == "conflict"
    assert client.submit_files(name, [file_of([changed(FIRST, 0, lemma="file"), SECOND])])[
        "conflicts"
    ] == [IDS[0]]
    assert client.import_files(name, [file_of(bare(SOME))])["added"]["sentences"] == 0
    anna.save(changed(second["sentence"], -1, head="5", deprel="punct"))
    view = client.finish_round(name)
    assert (view["drawn"]["sentences"], view["corrected"]["words"]) == (7, 8 + len(SECOND.words))


def test_a_sentence_is_not_merged_from_under_someone(anna, bruno):
    bruno.mark(IDS[1], "hold")
    assert bruno.name in anna.redivide(IDS[0], 0, status=409)
    assert bruno.name in anna.redivide(IDS[1], 0, status=409)
    bruno.take(count=0)
    (merged,) = anna.redivide(IDS[0], 0)
    assert "meanwhile" in bruno.redivide(IDS[0], 3, status=409)
    assert anna.open(merged)["sentence"].text == f"{FIRST.text} {SECOND.text}"
    assert "last of its file" in anna.redivide(IDS[-1], 0, status=409)


def test_an_excluded_sentence_is_out_of_everything_until_it_is_taken_back(anna, client, name):
    anna.save(FIRST)
    anna.mark(IDS[0], "exclude")
    assert (ids(client, name), ids(client, name, only="corrected")) == (IDS[1:], [])
    assert list(anna.queue()) == IDS[1:]
    assert ids(client, name, only="excluded") == list(anna.queue("excluded")) == IDS[:1]
    anna.mark(IDS[0], "include")
    assert ids(client, name, only="corrected") == IDS[:1]


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_respelt_sentence_is_known_in_its_old_file_and_in_an_export(
    installation, client, name, with_ids
):
    file = file_of(each if with_ids else replace(each, comments=()) for each in SOME)
    client.import_files(name, [file], status="corrected")
    anna = Person(installation, name, "annotator")
    stored = anna.open(ids(client, name)[2])["conllu"]
    respelt = anna.call(
        "sentence/words", {"conllu": stored, "change": "respell", "word": "1", "form": "Zz"}
    )
    anna.save(read_conllu_text(respelt["conllu"])[0])
    for again in (file, ("export.conllu", exported(client, name))):
        assert client.import_files(name, [again])["skipped"] == 6


def test_gold_that_is_drawn_is_never_in_a_batch_and_counts_once_it_is_done(
    installation, client, name
):
    make_corpus(client, name, gold=False, sentences=SOME)
    assert [client.draw_gold(name, size)["drawn"] for size in (2, 2, 3)] == [2, 0, 1]
    with pytest.raises(Conflict, match="only 3 sentences left"):
        client.draw_gold(name, 7)
    client.start_round(name)
    anna = Person(installation, name, "annotator")
    gold, batch = list(anna.queue("gold")), list(anna.queue())
    assert sorted(gold + batch) == IDS
    opened = anna.open(gold[0])
    assert not opened["model_may_help"]
    assert opened["sentence"] == SOME[IDS.index(gold[0])].forms_only()
    for sent_id in (gold[0], batch[0]):
        anna.save(SOME[IDS.index(sent_id)])
    view = client.finish_round(name)
    assert view["scores"]["LAS"]["gold"] == len(opened["sentence"].words)
    assert view["words"] == len(SOME[IDS.index(batch[0])].words)
    border = next(n for n in range(5) if (IDS[n] in gold) != (IDS[n + 1] in gold))
    anna.take(count=0)
    assert "cannot be one" in anna.redivide(IDS[border], 0, status=409)
    halves = anna.redivide(gold[0], 3)
    assert set(halves) < set(anna.queue("gold"))


def test_gold_is_pre_annotated_only_on_request_and_a_base_never_learns_it(laptop, name):
    client = laptop.client
    client.import_files(name, [file_of(bare([SECOND]))])
    client.import_files(name, [file_of([FIRST], "gold.conllu")], status="gold")
    client.configure(name, {"training": QUICK})
    base = client.train_base(name, [file_of(SOME, "Other.conllu")], licence="CC0")
    data = base["description"]["data"]
    assert (base["base"], data["name"], data["licence"]) == (True, "Other", "CC0")
    assert data["words"] == sum(len(each.words) for each in SOME[1:])
    assert "text of a gold sentence" in base["notes"][-1]
    client.draw_gold(name, 2, preannotate=True)
    opened = Person(laptop, name, "annotator").open(IDS[1])
    assert (opened["sentence"].has_tree, opened["saved_by"], opened["pinned"]) == (
        True,
        base["name"],
        [],
    )
    assert client.corpus(name)["gold"]["sentences"] == 1


def test_double_annotation_is_blind_and_only_the_adjudicated_version_is_trained_on(
    installation, client, name
):
    make_corpus(client, name, gold=False, sentences=SOME[:2], double_share=1)
    client.start_round(name)
    anna, bruno, carla = (Person(installation, name, "annotator") for _ in range(3))
    manager = Person(installation, name, "manager")
    assert anna.take(count=2) == bruno.take(count=2) == IDS[:2]
    assert carla.take() == []
    hers, his = changed(FIRST, 0, lemma="HERS"), changed(FIRST, 2, deprel="obl")
    assert anna.save(hers)["state"] == "read"
    anna.mark(IDS[0], "note", text="HERS", key="12345678")
    for other in (bruno, manager):
        seen = [
            other.open(IDS[0]),
            other.client.history(name, IDS[0]),
            batch_of(other.client, name),
            exported(other.client, name),
        ]
        assert "HERS" not in str(seen)
    bruno.call("sentence", sent_id=IDS[0], adjudicating=True, status=403)
    bruno.client.submit_files(name, [file_of([his])])
    assert carla.save(FIRST)["state"] == "conflict"
    assert client.corpus(name)["corrected"]["sentences"] == 0
    assert manager.queue("disputed") == {IDS[0]: "disputed"}
    readings = manager.open(IDS[0], adjudicating=True)["readings"]
    assert {each["conllu"] for each in readings} == {hers.to_conllu(), his.to_conllu()}
    anna.save(FIRST, adjudicating=True, based_on=1, status=403)
    manager.call("sentence", sent_id=IDS[1], adjudicating=True, status=409)
    manager.save(FIRST, adjudicating=True)
    assert bruno.client.submit_files(name, [file_of([his])])["conflicts"] == IDS[:1]
    anna.save(SECOND)
    bruno.save(SECOND)
    assert exported(client, name, only="corrected") == file_of(SOME[:2])[1]
    progress, words = client.progress(name), len(FIRST.words) + len(SECOND.words)
    assert (progress["read_twice"], progress["agreement"]["UAS"]) == (2, 1)
    assert progress["agreement"]["LAS"] == (words - 1) / words


def test_a_share_of_each_batch_is_annotated_twice(laptop, name):
    make_corpus(laptop.client, name, gold=False, double_share=0.2)
    laptop.client.start_round(name)
    listed = Person(laptop, name, "viewer").call("queues/round-1")["sentences"]
    assert (len(listed), sum(each["twice"] for each in listed)) == (25, 5)


def respelt(original, index, form):
    words = changed(original, index, form=form)
    return words.with_attribute("text", words.spell_out())


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_revised_transcription_keeps_annotation_and_queues_what_changed(
    installation, client, name, with_ids
):
    def file(sentences):
        return file_of(each if with_ids else replace(each, comments=()) for each in sentences)

    client.import_files(name, [file(SOME[:5])], status="corrected")
    before, stored = exported(client, name), ids(client, name)
    revised = file(bare([respelt(FIRST, 2, "table"), SECOND, ANSWERS[30], SOME[2], SOME[4]]))
    preview = client.revise(name, revised)
    assert preview["counts"] == {"added": 1, "changed": 1, "missing": 1, "unchanged": 3}
    assert {"old": "counter", "new": "table"} in preview["differences"][0]["stretches"]
    assert exported(client, name) == before
    assert client.revise(name, revised, apply=True, exclude_missing=True) == preview
    now = read_conllu_text(exported(client, name).decode())
    assert [each.text for each in now] == [
        each.text or each.spell_out() for each in read_conllu_text(revised[1].decode())
    ]
    assert (
        now[0].words
        == changed(FIRST, 2, form="table", lemma="_", upos="_", xpos="_", feats="_").words
    )
    assert ids(client, name, only="corrected") == [stored[n] for n in (1, 2, 4)]
    anna = Person(installation, name, "annotator")
    assert anna.take("review") == stored[:1]
    assert anna.save(changed(now[0], 2, lemma="table"))["state"] == "done"
    assert client.revise(name, revised, apply=True)["counts"] == {"unchanged": 5}
    assert client.corpus(name)["corrected"]["sentences"] == 4


def test_a_revision_names_the_file_that_it_revises(laptop, name):
    laptop.client.import_files(name, [file_of(SOME)])
    with pytest.raises(NotFound, match="Say which file"):
        laptop.client.revise(name, file_of(SOME, "other.conllu"))
    with pytest.raises(InputError, match="no sentence of the file"):
        laptop.client.revise(name, file_of(ANSWERS[10:12]))
    assert laptop.client.revise(name, file_of(SOME, "v2.conllu"), revises="text.conllu")[
        "counts"
    ] == {"unchanged": 6}


def test_predictions_follow_splits_exclusions_and_revised_text(laptop, name):
    client = laptop.client
    client.import_files(name, [file_of(bare(SOME))])
    client.import_files(name, [file_of(ANSWERS[10:12], "done.conllu")], status="corrected")
    client.configure(name, {"training": QUICK})
    client.train(name)
    client.annotate(name)
    anna = Person(laptop, name, "annotator")
    anna.redivide(IDS[0], 8)
    anna.mark(IDS[1], "exclude")
    client.revise(
        name, file_of(bare([*SOME[:2], respelt(SOME[2], 0, "Zz"), *SOME[3:]])), apply=True
    )
    client.export_with_predictions(name, out := io.BytesIO())
    written = read_conllu_text(out.getvalue().decode())
    assert [each.has_tree for each in written] == [False] * 3 + [True] * 5
    assert written[2].words[0].form == "Zz"


def test_one_reading_is_settled_after_its_round_and_then_takes_no_other(laptop, name):
    make_corpus(laptop.client, name, gold=False, sentences=[FIRST], double_share=1)
    laptop.client.start_round(name)
    anna, manager = Person(laptop, name, "annotator"), Person(laptop, name, "manager")
    anna.save(FIRST)
    view = laptop.client.finish_round(name)
    assert (view["state"], view["model"], view["correction_rate"]) == ("done", "", None)
    manager.save(FIRST, "draft", adjudicating=True)
    assert Person(laptop, name, "annotator").take() == []
    assert manager.save(FIRST, adjudicating=True)["state"] == "done"
    assert laptop.client.progress(name)["read_twice"] == 0


@pytest.mark.parametrize("with_ids", [True, False])
def test_a_revision_made_from_an_export_knows_the_halves_of_a_sentence(laptop, name, with_ids):
    laptop.client.import_files(name, [file_of(SOME)], status="gold")
    Person(laptop, name, "annotator").redivide(IDS[0], 8)
    export = read_conllu_text(exported(laptop.client, name).decode())
    file = file_of(each if with_ids else replace(each, comments=()) for each in export)
    assert laptop.client.revise(name, file, apply=True)["counts"] == {"unchanged": 7}
    added = laptop.client.auxiliary.add(name, "other", [file_of([FIRST, ANSWERS[20]])])
    assert added["auxiliary"]["size"]["sentences"] == 1


def test_a_revision_that_only_a_draft_has_foreseen_is_applied(laptop, name):
    laptop.client.import_files(name, [file_of(SOME)], status="corrected")
    Person(laptop, name, "annotator").save(mended := respelt(FIRST, 2, "table"), "draft")
    laptop.client.revise(name, file_of([mended, *SOME[1:]]), apply=True)
    assert mended.text.encode() in exported(laptop.client, name, only="review")


def test_a_draft_with_a_cycle_does_not_stop_a_file_that_leaves_it_alone(anna, client, name):
    anna.save(changed(FIRST, 2, head="1"), "draft")
    for suffix, kind in (("conllu", "conllu"), ("zip", "brat")):
        client.export_batch(name, out := io.BytesIO(), format=kind)
        assert client.submit_files(name, [(f"batch.{suffix}", out.getvalue())])["unchanged"] == 6
