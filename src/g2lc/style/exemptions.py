"""Where a glossary's entry does not apply to its term, as far as that is sure without a model."""

import re
from functools import lru_cache
from typing import Final, Literal

from g2lc.glossary.casing import corrects_case
from g2lc.glossary.entries import Entry, PartOfSpeech
from g2lc.style.setting import Context, Setting
from g2lc.text.english.dictionary import lemmas_by_part
from g2lc.text.english.other_languages import is_in_other_language
from g2lc.text.english.parts_of_speech import (
    Part,
    is_phrasal_noun,
    is_phrasal_verb,
    may_be_noun_and_preposition,
    possible_parts,
)
from g2lc.text.english.phrase_forms import can_be, is_tense

Exemption = Literal["identifier", "name", "quoted speech", "another language", "another part of speech"]

ANOTHER_PART_OF_SPEECH: Final = "another part of speech"
_CODE = re.compile(r"(?<!`)`{1,2}([^`\n]+)`{1,2}(?!`)|<code\b[^<>]*>([^<]*)")
_CODE_NOUNS = (
    "argument|attribute|class|command|directive|endpoint|field|filter|flag|function|key|method|module|option|package"
    "|parameter|plugin|property|setting|tag|variable"
)
_CODE_NOUN_AFTER = re.compile(rf"(?: (?!(?:an?|and|as|in|is|of|or|the|this|to)\b)[a-z]+)? (?:{_CODE_NOUNS})\b")
_NAMING_BEFORE = re.compile(r"\b(?:called|named) $")
_GLOSS_AFTER = re.compile(r"(?:,? or| \(or|,? \(?also (?:called|known as))(?: just| simply)?(?: an?| the)? | \(")
_GLOSS_END = r"(?: for short\b|[.,;:)]|$)"
_PARENTHESIS_AFTER = re.compile(r" \(([^()]+)\)")


def exemption_of(context: Context, setting: Setting, entry: Entry, source: str, is_heading: bool) -> Exemption | None:
    """Return why an entry does not apply to its term in this setting, or None if it may.

    `source` is the whole document, and `is_heading` says whether the term's passage is a heading.
    """
    start = setting.offset + setting.start
    stop = setting.offset + setting.stop
    touches_atom = context.prose.is_in_atom(start) or context.prose.is_in_atom(stop - 1)
    if touches_atom or setting.is_identifier or _names_code(setting, source, is_heading):
        return "identifier"
    if context.is_quoted(start, stop):
        return "quoted speech"
    if is_in_other_language(setting.sentence):
        return "another language"
    if (setting.name() == "sure" and may_hide_in_name(entry)) or _is_being_defined(setting):
        return "name"
    if _is_glossed(setting, entry):
        return "name"
    if _is_another_part_of_speech(setting, entry):
        return ANOTHER_PART_OF_SPEECH
    return None


def may_hide_in_name(entry: Entry) -> bool:
    """Return True if the entry is about an ordinary word, so that a name which holds the word is not meant."""
    is_capitalised_word = entry.term.istitle() and bool(lemmas_by_part(entry.term.lower()))
    return (entry.term.islower() or is_capitalised_word) and not corrects_case(entry)


@lru_cache(maxsize=2)
def _words_in_code(source: str) -> frozenset[str]:
    """Return the words that a document has in inline code."""
    words: set[str] = set()
    for code in _CODE.finditer(source):
        words.update(re.findall(r"\w+", code[1] or code[2]))
    return frozenset(words)


def _names_code(setting: Setting, source: str, is_heading: bool) -> bool:
    """Return True if a word of the document's code stands here as a name: "the url filter", or "url" as a heading."""
    if not setting.written.islower():
        return False
    is_whole_heading = is_heading and setting.sentence.strip() == setting.written
    is_named = _NAMING_BEFORE.search(setting.before[-10:]) is not None
    is_modifier = _CODE_NOUN_AFTER.match(setting.after) is not None
    return (is_whole_heading or is_named or is_modifier) and setting.written in _words_in_code(source)


def _is_being_defined(setting: Setting) -> bool:
    """Return True if an abbreviation stands beside the words that it is short for, and one of the two in brackets."""
    letters = setting.written.lower()
    if not setting.written.isupper() or len(letters) < 2:
        return False
    if setting.before.endswith("(") and setting.after.startswith(")"):
        return _initials(setting.before).endswith(letters)
    parenthesis = _PARENTHESIS_AFTER.match(setting.after)
    return parenthesis is not None and _initials(parenthesis[1]) == letters


def _is_glossed(setting: Setting, entry: Entry) -> bool:
    """Return True if the sentence gives a replacement as the term's other name: "an application, or app for short"."""
    if entry.always or corrects_case(entry):
        return False
    gloss = _GLOSS_AFTER.match(setting.after)
    if gloss is None:
        return False
    rest = setting.after[gloss.end() :]
    return any(re.match(rf"{re.escape(one)}{_GLOSS_END}", rest, re.IGNORECASE) for one in entry.replacements)


def _initials(text: str) -> str:
    """Return the first letter of each word, in lower case."""
    return "".join(re.findall(r"\b\w", text)).lower()


def required_part(setting: Setting, entry: Entry) -> PartOfSpeech | None:
    """Return the part of speech that the term must be here for its entry to apply, or None if any will do."""
    if entry.pos:
        return entry.pos
    if is_phrasal_verb(entry.term) and may_be_noun_and_preposition(setting.before, setting.written, setting.after):
        return "verb"
    return None


def parts_in(setting: Setting, entry: Entry) -> frozenset[Part]:
    """Return the parts of speech that the term may be in its setting."""
    if is_tense(setting.written, entry.term):
        return frozenset(["verb"])
    return possible_parts(setting.before, setting.written, setting.after)


def _is_another_part_of_speech(setting: Setting, entry: Entry) -> bool:
    """Return True if the term is surely not the part of speech that its entry is about."""
    if entry.replacements and is_tense(setting.written, entry.term):
        return entry.pos == "noun" or not _may_give_verb(entry)
    part = required_part(setting, entry)
    if part is None and _gives_verb_for_noun(entry):
        part = "verb"
    return part is not None and part not in parts_in(setting, entry)


def _may_give_verb(entry: Entry) -> bool:
    """Return False if no replacement can take a tense, so that `issue = problem` says nothing of "issued"."""
    return entry.pos == "verb" or any(can_be(replacement, "verb") for replacement in entry.replacements)


def _gives_verb_for_noun(entry: Entry) -> bool:
    """Return True for an entry like `login = sign in`, which is about the noun's misuse as a verb."""
    if entry.always or not entry.replacements:
        return False
    return all(map(is_phrasal_verb, entry.replacements)) and is_phrasal_noun(entry.term)
