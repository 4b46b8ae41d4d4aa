from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from emenda_common.corpus_settings import CorpusSettings, changed
from emenda_common.stubs.sampling_pb2 import STRATEGY_ACTIVE, STRATEGY_UNCERTAINTY, Plan, Pool
from emenda_sampling.choosing import choose
from emenda_sampling.shortlist import MAX_SENTENCES, MAX_WORDS, begin_batch
from emenda_sampling.stratified import draw_batch
from emenda_treebank.sentence import Row, Sentence


def pool_of(lengths, available=None, texts=None):
    numbers, available = range(len(lengths)), available or [True] * len(lengths)
    return Pool(
        sentences=numbers,
        words=lengths,
        lengths=lengths,
        available=available,
        texts=texts or numbers,
    )


def drawn_lengths(lengths, available=None, **plan):
    drawn = draw_batch(pool_of(lengths, available), Plan(strata=[7, 13], seed="1", **plan))
    return Counter(lengths[index] for index in drawn)


def test_the_papers_quotas_are_filled_at_its_bounds():
    lengths = [6] * 300 + [7, 12] * 150 + [13] * 300
    drawn = drawn_lengths(lengths, size=200, quotas=[136, 46, 18])
    assert (drawn[6], drawn[7] + drawn[12], drawn[13]) == (136, 46, 18)


def test_quotas_follow_the_whole_corpus_not_what_is_left_of_it():
    lengths = [3] * 681 + [9] * 229 + [20] * 90
    available = [False] * 400 + [True] * 600
    assert drawn_lengths(lengths, available, size=200) == {3: 136, 9: 46, 20: 18}


def test_a_dry_stratum_passes_its_share_on():
    lengths = [3] * 100 + [9] * 100 + [20] * 2
    assert drawn_lengths(lengths, size=30, quotas=[1, 1, 1]) == {3: 14, 9: 14, 20: 2}


def test_the_seed_decides_the_batch():
    pool = pool_of([3] * 100)
    first, again, other = (draw_batch(pool, Plan(size=10, seed=seed)) for seed in "aab")
    assert first == again != other


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 20), st.booleans()), min_size=1),
    st.integers(1, 40),
    st.just([]) | st.lists(st.integers(0, 9), min_size=3, max_size=3),
    st.integers(0, 60),
)
def test_a_batch_is_as_full_as_it_can_be_of_distinct_available_sentences(rows, size, quotas, most):
    lengths, available = zip(*rows, strict=True)
    plan = Plan(size=size, strata=[7, 13], quotas=quotas, max_words=most)
    drawn = draw_batch(pool_of(lengths, available), plan)
    assert len(set(drawn)) == len(drawn)
    assert all(available[index] for index in drawn)
    if most:
        assert sum(lengths[index] for index in drawn) <= most
        assert bool(drawn) == any(free and length <= most for length, free in rows)
    else:
        assert len(drawn) == min(size, sum(available))


def test_batches_start_small_only_without_a_model_or_a_chosen_size():
    def sizes(model=False, **chosen):
        corpus = CorpusSettings(**chosen)
        return [corpus.size_of_batch(n, started_with_model=model) for n in range(1, 6)]

    assert sizes() == [25, 50, 100, 200, 200]
    assert sizes(model=True) == sizes(quotas=[136, 46, 18]) == [200] * 5
    assert sizes(batch_size=40) == [40] * 5
    assert sizes(batch_words=900, strategy="stratified") == [25, 50, 100, 200, 200]
    assert sizes(batch_words=900, batch_size=40) == [40] * 5
    assert min(sizes(batch_words=900)) >= 900


def test_the_strategy_is_active_unless_a_corpus_asks_for_the_papers_batches():
    def strategy(**chosen):
        stored = changed({}, chosen)
        assert stored == chosen
        return CorpusSettings(**CorpusSettings(**stored).model_dump()).strategy

    assert strategy() == strategy(quotas=[1, 2, 3], strategy="active") == "active"
    assert strategy(quotas=[1, 2, 3]) == strategy(strata=[5]) == "stratified"
    assert strategy(preset="paper") == "stratified"
    assert CorpusSettings(preset="paper").quotas == [136, 46, 18]


def begin(pool, **plan):
    return begin_batch(pool, Plan(**{"size": 20, "random_share": 0.1, "seed": "1", **plan}))


def test_a_share_of_the_batch_is_drawn_at_random_and_the_rest_is_left_to_choose():
    begun = begin(pool_of([5] * 100, [False] * 10 + [True] * 90), size=1000, max_words=200)
    assert (len(begun.sentences), begun.shortlist.rest.max_words) == (4, 180)
    assert sorted([*begun.sentences, *begun.shortlist.candidates]) == list(range(10, 100))
    assert begun.shortlist.known == sorted([*range(10), *begun.sentences])


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(0, 8), st.booleans()), min_size=1),
    st.integers(1, 12),
    st.integers(0, 30),
    st.sampled_from([0, 0.1, 0.5, 1]),
)
def test_a_text_is_drawn_again_only_when_no_new_one_is_left(rows, size, most, share):
    texts, available = zip(*rows, strict=True)
    lengths = [text + 1 for text in texts]
    begun = begin(pool_of(lengths, available, texts), size=size, max_words=most, random_share=share)
    shortlist = begun.shortlist
    candidates = [text_of(" ".join("w" * lengths[index])) for index in shortlist.candidates]
    chosen = [shortlist.candidates[n] for n in choose(candidates, None, [], shortlist.rest)]
    batch = [*begun.sentences, *chosen]
    fitting = {text for text, free in rows if free and (not most or text < most)}
    assert bool(batch) == bool(fitting)
    assert len(set(batch)) == len(batch) <= size
    assert all(available[index] for index in batch)
    assert not most or sum(lengths[index] for index in batch) <= most
    if new := fitting - {text for text, free in rows if not free}:
        assert len({texts[index] for index in batch} & new) == len(batch)
        assert most or len(batch) == min(size, len(new))


def test_a_model_reads_only_a_bounded_sample_of_a_large_corpus():
    for length in (2, 40):
        pool = pool_of([length] * 60_000, [False, True] * 30_000)
        shortlist = begin(pool).shortlist
        for sample in (shortlist.candidates, shortlist.known):
            assert len(sample) == min(MAX_SENTENCES, MAX_WORDS // length)
            assert sample[0] < 1000 < 59_000 < sample[-1]


def text_of(text):
    return Sentence([], [Row(str(n), form) for n, form in enumerate(text.split(), 1)])


def chosen_by(strategy, doubts, **plan):
    """`doubts` has each text, and the chance that each of its words has the wrong head."""
    texts = list(doubts)
    confidence = [[[1, 1, 1, 1, 1 - doubts[text], 1]] * len(text.split()) for text in texts]
    chosen = choose(list(map(text_of, texts)), confidence, [], Plan(strategy=strategy, **plan))
    return [texts[index] for index in chosen]


def test_uncertainty_goes_by_errors_for_each_word_within_the_budget():
    doubts = {"a b c d e f": 0.3, "g h": 0.5, "i j k": 0.1, "l m": 0.2}
    assert chosen_by(STRATEGY_UNCERTAINTY, doubts, size=2) == ["g h", "a b c d e f"]
    assert chosen_by(STRATEGY_UNCERTAINTY, doubts, size=9, max_words=7) == ["g h", "l m", "i j k"]


def test_active_passes_over_a_sentence_like_one_that_it_has_chosen():
    doubts = {"a b c d": 0.5, "a b c e": 0.45, "f g h i": 0.4}
    assert chosen_by(STRATEGY_UNCERTAINTY, doubts, size=2) == ["a b c d", "a b c e"]
    assert chosen_by(STRATEGY_ACTIVE, doubts, size=2) == ["a b c d", "f g h i"]


def test_diversity_prefers_what_is_common_in_the_corpus_and_not_yet_corrected():
    texts = [text_of(each) for each in ("x y", "a b", "a c", "a d", "k l", "k m")]
    assert choose(texts, None, [], Plan(size=2)) == [1, 4]
    assert choose(texts, None, [text_of("a e")], Plan(size=1)) == [4]
