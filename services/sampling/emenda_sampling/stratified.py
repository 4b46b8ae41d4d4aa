"""The paper's sampling: at random within strata of sentence length."""

from bisect import bisect_right
from collections.abc import Sequence
from random import Random

from emenda_common.stubs.sampling_pb2 import Plan, Pool


def draw_batch(pool: Pool, plan: Plan) -> list[int]:
    return sorted(pool.sentences[index] for index in draw_among(drawable(pool, plan), pool, plan))


def drawable(pool: Pool, plan: Plan) -> list[int]:
    """The places in the pool of the sentences that are available and fit in a batch."""
    return [
        index
        for index, (available, words) in enumerate(zip(pool.available, pool.words, strict=True))
        if available and (not plan.max_words or words <= plan.max_words)
    ]


def draw_among(indices: Sequence[int], pool: Pool, plan: Plan) -> list[int]:
    """Fill each length stratum's quota; a stratum that runs dry passes its share to the others."""
    bounds = list(plan.strata)
    strata = [bisect_right(bounds, length) for length in pool.lengths]
    distribution = [strata.count(stratum) for stratum in range(len(bounds) + 1)]
    candidates: list[list[int]] = [[] for _ in distribution]
    for index in indices:
        candidates[strata[index]].append(index)
    quotas = share_out(plan.size, plan.quotas or distribution, [len(each) for each in candidates])
    rng = Random(plan.seed)
    drawn = [
        i for each, quota in zip(candidates, quotas, strict=True) for i in rng.sample(each, quota)
    ]
    if plan.max_words:
        rng.shuffle(drawn)
        drawn = within(drawn, pool.words, plan.max_words)
    return drawn


def share_out(size: int, weights: Sequence[int], available: Sequence[int]) -> list[int]:
    """Divide `size` in proportion to `weights`, by largest remainders, within what is there."""
    shares = [0] * len(weights)
    while wanted := min(size, sum(available)) - sum(shares):
        room = [there - share for there, share in zip(available, shares, strict=True)]
        live = [weight * bool(free) for weight, free in zip(weights, room, strict=True)]
        if not any(live):  # only strata with no quota of their own are left
            live = room
        parts = [divmod(wanted * weight, sum(live)) for weight in live]
        spare = wanted - sum(whole for whole, _ in parts)
        rounded_up = sorted(range(len(parts)), key=lambda stratum: -parts[stratum][1])[:spare]
        for stratum, (whole, _) in enumerate(parts):
            shares[stratum] += min(whole + (stratum in rounded_up), room[stratum])
    return shares


def within(drawn: Sequence[int], words: Sequence[int], ceiling: int) -> list[int]:
    """Each in turn, if its words still fit under the ceiling."""
    kept = []
    for index in drawn:
        if words[index] <= ceiling:
            kept.append(index)
            ceiling -= words[index]
    return kept
