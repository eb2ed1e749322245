"""The ways to fix one find where it stands: its term replaced, with the grammar round it, or a banned word deleted."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from g2lc.glossary.casing import corrects_case
from g2lc.glossary.entries import Entry
from g2lc.style.deleting import deletion_of
from g2lc.style.exemptions import parts_in
from g2lc.style.finding import Find
from g2lc.style.punctuating import punctuated
from g2lc.style.setting import Setting
from g2lc.text.changes import Change, in_order
from g2lc.text.english.agreement import cased_like, possessive_after, renumbered
from g2lc.text.english.articles import article_before
from g2lc.text.english.inflection import FUNCTION_WORDS
from g2lc.text.english.parts_of_speech import can_stand_for, has_determiner, is_phrasal_verb, may_modify_noun
from g2lc.text.english.phrase_forms import (
    COLLECTIVES,
    Reading,
    can_be,
    inflect_phrase,
    inflected_word,
    is_plural,
    is_uncounted,
    plural,
    readings_of,
    singular,
    verb_of,
)
from g2lc.text.english.respelling import is_respelling

Option = tuple[Change, ...]  # of the find's sentence

_MOST_OPTIONS = 8
_EITHER_NUMBER = re.compile(r"\((e?s)\)$")  # as style guides write "pilot(s)"
# An object that must stand between a verb and its particle: "turn it off", "turn this off for now".
_PRONOUN_OBJECT = re.compile(
    r"\s+(?:it|them|him|me|us|you|(?:this|these|those|her)(?=\s*(?:[.,;:!?)]|$)|\s+(?:as|by|for|if|in|on|to|when|with)\b))"
    r"(?![\w'’-])",
    re.IGNORECASE,
)
_SEPARABLE_PARTICLES = ("down", "off", "out", "up")
_SEPARABLE_VERBS = ("fill in", "plug in", "put on", "switch on", "turn on", "type in")  # unlike "click on" or "rely on"


def options_for(find: Find) -> list[Option]:
    """Return the ways to fix a find, the likeliest first.

    There is none for a ban that takes a search, nor where each replacement would repeat the word beside it.
    """
    options: list[Option] = []
    for changes in _edits(find):
        option = tuple(replace(change, rule=find.rule) for change in in_order(changes))
        if option and option not in options:
            options.append(option)
    return options[:_MOST_OPTIONS]


def _edits(find: Find) -> Iterable[list[Change]]:
    """Return the changes for each way to fix a find. Some may be empty, or the same as others."""
    if find.entry and find.replacements:
        return _replacements(find, find.entry)
    return [deletion_of(find.setting)]


def possible_replacements(find: Find) -> list[str]:
    """Return a find's replacements, without those that surely cannot be the term's part of speech where it stands."""
    if find.entry is None or find.entry.always:
        return list(find.replacements)
    return [one for one in find.replacements if can_stand_for(one, find.setting.before, find.text)]


def _replacements(find: Find, entry: Entry) -> Iterator[list[Change]]:
    """Yield the changes for each form of each replacement."""
    forms = [form for replacement in possible_replacements(find) for form in _forms(find, entry, replacement)]
    trimmed = [_without_stutter(find.setting, form) for form in forms]
    usable = [form for form in trimmed if form]
    if entry.always and not usable:
        usable = forms
    for form in usable:
        yield from _with_grammar(find, entry, form)


def _forms(find: Find, entry: Entry, replacement: str) -> list[str]:
    """Return a replacement in each form that the term may have where it stands, the likeliest first."""
    either = _EITHER_NUMBER.search(replacement)
    if either:
        stem = replacement[: either.start()]
        return [stem + either[1] if is_plural(find.text) else stem]
    if find.inflected is not None:
        return _inflected(replacement, _term_readings(find, entry))
    is_asked_about = not (entry.always or is_respelling(entry.term, replacement))
    if is_asked_about and is_uncounted(find.text) and can_be(replacement, "noun"):
        if has_determiner(find.setting.before) or may_modify_noun(find.setting.after):
            return [replacement, plural(replacement)]
        return [plural(replacement)]  # "adds functionality" becomes "adds features"
    if entry.origin != "glossary":
        return _forms_for_pattern(find, replacement)
    return [replacement]


def _term_readings(find: Find, entry: Entry) -> list[Reading]:
    """Return the forms that an inflected term may be, without those that its entry or its neighbours rule out."""
    word, base = inflected_word(find.text, entry.term)
    readings = readings_of(word, base, find.setting.before)
    parts = {entry.pos} if entry.pos else parts_in(find.setting, entry)
    return [reading for reading in readings if reading.part in parts] or readings


def _inflected(replacement: str, readings: list[Reading]) -> list[str]:
    """Return the replacement in those of the forms that the dictionary has for it, or else in all of them."""
    listed = [reading for reading in readings if can_be(replacement, reading.part)]
    forms = [form for reading in listed or readings for form in inflect_phrase(replacement, reading)]
    return forms or [replacement]


def _forms_for_pattern(find: Find, replacement: str) -> list[str]:
    """Return the forms of a Vale rule's replacement. Such a rule gives one for all, as in "disabled?: turn off"."""
    written = find.text.lower()
    verb = verb_of(written) if written.endswith(("ed", "ing")) else None
    first_word = replacement.split()[0]
    if verb and verb_of(first_word) == first_word:
        readings = readings_of(written, verb, find.setting.before)
        return _inflected(replacement, [reading for reading in readings if reading.part == "verb"])
    if is_plural(replacement) and not is_plural(written):  # "chapter: pages"
        return [singular(replacement), replacement]
    return [replacement]


def _stem(word: str) -> str:
    """Return a word in lower case without a plural's -s, or "" for a function word, which may be repeated."""
    word = word.lower()
    return "" if word in FUNCTION_WORDS else word.removesuffix("s")


def _stems(text: str) -> set[str]:
    """Return the stems of a text's words."""
    return {_stem(word) for word in re.findall(r"\w+", text)} - {""}


def _without_stutter(setting: Setting, form: str) -> str | None:
    """Return a form without a word that is beside it already: "CLI tool" takes "command-line".

    The result is None if a neighbour would still be repeated, as in "command-line tool command" or "tool toolkit".
    """
    before = _stem(re.split(r"\W", setting.before[-40:].removesuffix(" "))[-1])
    after = _stem(re.split(r"\W", setting.after.removeprefix(" "), maxsplit=1)[0])
    neighbours = {before, after} - _stems(setting.written) - {""}
    words = form.split(" ")
    if len(words) > 1 and after in neighbours and _stem(words[-1]) == after:
        words.pop()
    if len(words) > 1 and before in neighbours and _stem(words[0]) == before:
        words.pop(0)
    trimmed = " ".join(words)
    last = _stem(words[-1])
    is_echoed = after in neighbours and len(last) > 3 and after.startswith(last)
    if is_echoed or not neighbours.isdisjoint(_stems(trimmed)):
        return None
    return trimmed


def _with_grammar(find: Find, entry: Entry, form: str) -> Iterator[list[Change]]:
    """Yield the changes that put a form in the term's place. There are several if its number is not the term's."""
    setting = find.setting
    new = _styled(setting, entry, form)
    own = _round_pronoun(setting, new) or punctuated(setting, new)
    own += possessive_after(setting.sentence, setting.start, setting.stop, new)
    article = article_before(setting.sentence, setting.start, new)
    if find.inflected is not None or not _may_change_number(setting.written, form):
        yield [*own, *article]
        return
    for changes in renumbered(setting.sentence, setting.start, setting.stop):
        has_new_determiner = any(change.start < setting.start for change in changes)
        if has_new_determiner:
            yield [*own, *changes]
        else:
            yield [*own, *changes, *article]


def _styled(setting: Setting, entry: Entry, form: str) -> str:
    """Return a form with the capitals and the apostrophes that its place asks for."""
    keeps_own_case = corrects_case(entry) and (setting.written.isupper() or not setting.opens)
    if not keeps_own_case:
        form = cased_like(form, setting.written, entry.term, setting.opens, setting.in_title)
    if "’" in setting.sentence and "'" not in setting.sentence:
        form = form.replace("'", "’")
    return form


def _round_pronoun(setting: Setting, new: str) -> list[Change]:
    """Return the changes that put a phrasal verb round its object, as "disable it" becomes "turn it off", or none."""
    pronoun = _PRONOUN_OBJECT.match(setting.after)
    if not pronoun or not is_phrasal_verb(new):
        return []
    verb, particle = new.split()
    is_separable = particle.lower() in _SEPARABLE_PARTICLES or f"{verb_of(verb)} {particle.lower()}" in _SEPARABLE_VERBS
    if not is_separable or verb_of(verb) is None:
        return []
    return [Change(setting.start, setting.written, verb), Change(setting.stop + pronoun.end(), "", f" {particle}")]


def _may_change_number(written: str, form: str) -> bool:
    """Return True if the words that agree with a term may have to change when this form replaces it."""
    if not written.replace(" ", "").isalpha() or is_respelling(written, form):
        return False
    return is_plural(written) != is_plural(form) or written.lower() in COLLECTIVES
