"""The base forms of which an English word is a plural or a tense."""

import re
from functools import lru_cache
from typing import NamedTuple

from g2lc.glossary.entries import PartOfSpeech
from g2lc.text.english.dictionary import lemmas_by_part, lemmas_of, words_starting_with
from g2lc.text.english.frequency import unigram_surprisal
from g2lc.text.english.inflection import FUNCTION_WORDS

_PLURAL_OF_ACRONYM = re.compile(r"[A-Z][A-Z\d]+s")
_POSSIBLE_STEM = re.compile(r"(?=.*[aeiouy]).{3,}")  # "https" is no plural of "http", nor "ios" of "io"
_FAR_COMMONER = 3.0  # nats, so twenty times as common

# Each regular ending, as a pattern whose group is the stem, and the letter that the stem lost before it.
_S_ENDINGS = (
    (re.compile(r"(.*(?:[^sxzy]|[aeiou]y))(?<![cs]h)s"), ""),
    (re.compile(r"(.*(?:[sxzo]|[cs]h))es"), ""),
    (re.compile(r"(.*[^aeiou])ies"), "y"),
)
_TENSE_ENDINGS = (
    (re.compile(r"(.*[^e])(?:ed|ing)"), ""),
    (re.compile(r"(.*)(?:ed|ing)"), "e"),
    (re.compile(r"(.*[^aeiou])ied"), "y"),
    (re.compile(r"(.*[aeiou]([^aeiouwxy]))\2(?:ed|ing)"), ""),
)


class BaseForm(NamedTuple):
    """A word in lower case, and the part of speech as which it takes the form in question."""

    word: str
    pos: PartOfSpeech


@lru_cache(maxsize=1 << 16)
def base_forms(written: str) -> tuple[BaseForm, ...]:
    """Return the nouns of which a word is the plural, and the verbs of which it is a tense.

    A word that the dictionary lacks, such as "whitelisted", is taken to be regular. Function words have no forms here,
    so a rule about "have" says nothing of "has".
    """
    word = written.lower()
    if _PLURAL_OF_ACRONYM.fullmatch(written):
        return (BaseForm(word.removesuffix("s"), "noun"),)
    if not word.isalpha() or word in FUNCTION_WORDS:
        return ()
    if word == "people":  # the dictionary has only "persons"
        return (BaseForm("person", "noun"),)
    lemmas = lemmas_by_part(word)
    if lemmas:
        found = [BaseForm(lemma, "noun") for lemma in lemmas.get("noun", ())]
        found += [BaseForm(lemma, "verb") for lemma in lemmas.get("verb", ())]
    else:
        found = _regular_base_forms(word)
    return tuple(base for base in found if base.word != word and base.word not in FUNCTION_WORDS)


def _regular_base_forms(word: str) -> list[BaseForm]:
    found = []
    for stem in _stems(word, _S_ENDINGS):
        found.append(BaseForm(stem, "noun"))
        found.append(BaseForm(stem, "verb"))
    for stem in _stems(word, _TENSE_ENDINGS):
        found.append(BaseForm(stem, "verb"))
    return found


def _stems(word: str, endings: tuple[tuple[re.Pattern[str], str], ...]) -> list[str]:
    stems = []
    for pattern, lost_letter in endings:
        match = pattern.fullmatch(word)
        if match and _POSSIBLE_STEM.fullmatch(match[1] + lost_letter):
            stems.append(match[1] + lost_letter)
    return stems


def can_be_verb(word: str) -> bool:
    """Return whether the dictionary has the word as the base form of a verb."""
    word = word.lower()
    return word in lemmas_of(word, "verb")


@lru_cache(maxsize=1 << 12)
def is_also_another_word(form: str) -> bool:
    """Return whether an inflected form is a noun or a verb in its own right too, as "saw", "left" and "goods" are.

    A participle that serves as a noun, as "setting" does, is still the same word.
    """
    return _is_lemma(form) and not form.endswith("ing") and not re.search("[^e]ed$", form)


@lru_cache(maxsize=1 << 12)
def is_mainly_another_word(form: str, base: BaseForm) -> bool:
    """Return whether a word is seldom the tense that it looks like, as "evening" is of "even" and "feed" of "fee".

    That is so if it is a noun or a verb in its own right, and far commoner than the verb's other tenses.
    """
    if base.pos != "verb" or form.endswith("s") or not _is_lemma(form):
        return False
    other_tenses = [tense for tense in _tenses(base.word) if tense != form and not tense.endswith("s")]
    commonest = min(map(unigram_surprisal, other_tenses), default=unigram_surprisal(base.word))
    return unigram_surprisal(form) + _FAR_COMMONER < commonest


def _is_lemma(word: str) -> bool:
    lemmas = lemmas_by_part(word)
    return word in lemmas.get("noun", ()) or word in lemmas.get("verb", ())


def _tenses(verb: str) -> list[str]:
    """Return the verb's other forms that start with its first letter, which all do but for "went" and the like."""
    return [word for word in words_starting_with(verb[0], lemma=verb) if BaseForm(verb, "verb") in base_forms(word)]
