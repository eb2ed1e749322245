"""What follows when one phrase takes the place of another: capitals, a possessive ending, and a verb's number."""

import re
from collections.abc import Iterator
from itertools import islice, product

from g2lc.text.changes import Change
from g2lc.text.english.inflection import FUNCTION_WORDS, other_person
from g2lc.text.english.phrase_forms import PARTICLES, is_plural
from g2lc.text.sentence import capitalised

_POSSESSIVE = re.compile(r"(['’])(s\b|(?<=s['’])(?=\s+\w))", re.IGNORECASE)
_OPENING_QUOTE = re.compile(r"(?<!\w)['‘]")
_DETERMINER = re.compile(r"(?<!\S)(an?|this|that|these|those|much|many)\s(?:\w+\s)?$", re.IGNORECASE)
_OTHER_DETERMINER = {"this": "these", "these": "this", "that": "those", "those": "that", "much": "many", "many": "much"}
_PLURAL_VERB = {"is": "are", "was": "were", "has": "have", "does": "do"}
_OTHER_VERB = _PLURAL_VERB | {plural: singular for singular, plural in _PLURAL_VERB.items()}
_WORD = re.compile(r"[\w']+")
_VERB_REACH = 5  # words after a noun among which its verb is sought


def cased_like(replacement: str, written: str, term: str, opens: bool, in_title: bool) -> str:
    """Return the replacement with the capitals that the place gave the term, but not those that the term has itself.

    `opens` says that the term starts its sentence, and `in_title` that the sentence is in title case.
    """
    if written.isupper() and not term.isupper() and len(written) > 1:
        return replacement.upper()
    if not written[0].isupper():
        return replacement
    if in_title:
        return _title_cased(replacement)
    if not opens:
        return replacement if term[0].isupper() else _title_cased(replacement)
    is_titled_phrase = " " in written and written.istitle() and not term.istitle()
    return _title_cased(replacement) if is_titled_phrase else capitalised(replacement)


def _title_cased(phrase: str) -> str:
    """Return a phrase with a capital on its first word, and on each other that has one in a title."""

    def cased(word: re.Match[str]) -> str:
        is_minor = word.start() > 0 and len(word[0]) < 4 and word[0] in FUNCTION_WORDS - PARTICLES
        return word[0] if is_minor else capitalised(word[0])

    return re.sub(r"[^ -]+", cased, phrase)


def possessive_after(text: str, start: int, stop: int, new: str) -> list[Change]:
    """Return the change that the possessive ending of a span needs, if any, once `new` stands there."""
    ending = _POSSESSIVE.match(text, stop)
    if not ending:
        return []
    closes_quotation = not ending[2] and _OPENING_QUOTE.search(text, 0, start)
    if closes_quotation:
        return []
    wanted = ending[1]
    if not (new.lower().endswith("s") and is_plural(new)):
        wanted += "S" if text.isupper() else "s"
    if wanted == ending[0]:
        return []
    return [Change(stop, ending[0], wanted)]


def renumbered(text: str, start: int, stop: int) -> Iterator[list[Change]]:
    """Yield the ways in which the determiner before a span and a verb after it might follow a change of its number."""
    determiners = [[change] for change in _other_determiner(text, start)]
    verbs = [[change] for change in _other_verbs(text, stop)]
    for determiner, verb in product([*determiners, []], [*verbs, []]):
        yield [*determiner, *verb]


def _other_determiner(text: str, start: int) -> list[Change]:
    """Return the change of the determiner before this place to the other number, if there is a determiner."""
    found = _DETERMINER.search(text[:start])
    if not found:
        return []
    other = _OTHER_DETERMINER.get(found[1].lower(), "some")
    if found[1].istitle():
        other = other.capitalize()
    return [Change(found.start(), found[1], other)]


def _other_verbs(text: str, stop: int) -> Iterator[Change]:
    """Yield a change to the other number for each word after this place that may be the span's verb."""
    for word in islice(_WORD.finditer(text, stop), _VERB_REACH):
        if word[0] in _OTHER_VERB:
            yield Change(word.start(), word[0], _OTHER_VERB[word[0]])
        elif word.start() <= stop + 1:
            for other in other_person(word[0])[:1]:
                yield Change(word.start(), word[0], other)
