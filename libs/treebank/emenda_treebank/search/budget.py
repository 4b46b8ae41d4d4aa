"""What one search may cost."""

import time
from collections.abc import Sequence
from itertools import filterfalse

import regex

from emenda_treebank.errors import InputError

STEPS, STEPS_A_WORD = 30_000_000, 200
"""A step tries one word in one place. The allowance grows as the search moves through a corpus, so
a request that explodes is refused in the first sentences, however many follow."""
MAX_DENSE_HITS = 1_000_000
"""In one table of words, whose hits are all in memory together."""
REGEX_SECONDS, REGEX_SECONDS_A_WORD, REGEX_SECONDS_A_VALUE = 2.0, 5e-6, 0.25
"""Of the processor's time, so that a busy machine refuses no more than an idle one."""

_ADVICE = "Give its nodes features, or join them with edges."


class Budget:
    def __init__(self) -> None:
        self._steps = STEPS
        self._seconds = REGEX_SECONDS
        self._verdicts: dict[regex.Pattern[str], dict[str, bool]] = {}

    def allow(self, words: int) -> None:
        self._steps += STEPS_A_WORD * words
        self._seconds += REGEX_SECONDS_A_WORD * words

    def spend(self, steps: int) -> None:
        self._steps -= steps
        if self._steps < 0:
            raise InputError(f"The request has too many combinations of words to try. {_ADVICE}")

    def check_hits(self, hits: int) -> None:
        if hits > MAX_DENSE_HITS:
            raise InputError(f"The request has hundreds of hits in each sentence. {_ADVICE}")

    def fitting(self, pattern: regex.Pattern[str], values: Sequence[str]) -> list[bool]:
        """Whether each value fits the pattern from end to end."""
        if sum(map(len, self._verdicts.values())) > 500_000:
            self._verdicts.clear()
        known, began = self._verdicts.setdefault(pattern, {}), time.thread_time()
        earliest = time.monotonic() + self._seconds  # a far cheaper clock to read
        try:
            for value in filterfalse(known.__contains__, values):
                if time.monotonic() > earliest and time.thread_time() - began > self._seconds:
                    raise TimeoutError
                # Letting go of the interpreter's lock for each word would cost far more.
                found = pattern.fullmatch(value, timeout=REGEX_SECONDS_A_VALUE, concurrent=False)
                known[value] = found is not None
        except (TimeoutError, MemoryError):
            raise InputError(
                f"The regular expression /{pattern.pattern[:80]}/ takes too long. Simplify it: a "
                "repeat inside a repeat is the usual cause."
            ) from None
        self._seconds -= time.thread_time() - began
        return list(map(known.__getitem__, values))
