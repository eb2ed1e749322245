"""The ways to mend one find where it stands: its term replaced, or a banned word deleted, with the grammar round it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from g2lc.glossary.glossary import corrects_case
from g2lc.style.finding import Find
from g2lc.style.setting import Setting
from g2lc.text.changes import Change, in_order
from g2lc.text.english.agreement import (
    COLLECTIVES,
    cased_like,
    forms_like,
    is_plural,
    possessive_after,
    renumbered,
    singular,
    verb_of,
)
from g2lc.text.english.articles import article_before
from g2lc.text.english.inflection import FUNCTION_WORDS
from g2lc.text.english.senses import has_one_sense, is_respelling, may_simply_go
from g2lc.text.sentence import capitalised

Option = tuple[Change, ...]  # of the find's sentence

_OPTIONS = 8
_LEADING = re.compile(r"(?i)e\.g\.|i\.e\.|vs?\.|cf\.|viz\.|approx\.|a\.k\.a\.|incl\.|esp\.|dr\.|mrs?\.|ms\.|prof\.")
_EITHER_NUMBER = re.compile(r"\((e?s)\)$")  # as style guides write "pilot(s)"


def options_for(find: Find) -> list[Option]:
    """The likeliest first. There is none for a ban that takes a search, or a replacement that would stutter."""
    found = _replaced(find) if find.replacements else _deleted(find.setting)
    ordered = (tuple(replace(change, rule=find.rule) for change in in_order(option)) for option in found)
    return list(islice(dict.fromkeys(ordered), _OPTIONS))


def is_in_doubt(find: Find) -> bool:
    """Whether the term may have a sense here that its replacements do not fit."""
    entry, setting = find.entry, find.setting
    if entry is None or not entry.replacements:
        return True
    if entry.always:
        return False
    if setting.name() == "maybe" and entry.term.islower() and not corrects_case(entry):
        return True
    if all(is_respelling(entry.term, one) for one in entry.replacements):
        return False
    neighbours = {*_stems(setting.before)[-3:], *_stems(setting.after)[:2]}
    repeats = any(neighbours & {*_stems(one)} - {*_stems(entry.term)} - {""} for one in entry.replacements)
    is_glossed = setting.before.endswith("(") and setting.after.startswith(")")
    is_participle = find.inflected is not None and setting.written.lower().endswith("ing")
    return repeats or is_glossed or is_participle or setting.is_compounded or not has_one_sense(entry.term)


def _stems(text: str) -> list[str]:
    """Each word less a plural's s. A function word may be repeated, so it is left empty."""
    return ["" if word in FUNCTION_WORDS else word.removesuffix("s") for word in re.findall(r"\w+", text.lower())]


def _without_stutter(setting: Setting, form: str) -> str | None:
    """The form less a word that is there already: "CLI tool" takes "command-line". None if one would still recur."""
    before = re.search(r"(\w*) ?$", setting.before[-40:])[1]  # type: ignore[index]
    after = re.match(r" ?(\w*)", setting.after)[1]  # type: ignore[index]
    words, own = form.split(" "), {"", *_stems(setting.written)}
    beside = {*_stems(before), *_stems(after)} - own
    if len(words) > 1 and _stems(words[-1]) == _stems(after) and beside.issuperset(_stems(after)):
        words = words[:-1]
    if len(words) > 1 and _stems(words[0]) == _stems(before) and beside.issuperset(_stems(before)):
        words = words[1:]
    return " ".join(words) if beside.isdisjoint(_stems(" ".join(words))) else None


def _forms(find: Find, term: str) -> Iterator[str]:
    written = find.text
    for replacement in find.replacements:
        if either := _EITHER_NUMBER.search(replacement):
            yield replacement[: either.start()] + either[1] * is_plural(written)
        elif find.inflected is None:
            # Vale's rules give one form for all, as in "disabled?: turn off" or "chapter: pages".
            is_pattern = find.entry is not None and find.entry.origin != "glossary"
            lemma = verb_of(written) if is_pattern and written.endswith(("ed", "ing")) else None
            if lemma and verb_of(replacement.split()[0]) == replacement.split()[0]:
                yield from forms_like(replacement, written, lemma, find.setting.before)
            else:
                yield from [singular(replacement)] if is_pattern and is_plural(replacement) > is_plural(written) else ()
                yield replacement
        else:
            ours, theirs = (re.split(r"[\s-]+", phrase) for phrase in (written, term))
            at = -1 if find.inflected else 0
            word = "".join(ours) if len(ours) > len(theirs) else ours[at]
            yield from forms_like(replacement, word, theirs[at], find.setting.before)


def _replaced(find: Find) -> Iterator[list[Change]]:
    setting, entry = find.setting, find.entry
    assert entry is not None
    sentence, start, stop, written = setting.sentence, setting.start, setting.stop, setting.written
    forms = list(_forms(find, entry.term))
    for form in list(filter(None, (_without_stutter(setting, one) for one in forms))) or forms * entry.always:
        is_as_given = corrects_case(entry) and (written.isupper() or not setting.opens)
        new = form if is_as_given else cased_like(form, written, entry.term, setting.opens, setting.in_title)
        new = new.replace("'", "’") if "’" in sentence and "'" not in sentence else new
        own = [_with_stop(setting, new), *possessive_after(sentence, start, stop, new)]
        article = article_before(sentence, start, new)
        is_respelt = is_respelling(written, form) or not written.replace(" ", "").isalpha()
        may_differ = not is_respelt and (is_plural(written) != is_plural(form) or written.lower() in COLLECTIVES)
        if find.inflected is None and may_differ:
            for changes in renumbered(sentence, start, stop):
                has_determiner = any(change.start < start for change in changes)
                yield [*own, *changes, *([] if has_determiner else article)]
        else:
            yield [*own, *article]


def _with_stop(setting: Setting, new: str) -> Change:
    """An abbreviation's full stop may be the sentence's too."""
    written, after = setting.written, setting.after
    if written.endswith(".") and not new.endswith(".") and not _LEADING.fullmatch(written):
        following = re.match(r"""["”’)]*\s+["“‘(]?([A-Z][\w'’]*)""", after)
        is_name = following and written[0].isupper() and following[1].lower() not in (*FUNCTION_WORDS, "i")
        is_last = not after.strip('"”’') and len(setting.sentence.split()) > len(written.split())
        new += "." if is_last or (following and not is_name) else ""
    elif new.endswith(".") and after.startswith(".") and not after.startswith(".."):
        new = new[:-1]
    return Change(setting.start, written, new)


def _deleted(setting: Setting) -> Iterator[list[Change]]:
    """The phrase goes with its space and the commas that set it off, and the next word takes its capital."""
    if not may_simply_go(setting.written, setting.before) or setting.is_compounded:
        return
    sentence, start, stop = setting.sentence, setting.start, setting.stop
    comma_before, rest = re.search(r",?\s+$", setting.before), re.match(r"(,?)\s+(?=\S)", setting.after)
    if rest and (not rest[1] or setting.opens):
        stop += rest.end()
    elif comma_before and not setting.opens:
        start, stop = comma_before.start(), stop + bool(rest and comma_before[0].startswith(","))
    else:
        return
    changes = [Change(start, sentence[start:stop], "")]
    following = re.match(r"\S*", sentence[stop:])[0]  # type: ignore[index]
    if setting.opens and setting.written[0].isupper() and capitalised(following) != following:
        changes.append(Change(stop, following[0], following[0].upper()))
    yield [*changes, *(article_before(sentence, start, following) if following[:1].isalnum() else [])]
