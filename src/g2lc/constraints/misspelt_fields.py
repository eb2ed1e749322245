"""Finds the request field that a column was meant to be.

Unknown columns pass through to the output, so a rule under a wrong name would be lost in silence. Such a column is
never read as the field: it is refused, with the right name.
"""

import difflib
import re
from collections.abc import Collection
from functools import lru_cache

_LONGEST_NAME = 100  # more of a name is not compared
_LEAST_SIMILARITY = 0.8
_ENDINGS = ("", "s", "es", "ed", "ion")  # a field's name with one of these is a slip; with any other, a new name

# All names below are in lower case, with nothing but letters and digits.
# These are spelt much like a field, but are common names for a user's own columns.
_ORDINARY_COLUMNS = (
    "words nwords numwords resource order orderid best novel novels chars nchars numchars introduction construction"
).split()

_MOST = "(?:max|maximum|most|atmost|upto|limit)"
_FEWEST = "(?:min|minimum|fewest|atleast)"
_ITEMS = "(?:words?|terms?|phrases?|keywords?|marks|wordsormarks|list)"
_CHARACTERS = "(?:chars?|characters?|letters)"
_LENGTH = "(?:length|len|count|size)"
_BANNED = "(?:banned|forbidden|prohibited|blocked|disallowed|excluded?|negative|avoid(?:ed)?|taboo)"


def _bound(bound: str, unit: str) -> list[str]:
    """Return the patterns for a bound on a unit, such as "maxwordcount" and "wordlimit"."""
    counted = f"(?:numberof|noof|num|{_LENGTH}(?:in)?)?{unit}{_LENGTH}?"
    return [bound + counted, counted + bound]


_OTHER_NAMES = {
    "max_chars": [*_bound(_MOST, _CHARACTERS), *_bound(_MOST, "(?:length|len)")],
    "min_chars": [*_bound(_FEWEST, _CHARACTERS), *_bound(_FEWEST, "(?:length|len)")],
    "max_words": _bound(_MOST, "words?"),
    "min_words": _bound(_FEWEST, "words?"),
    "max_sentences": _bound(_MOST, "sentences?"),
    "avoid": [
        f"{_BANNED}{_ITEMS}",
        f"{_ITEMS}(?:toavoid|toban|toexclude|nottouse)",
        "(?:donot|dont|never|mustnot)(?:use|say|include|contain|mention)",
        "(?:black|block|deny)list",
    ],
    "keywords": [
        f"(?:required|mandatory|musthave|include){_ITEMS}",
        f"{_ITEMS}to(?:use|include)",
        "must(?:use|include|contain|mention)",
    ],
    "prefix": ["(?:must)?(?:starts?|begins?)with"],
    "suffix": ["(?:must)?ends?with"],
    "n_best": ["(?:numberof|howmany|num|n)(?:options|variants|variations|alternatives)"],
}


def intended_field(column: str, fields: Collection[str]) -> str | None:
    """Return the field that a column's name is a misspelling of, or another name for. Otherwise return None."""
    return _intended_field(column[:_LONGEST_NAME].lower(), tuple(sorted(fields)))


@lru_cache(maxsize=1024)
def _intended_field(column: str, fields: tuple[str, ...]) -> str | None:
    name = _letters_and_digits(column)
    if name in _ORDINARY_COLUMNS:
        return None
    field = _field_by_other_name(name) or _field_by_spelling(name, fields)
    if field:
        return field
    # "Avoid (optional)" is a rule with a remark, but "Source (old)" is another text.
    without_remark = _letters_and_digits(re.sub(r"\([^()]*\)", "", column))
    if without_remark in (name, "source", "instruction"):
        return None
    return _intended_field(without_remark, fields)


def _letters_and_digits(text: str) -> str:
    return re.sub("[^a-z0-9]", "", text)


def _field_by_other_name(name: str) -> str | None:
    """Return the field that a name such as "characterlimit" stands for."""
    for field, patterns in _OTHER_NAMES.items():
        if any(re.fullmatch(pattern, name) for pattern in patterns):
            return field
    return None


def _field_by_spelling(name: str, fields: Collection[str]) -> str | None:
    """Return the field that is spelt nearly as a name is. `sources` is a slip, but `source_id` is not."""
    by_spelling = {field.replace("_", ""): field for field in fields}
    close = difflib.get_close_matches(name, by_spelling, n=1, cutoff=_LEAST_SIMILARITY)
    if not close:
        return None
    spelling = close[0]
    if name.startswith(spelling) and name.removeprefix(spelling) not in _ENDINGS:
        return None
    return by_spelling[spelling]
