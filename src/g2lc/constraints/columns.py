"""Which request field a row's column holds, or was plainly meant to hold."""

import difflib
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pydantic import ValidationError

from g2lc.constraints.fields import FIELDS, RequestFields
from g2lc.errors import LimitError, RequestError
from g2lc.text.cells import NO_VALUE

# Near a field, but common.
_OWN_COLUMNS = (
    "words nwords numwords resource order orderid best novel novels chars nchars numchars introduction construction"
).split()
_MOST, _FEWEST = "(?:max|maximum|most|atmost|upto|limit)", "(?:min|minimum|fewest|atleast)"
_ITEMS = "(?:words?|terms?|phrases?|keywords?|marks|wordsormarks|list)"
_CHARACTERS, _LENGTH = "(?:chars?|characters?|letters)", "(?:length|len|count|size)"
_BANNED = "(?:banned|forbidden|prohibited|blocked|disallowed|excluded?|negative|avoid(?:ed)?|taboo)"


def _bound(bound: str, unit: str) -> str:
    counted = f"(?:numberof|noof|num|{_LENGTH}(?:in)?)?{unit}{_LENGTH}?"
    return f"{bound}{counted}|{counted}{bound}"


# Other names for a field, in small letters and with no spaces.
_MEANINGS = {
    "max_chars": f"{_bound(_MOST, _CHARACTERS)}|{_bound(_MOST, '(?:length|len)')}",
    "min_chars": f"{_bound(_FEWEST, _CHARACTERS)}|{_bound(_FEWEST, '(?:length|len)')}",
    "max_words": _bound(_MOST, "words?"),
    "min_words": _bound(_FEWEST, "words?"),
    "max_sentences": _bound(_MOST, "sentences?"),
    "avoid": f"{_BANNED}{_ITEMS}|{_ITEMS}(?:toavoid|toban|toexclude|nottouse)|(?:donot|dont|never|mustnot)"
    "(?:use|say|include|contain|mention)|blacklist|blocklist|denylist",
    "keywords": f"(?:required|mandatory|musthave|include){_ITEMS}|{_ITEMS}to(?:use|include)"
    "|must(?:use|include|contain|mention)",
    "prefix": "(?:must)?(?:starts?|begins?)with",
    "suffix": "(?:must)?ends?with",
    "n_best": "(?:numberof|howmany|num|n)(?:options|variants|variations|alternatives)",
}


def field_named(name: object) -> str | None:
    """The field that a column is: "Max words" is `max_words`."""
    plain = "_".join(re.sub("[-\u200b\ufeff]", " ", str(name).lower()).split())
    return plain if plain in FIELDS else None


@lru_cache(maxsize=1024)
def _meant(name: str, fields: tuple[str, ...]) -> str | None:
    plain, bare = (re.sub(r"[^a-z0-9]", "", text) for text in (name, re.sub(r"\([^()]*\)", "", name)))
    if plain in _OWN_COLUMNS:
        return None
    spellings = {field.replace("_", ""): field for field in fields}
    close = difflib.get_close_matches(plain, spellings, 1, cutoff=0.8)
    for field, pattern in _MEANINGS.items():
        if re.fullmatch(pattern, plain) and plain not in spellings:
            return field
    # `sources` is a slip, but `source_id` and `keywords2` are columns of their own.
    if close and plain.removeprefix(close[0]) in (plain, "", "s", "es", "ed", "ion"):
        return spellings[close[0]]
    # "Avoid (optional)" is a rule with a remark, but "Source (old)" is another text.
    return _meant(bare, fields) if bare != plain and bare not in ("source", "instruction") else None


@dataclass(frozen=True)
class Columns:
    """What the columns of a run's rows mean."""

    fields: Collection[str] = tuple(FIELDS)  # the request fields that are read
    own: Collection[str] = ()  # columns that an instruction or a rule of the user's names, and so are no slips
    model: type[RequestFields] = RequestFields
    task: str | None = None  # that refuses any other field. With none, those are passed over

    def misspelt(self, name: object) -> str | None:
        """The field that a column plainly means (`maxwords`, "Character limit"), if it is no field itself."""
        if field_named(name) or name in self.own:
            return None
        return _meant(str(name)[:100].lower(), tuple(sorted(self.fields)))


def read_fields(row: Mapping[Any, Any], columns: Columns | None = None) -> dict[str, Any]:
    """The request fields that a row states, checked and normalised. Its other columns are passed over."""
    columns = columns or Columns()
    named = set(map(field_named, row))
    stated: dict[str, Any] = {}
    for name, value in row.items():
        field = field_named(name)
        if field is None:
            is_switch = name == "order" and str(value).lower() == "true" and name not in columns.own
            meant = "ordered" if is_switch else columns.misspelt(name)
            if meant and meant not in named:
                raise RequestError(f"unknown field {name!r}; did you mean {meant!r}?", name)
        elif is_blank(field, value):
            continue
        elif field in stated:
            raise RequestError(f"the field {field!r} is given twice", field)
        elif field in columns.fields:
            stated[field] = value
        elif columns.task and field not in map(field_named, columns.own):
            raise RequestError(f"the task {columns.task} takes no {field}", field)
    try:
        checked = columns.model.model_validate(stated)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["ctx"]["error"]  # each field's type words its own refusals
        kind = LimitError if isinstance(cause, LimitError) else RequestError
        raise kind(str(cause), str(first["loc"][0])) from None
    return {field: getattr(checked, field) for field in stated}


def is_blank(field: str, value: object) -> bool:
    """Whether a cell is empty. Among numbers and truths, `NA` is how R writes that; elsewhere it is a word."""
    if isinstance(value, str):
        return value.strip().lower() in (NO_VALUE if FIELDS[field].metavar in (None, "N", "0..1") else ("",))
    return value is None or (isinstance(value, float) and math.isnan(value))
