"""The terms of a correction that need no model: what is still misspelt, and what the edits cost."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from g2lc.objectives.term import Term
from g2lc.request import Request
from g2lc.support.settings import Amount, Size
from g2lc.text.english.confusions import confusion_set, correction_candidates
from g2lc.text.english.inflection import FUNCTION_WORDS
from g2lc.text.english.spelling import is_misspelt, respellings
from g2lc.text.sentence import Sentence, count_words, is_mark


@lru_cache(maxsize=1 << 16)
def _has_respelling(word: str) -> bool:
    return len(word) > 2 and word.islower() and is_misspelt(word) and bool(respellings(word))


class Misspelt(Term):
    """The lower-case words that are in no dictionary, but are a slip away from one that is."""

    quick = True

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        # A capital that the source lacked does not make a name of a slip.
        texts = (
            [w.lower() if w.lower() in r.sentence.bare else w for w in s.bare]
            for r, s in zip(requests, sentences, strict=True)
        )
        return [sum(map(_has_respelling, words)) for words in texts]


class Edits(Term):
    """The edit distance to the source, in words.

    Another form or spelling of a word costs 1, or `respell` if the word was misspelt. A function word or a
    mark that comes, goes or changes costs `grammar`, and any other word `content`. Errors come in company, so a
    sentence that is changed at all pays `first` more. A short one has fewer places at which a change can look good
    by chance, so one of fewer than `words` pays less, by the square of its share of them.

    Within a word's confusion set the models are seldom wrong. If `rival` is set, it is the cost of such a change, and
    those alone do not make a sentence pay `first`.
    """

    quick = True

    def __init__(
        self, respell: Amount = 0.3, grammar: Amount = 1.0, content: Amount = 2.0, first: Amount = 0.0, words: Size = 1,
        rival: float | None = None,
    ) -> None:  # fmt: skip
        self.respell, self.grammar, self.content, self.first, self.words = respell, grammar, content, first, words
        self.rival = rival
        self._change = lru_cache(maxsize=1 << 16)(self._change_cost)

    def _first_edit_cost(self, request: Request, sentence: Sentence) -> float:
        """What the sentence pays for not being the source."""
        old, new = request.sentence.bare, sentence.bare
        if len(old) == len(new) and all(a == b or self._are_confused(a, b) for a, b in zip(old, new, strict=True)):
            return 0.0
        return self.first and self.first * min(1.0, count_words(request.source) / self.words) ** 2

    def _are_confused(self, old: str, new: str) -> bool:
        return self.rival is not None and new in confusion_set(old)

    def _alone(self, word: str) -> float:
        return self.grammar if is_mark(word) or word.lower() in FUNCTION_WORDS else self.content

    def _change_cost(self, old: str, new: str) -> float:
        if old == new:
            return 0.0
        if self._are_confused(old, new):
            return self.rival or 0.0
        if old.lower() == new.lower():
            return self.respell if new[0].isupper() else 1.0
        if new.lower() in _lower_variants(old):
            return self.respell if is_misspelt(old) else 1.0
        return max(self._alone(old), self._alone(new))

    def _distance(self, old: Sequence[str], new: Sequence[str]) -> float:
        same = _common_start(old, new)
        old, new = old[same:], new[same:]
        same = _common_start(old[::-1], new[::-1])
        old, new = old[: len(old) - same], new[: len(new) - same]
        row = [0.0, *accumulate(map(self._alone, new))]
        for word in old:
            above, row = row, [row[0] + self._alone(word)]
            for index, other in enumerate(new):
                costs = [
                    above[index] + self._change(word, other),
                    above[index + 1] + self._alone(word),
                    row[-1] + self._alone(other),
                ]
                if index and f"{new[index - 1]} {other}".lower() in _lower_variants(word):  # "alot"
                    costs.append(above[index - 1] + self.respell)
                row.append(min(costs))
        return row[-1]

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        pairs = zip(requests, sentences, strict=True)
        return [self._distance(r.sentence.bare, s.bare) + self._first_edit_cost(r, s) for r, s in pairs]


@lru_cache(maxsize=1 << 14)
def _lower_variants(word: str) -> frozenset[str]:
    return frozenset(variant.lower() for variant in correction_candidates(word))


def _common_start(one: Sequence[str], other: Sequence[str]) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
