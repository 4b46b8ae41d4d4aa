"""Questions about the shape of trees, asked of many words at once."""

import numpy as np

from emenda_treebank.search.budget import Budget
from emenda_treebank.search.columns import Mask, Numbers, Words


def dominates(words: Words, above: Numbers, below: Numbers, budget: Budget) -> Mask:
    found, going = np.zeros(len(above), bool), np.arange(len(above))
    for _ in range(int(words.lengths.max())):  # the bound ends a cycle
        if not len(going):
            break
        budget.spend(len(going) + 500)
        below = words.heads[below]
        arrived = below == above[going]
        found[going[arrived]] = True
        further = ~arrived & (below >= 0)
        going, below = going[further], below[further]
    return found


def crossing(words: Words, one: Numbers, other: Numbers) -> Mask:
    """Whether the edges into two words cross."""
    (a, b), (c, d) = _spans(words, one), _spans(words, other)
    return ((a < c) & (c < b) & (b < d)) | ((c < a) & (a < d) & (d < b))


def projective(words: Words, budget: Budget) -> Mask:
    """Whether no edges cross in each sentence: none begins under another and ends beyond it."""
    left, right = _spans(words, np.flatnonzero(words.heads >= 0))
    budget.spend(5 * len(words) + int((right - left).sum()) // 10)
    reach = np.zeros(len(words), np.int64)
    np.maximum.at(reach, left, right)
    left, right = left[right - left > 1], right[right - left > 1]
    verdicts = np.ones(len(words.starts), bool)
    if len(left):
        furthest = np.maximum.reduceat(reach, np.stack([left + 1, right], 1).ravel())[::2]
        verdicts[words.sentences[left[furthest > right]]] = False
    return verdicts


def _spans(words: Words, dependents: Numbers) -> tuple[Numbers, Numbers]:
    heads = words.heads[dependents]
    return np.minimum(heads, dependents), np.maximum(heads, dependents)
