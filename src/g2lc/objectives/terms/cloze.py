"""A masked language model's evidence for a correction. Unlike a causal model's, it rests on both sides of a word."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import chain, islice

from g2lc.constraints.request import Request
from g2lc.models.batch_cache import BatchLRU
from g2lc.models.huggingface.masked import Blank, Cloze
from g2lc.models.loader import ModelLoader
from g2lc.objectives.term import Term
from g2lc.text.english.inflection import compared
from g2lc.text.sentence import Sentence

_MOST = 6.0  # nats for or against one edit
_MISSING, _NEEDLESS = 1.5, 4.0  # a mask is always filled, so these are what a word must reach to come, and to go
_KEPT = 4096

_Change = tuple[Sentence, int, tuple[str, ...], tuple[str, ...]]  # a source, a place, and the old and the new words


def _changes(source: Sentence, sentence: Sentence) -> Iterator[_Change]:
    for tag, start, stop, first, last in SequenceMatcher(
        None, source.bare, sentence.bare, autojunk=False
    ).get_opcodes():
        old, new = source.bare[start:stop], sentence.bare[first:last]
        if tag != "equal" and len(old) == len(new):
            yield from ((source, at, (a,), (b,)) for at, (a, b) in enumerate(zip(old, new, strict=True), start))
        elif tag != "equal":
            yield source, start, old, new


class ClozeEvidence(Term):
    """Minus the log-odds of each changed word over the source's, when its place in the source is masked."""

    def __init__(self, library: ModelLoader, model: str) -> None:
        self._model = library.masked_model(model)
        self._odds = BatchLRU(self._find_odds, _KEPT)

    def _find_odds(self, changes: list[_Change]) -> list[float]:
        clozes = [
            Cloze(source, (Blank(at, at + len(old), (*old[:1], *new[:1])),), 1) for source, at, old, new in changes
        ]
        odds = []
        for (_, _, old, new), (scores,) in zip(changes, self._model.fill(clozes), strict=True):
            if len(old) == 2 and len(new) == 1 and new[0] in compared(*old):  # "more tall" is no English at all
                odds.append(_MOST)
            elif max(len(old), len(new)) > 1:
                odds.append(0.0)
            else:
                odds.append((scores[new[0]] if new else -_NEEDLESS) - (scores[old[0]] if old else -_MISSING))
        return [max(-_MOST, min(_MOST, value)) for value in odds]

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        changes = [list(_changes(request.sentence, s)) for request, s in zip(requests, sentences, strict=True)]
        odds = iter(self._odds(list(chain.from_iterable(changes))))
        return [-sum(islice(odds, len(own))) for own in changes]
