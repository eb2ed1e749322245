"""Guesses at a writer's next tokens, for speculative decoding. They change how soon a text is written, and never which.

They come from a known text (prompt lookup), from what the writer has offered after the same tokens before (token
recycling, Luo et al. 2024), and from what it offered after a guess that was wrong (Jacobi decoding).
"""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from g2lc.models.language_model import LanguageModel
from g2lc.request import Request

Path = tuple[int, ...]
Chances = Mapping[int, float]  # of some tokens

# How far each source is trusted, set on validation rows. The first two go by how many of the last tokens match.
_COPIED = (0.45, 0.7, 0.85)
_RECYCLED = (0.45, 0.75, 0.9)
_AFTER_A_MISS, _PASSED_OVER, _UNUSED = 0.5, 0.2, 0.5
_OFFERS = 6  # that are remembered


def _ends(path: Path) -> list[Path]:
    """Its last three tokens, two, and one; or else the empty start."""
    return [path[-size:] for size in range(min(len(path), len(_COPIED)), 0, -1)] or [()]


class Guesser:
    """What one row's writer is likely to write, given a `known` text that its answer may be much like."""

    def __init__(self, known: Sequence[int] = ()) -> None:
        self._known, self._copied = known, defaultdict[Path, list[int]](list)
        self._offered: dict[Path, Chances] = {}
        self._hints: dict[Path, Chances] = {}
        for at, token in enumerate(known):
            for end in _ends(tuple(known[max(0, at - len(_COPIED)) : at])):
                self._copied[end].append(token)

    def note(self, offers: Mapping[Path, Mapping[int, float]], end: int | None) -> None:
        """Remember one step's log-probabilities after these paths, the likeliest first. The `end` needs no guess."""
        chances = {
            path: {token: math.exp(score) for token, score in islice(scores.items(), _OFFERS) if token != end}
            for path, scores in offers.items()
        }
        self._hints = {}
        for path, own in reversed(chances.items()):
            self._offered |= dict.fromkeys(_ends(path), own)
            hint = self._hints[path] = defaultdict(float, {token: _PASSED_OVER * p**0.5 for token, p in own.items()})
            missed = {wrong[-1]: after for wrong, after in chances.items() if wrong and wrong[:-1] == path}
            shares = {token: own.get(token, 0.0) + 0.02 for token in missed}
            for token, after in missed.items():
                for following, p in after.items():
                    hint[following] += _AFTER_A_MISS * p * shares[token] / sum(shares.values())

    def _sources(self, path: Path) -> Iterator[tuple[float, Chances]]:
        for end in islice(filter(self._copied.__contains__, _ends(path)), 1):
            yield _COPIED[max(0, len(end) - 1)], dict.fromkeys(self._copied[end], 1 / len(set(self._copied[end])))
        for end in islice(filter(self._offered.__contains__, _ends(path)), 1):
            yield _RECYCLED[len(end) - 1], self._offered[end]
        if path and path[:-1] in self._hints:
            yield 1.0, {token: p for token, p in self._hints[path[:-1]].items() if token != path[-1]}
        unused = dict.fromkeys(token for token in self._known if token not in path)
        yield _UNUSED / (4 + len(unused)), dict.fromkeys(unused, 1.0)

    def after(self, path: Path) -> Chances:
        """Each token's chance to come next."""
        misses = defaultdict[int, float](lambda: 1.0)
        for trust, chances in self._sources(path):
            for token, chance in chances.items():
                misses[token] *= 1 - trust * chance
        total = max(1.0, len(misses) - sum(misses.values()))
        return {token: (1 - miss) / total for token, miss in misses.items()}


def likeliest(starts: Sequence[tuple[Guesser, Path]], count: int, least: float) -> Iterator[tuple[int, Path]]:
    """Up to `count` paths from the starts, of at least that chance: each with its start's index, after its parent."""
    waiting = list[tuple[float, int, Path]]()

    def offer(index: int, path: Path, chance: float) -> None:
        for token, own in starts[index][0].after(path).items():
            if chance * own >= least:
                heapq.heappush(waiting, (-chance * own, index, (*path, token)))

    for index, (_, path) in enumerate(starts if count > 0 else ()):
        offer(index, path, 1.0)
    for _ in range(count):
        if not waiting:
            return
        chance, index, path = heapq.heappop(waiting)
        yield index, path
        offer(index, path, -chance)


def guesser_for(request: Request, writer: LanguageModel) -> Guesser:
    """Return a guesser that expects the writer's answer to hold the keywords and much of the source."""
    known = list(writer.encode(request.sentence).ids)
    for alternatives in request.keywords:
        known.extend(writer.token_ids_at(1, alternatives[0]))
    return Guesser(known)
