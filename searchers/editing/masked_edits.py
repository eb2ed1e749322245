"""Small mends that a masked language model proposes. It sees both sides of a word, so later words can show an error."""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter

from g2lc.models.huggingface.masked import Blank, Cloze
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.editing.edit import Edit
from g2lc.text.english.confusions import confusion_set
from g2lc.text.english.inflection import FUNCTION_WORDS, compared, inflections
from g2lc.text.sentence import Sentence, is_mark

_STRIDE = 4  # every so many words are masked together
_OFFERS = 4
# Log-odds against the word that stands there, and the log-probability of a missing word, from which an edit is scored.
_VARIANT_ODDS, _FUNCTION_ODDS, _MISSING = 0.5, 2.0, -0.5
_MISSABLE = frozenset("a an the to of in on at for with is are be it that as by about".split())


@dataclass(frozen=True)
class MaskedProposer:
    """The `count` likeliest changes of form, and of a function word, and missing or needless function words."""

    count: int

    async def propose(self, problem: Problem, draft: Sentence, places: Sequence[int]) -> list[Edit]:
        bare, model = draft.bare, problem.objective.masked
        if model is None or not self.count:
            return []
        words = [Blank(at, at + 1, (bare[at], *_forms(problem, bare[at]))) for at in places if not is_mark(bare[at])]
        gaps = [
            Blank(at, at) for at in places if at and not is_mark(bare[at]) and bare[at - 1].lower() not in _MISSABLE
        ]
        groups = [
            tuple(b for b in blanks if b.start % _STRIDE == n) for blanks in (words, gaps) for n in range(_STRIDE)
        ]
        clozes = [Cloze(draft, group, _OFFERS) for group in groups if group]
        problem.evaluations += bool(clozes)
        found: list[tuple[float, Edit]] = []
        for cloze, answers in zip(clozes, await ask(model.fill, clozes), strict=True):
            for blank, scores in zip(cloze.blanks, answers, strict=True):
                found += heapq.nlargest(1, _edits(bare, blank, scores), itemgetter(0))
        ranked = (edit for odds, edit in sorted(found, key=itemgetter(0), reverse=True) if odds > 0)
        return [edit for edit in ranked if problem.rules.allows(edit.on(draft))][: self.count]


def _forms(problem: Problem, word: str) -> list[str]:
    """A word's other forms and its confusion set. Its mere look-alikes are left to the misspelt words."""
    own = {*inflections(word), *confusion_set(word)}
    return [other for other in problem.variants(word) if other in own]


def _edits(bare: Sequence[str], blank: Blank, scores: Mapping[str, float]) -> Iterator[tuple[float, Edit]]:
    """Each edit that the fillers suggest, with how far it is past its threshold."""
    at, old = blank.start, bare[blank.start]
    if blank.stop == at:
        yield from (
            (4 * (p - _MISSING), Edit("insert", at, at, (w,))) for w, p in scores.items() if w in _MISSABLE and w != old
        )
        return
    for word, score in scores.items():
        odds = score - scores[old]
        if word in blank.extra[1:]:
            yield odds - _VARIANT_ODDS, Edit("replace", at, at + 1, (word,))
        elif word != old and old in FUNCTION_WORDS and word in FUNCTION_WORDS and score > -1.5:
            yield odds - _FUNCTION_ODDS, Edit("replace", at, at + 1, (word,))
    if at and old in FUNCTION_WORDS:  # a needless word is one that the model has no use for
        yield -scores[old] - 2 * _FUNCTION_ODDS, Edit("delete", at, at + 1)


class ComparisonProposer:
    """Gives "taller" for "more tall" and "more taller", and likewise for "most"."""

    async def propose(self, problem: Problem, draft: Sentence, places: Sequence[int]) -> list[Edit]:
        pairs = ((at, draft.bare[at], draft.bare[at + 1]) for at in places if at + 1 < len(draft))
        return [Edit("replace", at, at + 2, (form,)) for at, degree, word in pairs for form in compared(degree, word)]
