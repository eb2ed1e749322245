"""A source with its rewrite, and the claims that must hold if the meaning is kept."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from g2lc.documents.for_models import for_models
from g2lc.text.english.conventions import Convention
from g2lc.text.english.frequency import unigram_surprisal
from g2lc.text.english.inflection import inflections, is_function_word
from g2lc.text.markup import inline_markup
from g2lc.text.sentence import Sentence, count_words, is_mark
from g2lc.text.splitting import sentence_places

# The words of a premise. An entailment model is less accurate on longer texts, and its time grows with their square.
_PREMISE_WORDS, _SUMMARY_PREMISE_WORDS = 50, 160
_ASIDE_WORDS = 5


class Rewrite(NamedTuple):
    """A text and its source. With `allow_omissions`, the text may leave details out, as a summary does.

    With `new_tone`, it may bring in words that state no fact, such as "please" and "unfortunately".
    """

    source: str
    text: str
    allow_omissions: bool = False
    new_tone: bool = False


class Claim(NamedTuple):
    """One sentence, the `hypothesis`, that must follow from the `premise`.

    A sentence of the text that does not follow has "added" something, and one of the source has been "lost".
    `written` is the hypothesis as the user wrote it, and `start` is its place there.
    """

    kind: Literal["added", "lost"]
    premise: Sentence
    hypothesis: Sentence
    written: str
    start: int
    expects_new_words: bool = False  # if so, they are no evidence against it


def claims_of(rewrite: Rewrite) -> list[Claim]:
    """Return the claims of a rewrite. A sentence that the other text has word for word needs no check."""
    source, text = rewrite.source, rewrite.text
    evidence = _Passage(source, _SUMMARY_PREMISE_WORDS if rewrite.allow_omissions else _PREMISE_WORDS)
    if rewrite.new_tone:
        added = [claim._replace(expects_new_words=True) for claim in _claims("added", evidence, text, _passages(text))]
    else:
        added = list(_claims("added", evidence, text, _sentences(text)))
    if rewrite.allow_omissions:
        return added
    return [*added, *_claims("lost", _Passage(text, _PREMISE_WORDS), source, _sentences(source))]


def _claims(
    kind: Literal["added", "lost"], evidence: "_Passage", text: str, places: list[tuple[int, int]]
) -> Iterator[Claim]:
    for start, stop in places:
        hypothesis = _ordinary(text[start:stop])
        if hypothesis.words and hypothesis not in evidence.known:
            yield Claim(kind, evidence.premise_for(hypothesis), hypothesis, text[start:stop], start)


def _sentences(text: str) -> list[tuple[int, int]]:
    return sentence_places(text, inline_markup(text))


def _passages(text: str) -> list[tuple[int, int]]:
    """Return the places of the sentences, with each very short one joined to a neighbour.

    "Thank you!" follows from no source by itself, but does no harm to a claim that it goes with.
    """
    places: list[tuple[int, int]] = []
    for start, stop in _sentences(text):
        if places and min(count_words(text[start:stop]), count_words(text[slice(*places[-1])])) <= _ASIDE_WORDS:
            start = places.pop()[0]
        places.append((start, stop))
    return places


def _ordinary(text: str) -> Sentence:
    """Return the text as models read it best: on one line, with no markup, and not tokenised or all in capitals."""
    line = for_models(text, inline_markup(text)).text
    return Sentence(Convention.of(line, casual=False).ordinary(line))


class _Passage:
    """A text of any length, from which the sentences that bear on a hypothesis are retrieved."""

    def __init__(self, text: str, premise_words: int) -> None:
        self._premise_words = premise_words
        self._sentences = [_ordinary(text[start:stop]) for start, stop in _sentences(text)]
        self.known = set(self._sentences)
        self._holders = defaultdict[str, set[int]](set)
        for index, sentence in enumerate(self._sentences):
            for word in sentence.wording:
                self._holders[word].add(index)

    def premise_for(self, hypothesis: Sentence) -> Sentence:
        """Return the whole text if it is short, or else the sentences that share most words with the hypothesis."""
        shared = [0.0] * len(self._sentences)
        for word in dict.fromkeys(hypothesis.wording):
            holders = self._holders.get(word, set())
            for index in holders:
                shared[index] += unigram_surprisal(word) / len(holders)
        chosen: list[int] = []
        words = 0
        for index in sorted(range(len(shared)), key=lambda index: -shared[index]):
            words += count_words(self._sentences[index].text)
            if chosen and words > max(self._premise_words, 2 * count_words(hypothesis.text)):
                break
            chosen.append(index)
        return Sentence(" ".join(self._sentences[index].text for index in sorted(chosen)).strip() or ".")


def unshared_words(text: Sentence, other: Sentence) -> list[bool]:
    """Return for each word of the text whether the other text lacks it in every form. Marks count as shared."""
    known = {form for word in other.wording for form in inflections(word)}
    return [not is_mark(word) and Sentence(word).wording[0] not in known for word in text.bare]


def is_content_word(word: str) -> bool:
    """Return True unless the word is a mark or a function word."""
    return not (is_mark(word) or is_function_word(word))
