"""Small mends at the words that the language models doubt. One pass over a sentence shows them all."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter

from g2lc.models.language_model import Gap
from g2lc.searchers.core.batching import ask
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.editing.edit import Edit
from g2lc.text.english.inflection import FUNCTION_WORDS
from g2lc.text.sentence import Sentence

_OFFERS = 4  # words that the model proposes at each place
_HEAD_START = 2.0  # nats for a word's variant, which is seldom wrong for the words after it
_LEAST_ODDS = -2.5


@dataclass(frozen=True)
class GrammarProposer:
    """The `count` variants and changes of a function word that look best, by the words before them alone."""

    count: int

    async def propose(self, problem: Problem, draft: Sentence, places: Sequence[int]) -> list[Edit]:
        bare, rules = draft.bare, problem.rules
        places = places if self.count else ()
        gaps = [Gap(draft, at, _OFFERS, (*bare[at : at + 2], *problem.variants(bare[at]))) for at in places]
        offers = await problem.next_words(gaps)
        asked = [(problem.request, replace(gap, extra=tuple(words))) for gap, words in zip(gaps, offers, strict=True)]
        problem.evaluations += bool(gaps)
        found: list[tuple[float, Edit]] = []
        for at, words, others in zip(
            places, offers, await ask(problem.objective.rescore_candidates, asked), strict=True
        ):
            scores, variants = {word: words[word] + others[word] for word in words}, problem.variants(bare[at])
            for word, score in scores.items():
                odds = score - scores.get(bare[at], 0.0) + _HEAD_START * (word in variants)
                found += [(odds, edit) for edit in _edits(bare, at, word, variants) if odds > _LEAST_ODDS]
        ranked = (edit for _, edit in sorted(found, key=itemgetter(0), reverse=True))
        return [edit for edit in ranked if rules.allows(edit.on(draft))][: self.count]


def _is_small(word: str) -> bool:
    return word == "," or word.lower() in FUNCTION_WORDS


def _edits(bare: Sequence[str], at: int, word: str, variants: Sequence[str]) -> Iterator[Edit]:
    """The ways in which `word` could come to stand at this place."""
    if word == bare[at]:
        return
    if word in bare[at + 1 : at + 2]:
        yield from [Edit("delete", at, at + 1)] if _is_small(bare[at]) else []
    elif word in variants:
        yield Edit("replace", at, at + 1, tuple(word.split(" ")))
    elif _is_small(word):
        yield from [Edit("insert", at, at, (word,))] if at else []
        yield from [Edit("replace", at, at + 1, (word,))] if _is_small(bare[at]) else []
