"""Giving a phrase the number or the tense that another has, by lemminflect's dictionary."""

import re
from typing import NamedTuple

from g2lc.text.english.dictionary import lemmas_by_part, lemmas_of, lemminflect

PARTICLES = frozenset("down in into off on out over up".split())
COLLECTIVES = ("staff", "personnel")  # mostly plural, but "the staff is" too

_PLURALS = ("people", "police", *COLLECTIVES)  # which the dictionary lists as singular
# The dictionary gives these an -s, as it does most mass nouns.
_UNCOUNTED = frozenset(
    "advice assistance content documentation equipment feedback functionality guidance hardware help information "
    "research software".split()
)
_PREPOSITIONS = ("of", "in", "for", "at", "with")
_REGULAR_ENDINGS = {"NNS": "s", "VBZ": "s", "VBG": "ing", "VBD": "ed", "VBN": "ed"}
_PARTICIPLE_CUES = frozenset("has have had having is are was were be been being am get gets got".split())
_PARTICIPLE_REACH = 3  # words between such a cue and its participle


class Reading(NamedTuple):
    """What form a word may be: its part of speech ("noun" or "verb"), and its Penn Treebank tag."""

    part: str
    tag: str


def verb_of(word: str) -> str | None:
    """Return the verb of which the word is a form, or None if there is none."""
    lemmas = lemmas_of(word.lower(), "verb")
    if word.lower() in lemmas:
        return word.lower()
    return lemmas[0] if lemmas else None


def _forms_by_tag(lemma: str, part: str) -> dict[str, tuple[str, ...]]:
    """Return the spellings of each form of a base form. One that the dictionary lacks has the regular ones."""
    listed = lemminflect().getAllInflections(lemma, part.upper())
    forms = dict(listed or lemminflect().getAllInflectionsOOV(lemma, part.upper()))
    if "VBD" in forms:
        forms.setdefault("VBN", forms["VBD"])
    return forms


def inflected_word(written: str, term: str) -> tuple[str, str]:
    """Return the word in which an inflected phrase differs from its term, and the term's own, both in lower case."""
    ours = re.split(r"[\s-]+", written.lower())
    theirs = re.split(r"[\s-]+", term.lower())
    if len(ours) == len(theirs):
        for word, base in zip(ours, theirs, strict=True):
            if word != base:
                return word, base
    return "".join(ours), "".join(theirs)


def readings_of(word: str, base: str, before: str = "") -> list[Reading]:
    """Return the forms of `base` that a word may be after the text `before`, the likeliest first."""
    readings = []
    for part in ("noun", "verb"):
        for lemma in lemmas_of(base, part):
            for tag, forms in _forms_by_tag(lemma, part).items():
                if word in forms and Reading(part, tag) not in readings:
                    readings.append(Reading(part, tag))
    readings = readings or _regular_readings(word)
    last_words = re.findall(r"[\w']+", before.lower())[-_PARTICIPLE_REACH:]
    if _PARTICIPLE_CUES.isdisjoint(last_words):
        return sorted(readings, key=lambda reading: reading.tag == "VBN")
    return sorted(readings, key=lambda reading: reading.tag != "VBN")


def _regular_readings(word: str) -> list[Reading]:
    """Return the forms that a word may be by its ending alone."""
    if word.endswith("ing"):
        return [Reading("verb", "VBG")]
    if word.endswith("ed"):
        return [Reading("verb", "VBD"), Reading("verb", "VBN")]
    return [Reading("noun", "NNS"), Reading("verb", "VBZ")]


def _heads(words: list[str], part: str) -> list[int]:
    """Return the indices at which a phrase may inflect. `words` has its separators at the odd indices."""
    last = len(words) - 1
    if part != "verb":
        for at in range(2, last, 2):
            if words[at] in _PREPOSITIONS:
                return [at - 2]  # "points of view"
        return [last]
    verbs = [at for at in range(0, len(words), 2) if _is_base_verb(words[at])]
    if last in verbs and last > 0 and words[last - 1] == "-":
        return [last]  # "double-clicked"
    if last in verbs and verbs[0] != last:
        return [verbs[0], last]  # "made use", but "allow listed"
    return verbs[:1] or [last]


def _is_base_verb(word: str) -> bool:
    """Return True if a word of a phrase may be its verb: one in the base form, and no particle or single letter."""
    word = word.lower()
    return len(word) > 1 and word not in PARTICLES and word in lemmas_of(word, "verb")


def is_tense(written: str, term: str) -> bool:
    """Return True if a term is written in a form that only a verb has, such as "issued", "kidding" or "flew"."""
    word, base = inflected_word(written, term)
    if word == base or word.endswith("s"):
        return False
    return word.endswith(("ed", "ing")) or list(lemmas_by_part(word)) == ["verb"]


def can_be(phrase: str, part: str) -> bool:
    """Return False if the dictionary knows the word at which a phrase would inflect, but not as this part of speech."""
    words = re.split(r"([ -])", phrase)
    head = words[_heads(words, part)[0]]
    if head in PARTICLES:
        return part == "noun"  # "sign-ins"
    parts = lemmas_by_part(head)
    return part in parts or not parts


def inflect_phrase(phrase: str, reading: Reading) -> list[str]:
    """Return a phrase in that form. There are two results where either of two words may be its verb."""
    words = re.split(r"([ -])", phrase)
    results = []
    for at in _heads(words, reading.part):
        form = _inflect_word(words[at], reading)
        if form:
            results.append("".join([*words[:at], form, *words[at + 1 :]]))
    return results


def _inflect_word(word: str, reading: Reading) -> str | None:
    """Return a word in that form, or None if it has no such form."""
    lower = word.lower()
    lemmas = lemmas_of(lower, reading.part)
    if reading.tag == "NNS" and (is_plural(word) or lower in _UNCOUNTED):
        return word
    if word != lower and not (lemmas and word.istitle()):
        return word + _REGULAR_ENDINGS.get(reading.tag, "")  # a name or an abbreviation
    lemma = lemmas[0] if lemmas and lower not in lemmas else lower
    forms = _forms_by_tag(lemma, reading.part).get(reading.tag)
    if not forms:
        return None
    form = "people" if forms[0] == "persons" else forms[0]
    return form.capitalize() if word.istitle() else form


def is_plural(phrase: str) -> bool:
    """Return True if the phrase's main noun is a plural."""
    words = re.split(r"([ -])", phrase.lower())
    head = words[_heads(words, "noun")[0]]
    lemmas = lemmas_of(head, "noun")
    return head in _PLURALS or (bool(lemmas) and head not in lemmas)


def is_uncounted(phrase: str) -> bool:
    """Return True if the phrase ends in a common mass noun, which takes neither "a" nor a plural."""
    return phrase.lower().split()[-1] in _UNCOUNTED


def plural(phrase: str) -> str:
    """Return a noun phrase in the plural."""
    forms = inflect_phrase(phrase, Reading("noun", "NNS"))
    return forms[0] if forms else phrase


def singular(phrase: str) -> str:
    """Return a noun phrase in the singular."""
    forms = inflect_phrase(phrase, Reading("noun", "NN"))
    return forms[0] if forms else phrase
