"""The names that a rewrite brings in."""

import re
import unicodedata
from collections.abc import Iterator

from g2lc.meaning.spans import word_span
from g2lc.text.english.inflection import is_common, is_function_word
from g2lc.text.english.numbers import CARDINALS
from g2lc.text.english.units import MONTHS, is_unit
from g2lc.text.sentence import OPENERS, STOPS, Sentence, folded

_CALENDAR = frozenset([*MONTHS, *"monday tuesday wednesday thursday friday saturday sunday".split()])
_NO_NAMES = frozenset([*CARDINALS, *"tv ok id mr mrs ms dr faq bc ad".split()])
_ADJECTIVE_ENDINGS = ("ian", "ean", "an", "n", "ese", "ish", "i", "s")
_NOUN_ENDINGS = ("", "ia", "a", "e", "o", "y", "ey", "ain", "en")
_PLACES = {
    "belgian": "belgium", "danish": "denmark", "dutch": "netherlands", "english": "england", "finnish": "finland",
    "french": "france", "german": "germany", "greek": "greece", "irish": "ireland", "norwegian": "norway",
    "polish": "poland", "portuguese": "portugal", "scottish": "scotland", "spanish": "spain", "swiss": "switzerland",
    "thai": "thailand", "welsh": "wales", "american": "us", "america": "us", "usa": "us", "british": "uk",
    "britain": "uk",
}  # fmt: skip
_SHORTEST_ROOT = 4


def added_names(source: str, text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each name that the source has in no form.

    Any word has a capital where it opens a sentence, so there it counts only if a name of the source is gone.
    """
    old, new = Sentence(source), Sentence(text)
    has_lost_a_name = bool(_unknown_names(old, _Known(new)))
    for at in _unknown_names(new, _Known(old)):
        if has_lost_a_name or not _opens_a_sentence(new, at):
            yield word_span(new, at, at + 1)


def _unknown_names(sentence: Sentence, known: "_Known") -> list[int]:
    found = []
    for at, word in enumerate(sentence.bare):
        is_a_date = word.lower() in _CALENDAR and not (word in ("May", "March") and _opens_a_sentence(sentence, at))
        parts = [part for part in _parts(word) if not part.islower() and (is_a_date or _is_a_name(part))]
        if not all(map(known.has, parts)):
            found.append(at)
    return found


def _opens_a_sentence(sentence: Sentence, at: int) -> bool:
    return at == 0 or sentence.bare[at - 1] in f"{STOPS}{OPENERS}:-*•" or "\n" in sentence.words[at]


def _is_a_name(word: str) -> bool:
    has_a_capital = word != word.lower()
    is_ordinary = is_common(word) or is_function_word(word) or is_unit(word) or word.lower() in _NO_NAMES
    return has_a_capital and len(word) > 1 and not is_ordinary


def _parts(word: str) -> list[str]:
    """Return the runs of letters of a word, without accents, full stops or a clitic."""
    letters = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
    stem = re.sub(r"(?:n['’]t|['’](?:s|d|ll|re|ve|m))$", "", letters)
    return [] if is_function_word(word) else re.findall(r"[^\W\d_]+", stem.replace(".", ""))


def _roots(word: str, endings: tuple[str, ...]) -> set[str]:
    roots = {word.removesuffix(ending) for ending in endings if word.endswith(ending)}
    return {root for root in roots if len(root) >= _SHORTEST_ROOT}


class _Known:
    """The words of a text, with the other forms in which a name may be taken from it."""

    def __init__(self, sentence: Sentence) -> None:
        parts = [part for word in sentence.bare for part in _parts(word)]
        self._words = {*map(folded, parts), *sentence.wording}
        self._places = {_PLACES[word] for word in self._words if word in _PLACES}
        self._noun_roots = {root for word in self._words for root in _roots(word, _NOUN_ENDINGS)}
        self._adjective_roots = {root for word in self._words for root in _roots(word, _ADJECTIVE_ENDINGS)}
        self._initials = "".join(part[0] for part in parts)

    def has(self, name: str) -> bool:
        """Return whether the text has the name, its adjective ("Italian"), its noun, or its long or short form."""
        word = folded(name)
        if word in self._words or word in self._places or _PLACES.get(word) in self._words:
            return True
        if word in _CALENDAR:
            return word[:3] in self._words or word[:4] in self._words
        if any(long.startswith(word) and long in self._words for long in _CALENDAR):
            return True
        if name.isupper():  # two initials of ordinary words would match by chance
            return name in self._initials or (len(name) > 2 and word in self._initials.lower())
        is_an_adjective = not self._noun_roots.isdisjoint(_roots(word, _ADJECTIVE_ENDINGS))
        return is_an_adjective or not self._adjective_roots.isdisjoint(_roots(word, _NOUN_ENDINGS))
