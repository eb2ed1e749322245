"""The exact guards beside the critic: faults of a text that show in its words, whatever a model thinks."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import accumulate

from g2lc.constraints.constraint import Violation
from g2lc.constraints.request import Request
from g2lc.text.bleu import sentence_bleu
from g2lc.text.english.inflection import is_common, is_function_word
from g2lc.text.english.quantities import numbers, quantities
from g2lc.text.sentence import Sentence, folded

_SAME_WORDING = 0.5  # the BLEU to its source from which a paraphrase has not moved, where no novelty is asked for
_FEWEST_CHANGED = 0.35  # of its words, likewise: two synonyms already halve the BLEU of a short sentence
_LEEWAY = 0.3  # between the novelty that is asked for and that of a text
_PERSONS = {
    word: person
    for person, forms in (("I", "i me my mine myself we us our ours ourselves"), ("you", "you your yours yourself"))
    for word in forms.split()
}


def _given(request: Request) -> str:
    """All the text of a request, from which a result may take its facts."""
    keywords = (form for group in (*request.keywords, *request.kept) for form in group)
    texts = (request.source, request.instruction, request.prefix, request.suffix)
    return "\n".join([*texts, *keywords])


def _spans(text: Sentence) -> list[tuple[int, int]]:
    ends = accumulate(map(len, text.words))
    return [(end - len(bare), end) for end, bare in zip(ends, text.bare, strict=True)]


def new_numbers(request: Request, text: Sentence) -> Iterator[Violation]:
    """Each number that the source does not have, in digits or in words: "triple" for "double"."""
    known = {"", *(value for _, values in numbers(_given(request)) for value in values)}
    for match, values in numbers(text.text) if request.source.strip() else ():
        if known.isdisjoint(values) and not (request.writes_freely and match[0].isalpha()):
            yield Violation("source", f"it brings in the number {match[0]!r}", match.span())


def _new_names(request: Request, text: Sentence) -> Iterator[Violation]:
    given = folded(_given(request))
    for word, span in zip(text.bare, _spans(text), strict=True):
        stem = folded(word).partition("'")[0]
        if word[0].isupper() and stem not in given and not (is_common(word) or is_function_word(word) or not span[0]):
            yield Violation("source", f"it brings in the name {word!r}", span)


def _lost_bounds(request: Request, text: Sentence) -> Iterator[Violation]:
    """A number may be cut, but one that stays keeps its hedge: "up to 20%" is not "20%"."""
    for forms in quantities(request.source):
        number = re.search(r"\S*\d\S*", forms[0])
        stays = number and number.start() and re.search(rf"(?<!\S){re.escape(number[0])}(?!\w)", text.text)
        if stays and not any(form.lower() in text.text.lower() for form in forms):
            yield Violation("source", f"it changes the quantity {forms[0]!r}", stays.span())


def changed_facts(request: Request, text: Sentence) -> Iterator[Violation]:
    """What no rewrite may do to its source's numbers and names."""
    if not request.is_own_text(text.text):
        for check in (new_numbers, _new_names, _lost_bounds):
            yield from check(request, text)


def _other_speaker(request: Request, text: Sentence) -> Iterator[Violation]:
    """A chat model tends to answer, and so to turn "my" into "your"."""
    old, new = ({_PERSONS.get(word.partition("'")[0]) for word in s.wording} for s in (request.sentence, text))
    for lost, gained in (("I", "you"), ("you", "I")):
        if lost in old - new and gained in new - old:
            at = next(at for at, word in enumerate(text.bare) if _PERSONS.get(folded(word).partition("'")[0]) == gained)
            yield Violation("source", "it has another speaker", _spans(text)[at])


def _novelty(request: Request, text: Sentence) -> Iterator[Violation]:
    """A wish, which gives way if no text meets it. Its place is the longest run that stayed, or the first change."""
    source, asked = request.sentence, request.novelty
    moved = 1 - sentence_bleu(text.wording, [source.wording])
    blocks = SequenceMatcher(None, source.bare, text.bare, autojunk=False).get_matching_blocks()
    lack = (1 - _SAME_WORDING if asked is None else asked - _LEEWAY / 3) - moved
    if asked is None or asked >= 0.5:
        lack = max(lack, _FEWEST_CHANGED - _words_changed(source, text))
    if lack > 0:
        longest = max(blocks, key=lambda block: block.size)
        at = min(longest.b + longest.size // 3, len(text) - 1)
        yield Violation("novelty", "it stays too close to its source", _spans(text)[at], lack)
    elif asked is not None and asked < 0.5 and (excess := _words_changed(source, text) - asked - _LEEWAY / 3) > 0:
        at = min(0 if blocks[0].b else blocks[0].size, len(text) - 1)
        yield Violation("novelty", "it moves too far from its source", _spans(text)[at], excess)


def _words_changed(source: Sentence, text: Sentence) -> float:
    """The share of the words that differ, beyond the first that does."""
    kept = sum(block.size for block in SequenceMatcher(None, source.wording, text.wording).get_matching_blocks())
    longer = max(len(source.wording), len(text.wording), 1)
    return (longer - kept - 1) / longer


def rewording_flaws(request: Request, text: Sentence) -> Iterator[Violation]:
    """What bars a paraphrase: a changed fact or speaker, a mere copy, or a wording that misses the `novelty`."""
    yield from changed_facts(request, text)
    yield from _other_speaker(request, text)
    if text.gist == request.sentence.gist and request.novelty != 0:
        yield Violation("source", "it is a copy of its source", _spans(text)[0])
    else:
        yield from _novelty(request, text)
