"""The exact checks beside the entailment model: changes to numbers, names, hedges and conditions that show in words."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from g2lc.meaning.qualifiers import lost_qualifiers
from g2lc.meaning.rewrite import Rewrite
from g2lc.meaning.spans import word_span
from g2lc.result import MeaningChange
from g2lc.text.english.inflection import is_common, is_function_word
from g2lc.text.english.quantities import bounded_numbers, measures, numbers
from g2lc.text.markup import inline_markup
from g2lc.text.sentence import STOPS, Sentence, folded

_NATIONAL = re.compile(r"(?<=\w{4})(?:i?an|n|ese|i|s)$")  # "Australian" is no new name beside "Australia"


class ChangedFact(NamedTuple):
    """A change that an exact check found, with its description for a message."""

    change: MeaningChange
    description: str


def _fact(kind: Literal["lost", "added"], text: str, span: tuple[int, int], description: str) -> ChangedFact:
    words = text[span[0] : span[1]]
    return ChangedFact(MeaningChange(kind, words, span[0]), f"it {description} {words!r}")


def changed_facts(rewrite: Rewrite, given: str = "") -> Iterator[ChangedFact]:
    """Yield every change that an exact check finds. The text may also take numbers and names from `given`."""
    source, text = rewrite.source, rewrite.text
    if Sentence(source).wording and not Sentence(text).wording:
        yield _fact("lost", source, (len(source) - len(source.lstrip()), len(source.rstrip())), "has no word of")
        return
    for span in _unknown_atoms(f"{source}\n{given}", text):
        yield _fact("added", text, span, "brings in")
    yield from added_numbers(f"{source}\n{given}", text)
    yield from _added_names(f"{source}\n{given}", text)
    yield from _changed_bounds(source, text, given)
    yield from _changed_measures(f"{source}\n{given}", text)
    if rewrite.allow_omissions:
        for span, what in lost_qualifiers(source, text):
            yield _fact("lost", source, span, f"keeps a claim without its {what}")
    else:
        for span in _unknown_numbers(text, source):
            yield _fact("lost", source, span, "loses the number")
        for span in _unknown_atoms(text, source):
            yield _fact("lost", source, span, "loses")


def _unknown_atoms(known_text: str, text: str) -> list[tuple[int, int]]:
    """Return the spans of the text's code, URLs, paths and placeholders that the known text lacks."""
    atoms = [(span.start, span.stop) for span in inline_markup(text) if span.kind == "atom"]
    return [(start, stop) for start, stop in atoms if text[start:stop].strip("`") not in known_text]


def added_numbers(source: str, text: str) -> Iterator[ChangedFact]:
    """Yield each number that the source does not have, in digits or in words: "triple" for "double"."""
    for span in _unknown_numbers(source, text):
        yield _fact("added", text, span, "brings in the number")


def _unknown_numbers(known_text: str, text: str) -> list[tuple[int, int]]:
    known = {"", *(value for _, values in numbers(known_text, loosely=True) for value in values)}
    return [match.span() for match, values in numbers(text) if known.isdisjoint(values)]


def _added_names(source: str, text: str) -> Iterator[ChangedFact]:
    known = folded(source).replace(".", "")
    sentence = Sentence(text)
    for at, word in enumerate(sentence.bare):
        opens_a_sentence = at == 0 or sentence.bare[at - 1] in STOPS
        if not word[0].isupper() or opens_a_sentence or is_common(word) or is_function_word(word):
            continue
        stem = folded(word).partition("'")[0].replace(".", "")
        parts = (_NATIONAL.sub("", part) for part in stem.split("-") if not is_common(part))
        if any(part not in known for part in parts):
            yield _fact("added", text, word_span(sentence, at, at + 1), "brings in the name")


def _changed_bounds(source: str, text: str, given: str) -> Iterator[ChangedFact]:
    """Yield each number that stays but has another hedge or bound: "up to 20%" is not "20%"."""
    old_numbers = list(bounded_numbers(source))
    allowed = [*old_numbers, *bounded_numbers(given)]
    for new in bounded_numbers(text):
        same = [old for old in old_numbers if old.value == new.value]
        if not same or any(old.value == new.value and new.bound in old.allows for old in allowed):
            continue
        if same[0].bound:
            yield _fact("lost", source, same[0].span, "changes the quantity")
        else:
            yield _fact("added", text, new.span, "changes a quantity to")


def _changed_measures(source: str, text: str) -> Iterator[ChangedFact]:
    """Yield each number that has moved to another month or unit: "26 June" for "26 May"."""
    known = {(value, measure) for value, measure, _ in measures(source)}
    measured = {value for value, _ in known}
    for value, measure, span in measures(text):
        if value in measured and (value, measure) not in known:
            yield _fact("added", text, span, "changes a quantity to")
