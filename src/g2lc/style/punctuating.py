"""The full stop and the commas that change with a replaced term, as from "etc." to "and so on"."""

import re

from g2lc.style.setting import Setting
from g2lc.text.changes import Change
from g2lc.text.english.inflection import is_function_word

# Abbreviations that lead to further words, so that their full stop never ends a sentence.
_LEADING = re.compile(r"(?i)e\.g\.|i\.e\.|vs?\.|cf\.|viz\.|approx\.|a\.k\.a\.|incl\.|esp\.|dr\.|mrs?\.|ms\.|prof\.")
_LATIN_CONNECTIVE = re.compile(r"(?i)(?:e\.? ?g|i\.? ?e|viz)\.?,?")
_SET_OFF = frozenset(["for example", "for instance", "in other words", "namely", "that is", "that is to say"])
_NOT_SET_OFF = frozenset(["including", "like", "meaning", "or", "such as", "which is"])
_NEXT_CAPITALISED = re.compile(r"""["”’)]*\s+["“‘(]?([A-Z][\w'’]*)""")
_NO_MARK_BEFORE = re.compile(r"[^\s,;:.!?(\[—–-]\s$")
_NO_MARK_AFTER = re.compile(r"\s+[^\s,;:)\]—–]")


def punctuated(setting: Setting, new: str) -> list[Change]:
    """Return the change of the term to `new`, with those of the marks beside it."""
    if _LATIN_CONNECTIVE.fullmatch(setting.written):
        bare = new.removesuffix(",")
        if bare.lower() in _SET_OFF:
            return _set_off_by_commas(setting, bare)
        if bare.lower() in _NOT_SET_OFF and setting.after.startswith(","):
            return [Change(setting.start, setting.written + ",", bare)]
    if new.endswith(",") and setting.after.startswith(","):
        new = new.removesuffix(",")
    return [Change(setting.start, setting.written, _spaced(setting, _with_full_stop(setting, new)))]


def _spaced(setting: Setting, new: str) -> str:
    """Return `new` with a space where it takes a mark's place beside a word or a number: "5%" becomes "5 percent"."""
    if not setting.written[0].isalnum() and new[:1].isalnum() and setting.before[-1:].isalnum():
        new = " " + new
    if not setting.written[-1].isalnum() and new[-1:].isalnum() and setting.after[:1].isalnum():
        new += " "
    return new


def _set_off_by_commas(setting: Setting, new: str) -> list[Change]:
    """Return the changes that put `new` in the term's place, with a comma on each side that has no mark yet."""
    changes = []
    if _NO_MARK_BEFORE.search(setting.before[-2:]):
        changes.append(Change(setting.start - 1, setting.before[-1], "," + setting.before[-1]))
    if _NO_MARK_AFTER.match(setting.after):
        new += ","
    changes.append(Change(setting.start, setting.written, new))
    return changes


def _with_full_stop(setting: Setting, new: str) -> str:
    """Return `new` so that its sentence keeps exactly one full stop, which may also be an abbreviation's."""
    if new.endswith("."):
        is_doubled = setting.after.startswith(".") and not setting.after.startswith("..")
        return new.removesuffix(".") if is_doubled else new
    return new + "." if _ends_sentence(setting) else new


def _ends_sentence(setting: Setting) -> bool:
    """Return True if the term is an abbreviation whose full stop is also its sentence's."""
    written = setting.written
    if not written.endswith(".") or _LEADING.fullmatch(written):
        return False
    if not setting.after.strip('"”’'):
        return len(setting.sentence.split()) > len(written.split())
    following = _NEXT_CAPITALISED.match(setting.after)
    if not following:
        return False
    is_part_of_name = written[0].isupper() and not is_function_word(following[1])  # "St. Mary"
    return not is_part_of_name
