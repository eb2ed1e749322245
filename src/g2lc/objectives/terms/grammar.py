"""The check of an edit's grammar, by how much the edit surprises the writer's network when it has no prompt."""

import math
from collections.abc import Sequence
from difflib import SequenceMatcher

from g2lc.models.language_model import Gap
from g2lc.models.loader import ModelLoader
from g2lc.objectives.term import Term
from g2lc.request import Request
from g2lc.support.settings import Positive
from g2lc.text.english.frequency import unigram_surprisal
from g2lc.text.sentence import Sentence, folded, is_mark

_WORDS_AFTER = 2  # a change, whose surprisal counts too: a wrong word shows in those that follow it
_MARK_SURPRISAL = 3.0  # nats, in place of a mark's frequency
_CLITIC_SURPRISAL = 4.0
_SOFTNESS = 1.0  # nats of roughness, for one unit of log-odds


class Grammar(Term):
    """-log P(the changed words fit). An edit passes if its roughness is at most `limit` nats.

    In sound English a word is likelier after its context than by its frequency alone. The roughness is the most by
    which a few neighbouring words at a change fall short of that.
    """

    floor = 0.0
    expensive = True
    most = math.log(2)

    def __init__(self, library: ModelLoader, model: str, limit: Positive = 3.5) -> None:
        self.model = library.language_model(model)
        self._limit = limit

    def losses(self, requests: Sequence[Request], sentences: Sequence[Sentence]) -> Sequence[float]:
        return self.of_edits([(request.sentence, text) for request, text in zip(requests, sentences, strict=True)])

    def of_edits(self, pairs: Sequence[tuple[Sentence, Sentence]]) -> list[float]:
        """Return the loss of each second text, as an edit of the first."""
        excesses = ((roughness - self._limit) / _SOFTNESS for roughness in self.roughness(pairs))
        return [max(excess, 0.0) + math.log1p(math.exp(-abs(excess))) for excess in excesses]

    def roughness(self, pairs: Sequence[tuple[Sentence, Sentence]]) -> list[float]:
        """Return the roughness of each second text, as an edit of the first. That of a copy is minus infinity."""
        counted = [_places_that_count(old, new) for old, new in pairs]
        edited = [(new, places) for (_, new), places in zip(pairs, counted, strict=True) if places]
        read = [Sentence("".join(new.words[: max(places) + 1])) for new, places in edited]
        surprisals = iter(self.surprisals(read))
        found = []
        for (_, new), places in zip(pairs, counted, strict=True):
            found.append(_roughness(new, places, next(surprisals)) if places else -math.inf)
        return found

    def surprisals(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        """Return the surprisal of each word of each sentence."""
        return self.model.word_surprisals([""] * len(sentences), sentences)

    def next_words(self, gaps: Sequence[Gap]) -> list[dict[str, float]]:
        """Return the log-probabilities of the words that are asked about in each gap."""
        return self.model.next_words([""] * len(gaps), gaps)


def _places_that_count(old: Sentence, new: Sentence) -> set[int]:
    """Return the positions of the new text's changed words, and of those that follow a change."""
    matcher = SequenceMatcher(None, list(map(folded, old.bare)), list(map(folded, new.bare)), autojunk=False)
    places: set[int] = set()
    for tag, _, _, first, last in matcher.get_opcodes():
        if tag != "equal":
            places.update(range(first, min(last + _WORDS_AFTER, len(new))))
    return places


def _roughness(text: Sentence, places: set[int], surprisals: Sequence[float]) -> float:
    excess = [0.0] * len(surprisals)
    for at in places - {0}:  # the first word has no context
        if at < len(surprisals):
            excess[at] = max(0.0, surprisals[at] - usual_surprisal(text.bare[at]))
    return max(sum(excess[at : at + _WORDS_AFTER + 1]) for at in range(len(excess)))


def usual_surprisal(word: str) -> float:
    """Return the surprisal of a word by its frequency alone."""
    if is_mark(word):
        return _MARK_SURPRISAL
    stem, apostrophe, _ = folded(word).partition("'")
    return sum(unigram_surprisal(part) for part in stem.split("-") if part) + _CLITIC_SURPRISAL * len(apostrophe)
