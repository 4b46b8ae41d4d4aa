"""The words of a token: remembered for a token that was seen, and otherwise found by clitics."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from emenda_treebank.sentence import fold
from emenda_treebank.splitting.weights import Example, Weights, fit, log_odds

_PRIOR = -2.0
_DECLARED = 3.5
"""What a declared enclitic adds to the prior."""
_PENALTY = 0.25
_LONGEST_CLITIC = 8
_MOST_CLITICS = 4


@dataclass(frozen=True)
class WordCuts:
    known: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Each token's usual words. It has none if it is one word."""
    proclitics: frozenset[str] = frozenset()
    enclitics: frozenset[str] = frozenset()
    weights: Weights = field(default_factory=dict)

    @classmethod
    def train(cls, tokens: Iterable[tuple[str, Sequence[str]]]) -> "WordCuts":
        seen: defaultdict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        for token, words in tokens:
            seen[fold(token)][tuple(map(fold, words)) if len(words) > 1 else ()] += 1
        known = {token: max(sorted(ways), key=ways.__getitem__) for token, ways in seen.items()}
        glued = [words for token, words in known.items() if "".join(words) == token]
        # A clitic is what stands beside several different hosts.
        first, last = Counter(w[0] for w in glued), Counter(w[-1] for w in glued)
        cuts = cls(
            known,
            frozenset(w[0] for w in glued if first[w[0]] > max(2, last[w[-1]])),
            frozenset(w[-1] for w in glued if last[w[-1]] > max(1, first[w[0]])),
        )
        return cls(known, cuts.proclitics, cuts.enclitics, fit(cuts._examples(), penalty=_PENALTY))

    def _examples(self) -> Iterator[Example]:
        """One for each type, because unseen tokens are more like rare ones than frequent ones."""
        for token, words in self.known.items():
            rest = list(words or [token])
            while "".join(rest) == token:
                for cut, features, _ in self._cuts(token, ()):
                    yield Example(features, _PRIOR, cut in (len(rest[0]), -len(rest[-1])))
                if len(rest) == 1 or rest[0] not in self.proclitics:
                    break
                token = token.removeprefix(rest.pop(0))

    def words(self, token: str, declared: Collection[str], depth: int = 0) -> Sequence[str]:
        folded = fold(token)
        if (usual := self.known.get(folded)) is not None:
            return spelt_like(token, usual)
        best, cut = 0.0, 0
        for place, features, prior in self._cuts(folded, declared):
            if (score := log_odds(self.weights, features, prior)) > best:
                best, cut = score, place
        if not cut or depth == _MOST_CLITICS:
            return [token]
        head, tail = (parts := spelt_like(token, [folded[:cut], folded[cut:]]))[0], parts[-1]
        if cut > 0:
            return [head, *self.words(tail, declared, depth + 1)]
        return [*self.words(head, (), depth + 1), tail] if self.proclitics else [head, tail]

    @cached_property
    def _hosts(self) -> Counter[str]:
        """How many types of token each word stands in."""
        return Counter(word for token, words in self.known.items() for word in words or [token])

    def _cuts(
        self, token: str, declared: Collection[str]
    ) -> Iterator[tuple[int, list[str], float]]:
        """Where a clitic may end, counted from the start, or begin, counted from the end."""
        for size in range(1, min(len(token) - 1, _LONGEST_CLITIC) + 1):
            if (clitic := token[:size]) in self.proclitics:
                host = token[size:]
                yield size, self._features(f"{clitic}-", token, host, host), _PRIOR
            clitic, host = token[-size:], token[:-size]
            if clitic in self.enclitics or clitic in declared:
                prior = _PRIOR + _DECLARED * (clitic in declared and len(host) > 1)
                yield -size, self._features(f"-{clitic}", token, host, host[::-1]), prior

    def _features(self, clitic: str, token: str, host: str, outwards: str) -> list[str]:
        # A training token must not vouch for its own host, as no unseen token can.
        elsewhere = self._hosts[host] > (host in self.known.get(token, ()))
        return [
            clitic,
            f"{clitic}\tknown\t{elsewhere}",
            f"{clitic}\tlength\t{min(len(host), 6)}",
            *(f"{clitic}\t{size}\t{outwards[:size]}" for size in (1, 2, 3)),
        ]


def spelt_like(token: str, words: Sequence[str]) -> Sequence[str]:
    """The words in the token's own letters where they are its parts, or else in its case."""
    if len(words) < 2:
        return [token]
    if fold("".join(words)) == fold(token) and len(token) < 100:
        parts, rest = [], token
        for word in words:
            size = next((n for n in range(len(rest), 0, -1) if fold(rest[:n]) == fold(word)), 0)
            parts.append(rest[:size])
            rest = rest[size:]
        if all(parts):
            return parts
    return [words[0].capitalize() if token[0].isupper() else words[0], *words[1:]]
