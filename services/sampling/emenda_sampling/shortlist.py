"""The start of a batch that a strategy chooses: its random share, and candidates for the rest."""

from collections.abc import Sequence
from copy import deepcopy
from math import ceil
from random import Random

from emenda_common.stubs.sampling_pb2 import DrawResponse, Plan, Pool, Shortlist
from emenda_sampling.stratified import draw_among, drawable, within

# A model reads every candidate, so these bound the cost of a draw from a corpus of any size.
MAX_WORDS = 100_000
MAX_SENTENCES = 10_000


def begin_batch(pool: Pool, plan: Plan) -> DrawResponse:
    rng, words, free = Random(f"{plan.seed}/shortlist"), list(pool.words), drawable(pool, plan)
    taken = [index for index, available in enumerate(pool.available) if not available]
    rng.shuffle(free)
    rng.shuffle(taken)
    if not (fresh := _without_repeats(free, taken, list(pool.texts))):
        return DrawResponse(sentences=_numbers(pool, draw_among(free, pool, plan)))

    mean_words = sum(words[index] for index in fresh) / len(fresh)
    size = min(plan.size, len(fresh), ceil(plan.max_words / mean_words) or plan.size)
    # What is too much to choose from a shortlist is drawn at random as well.
    most_chosen = int(min(MAX_SENTENCES, MAX_WORDS / mean_words) / 2)
    share = deepcopy(plan)
    share.size = max(ceil(round(plan.random_share * size, 6)), size - most_chosen)
    drawn = draw_among(fresh, pool, share)

    rest, in_batch = deepcopy(plan), set(drawn)
    rest.size -= len(drawn)
    others = [index for index in fresh if index not in in_batch]
    if plan.max_words:
        rest.max_words -= sum(words[index] for index in drawn)
        others = [index for index in others if words[index] <= rest.max_words]
    if not (rest.size and others) or plan.random_share == 1:
        return DrawResponse(sentences=_numbers(pool, drawn))
    candidates, known = (
        _numbers(pool, within(each[:MAX_SENTENCES], words, MAX_WORDS))
        for each in (others, drawn + taken)
    )
    shortlist = Shortlist(candidates=candidates, known=known, rest=rest)
    return DrawResponse(
        sentences=_numbers(pool, drawn), shortlist=shortlist if candidates else None
    )


def _without_repeats(free: Sequence[int], taken: Sequence[int], texts: Sequence[int]) -> list[int]:
    """The first sentence with each text that no taken sentence has."""
    first: dict[int, int] = {}
    for index in free:
        first.setdefault(texts[index], index)
    for index in taken:
        first.pop(texts[index], None)
    return list(first.values())


def _numbers(pool: Pool, indices: Sequence[int]) -> list[int]:
    return [pool.sentences[index] for index in sorted(indices)]
