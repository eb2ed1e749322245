"""Reading a request's fields from a row: each is checked, normalised and held to its limit."""

import difflib
import math
import re
import reprlib
from collections.abc import Callable, Collection, Mapping
from typing import Any, NamedTuple

from g2lc import limits
from g2lc.constraints.cells import NO_VALUE, read_share, split_cell
from g2lc.constraints.glossary import Glossary
from g2lc.errors import LimitError, RequestError
from g2lc.text.sentence import count_words, is_mark

# Near a field, but common.
_OWN_COLUMNS = ("words", "nwords", "numwords", "resource", "order", "orderid", "best", "novel", "novels")
_TRUTH = {"true": True, "yes": True, "y": True, "1": True, "false": False, "no": False, "n": False, "0": False}
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\ufeff"))


def field_named(name: object, later: Collection[str] = ()) -> str | None:
    """The field that a column means: "Max words" is `max_words`. Of the `LATER` fields, only those that are given."""
    plain = re.sub(r"[\s-]+", "_", str(name).strip().lower())
    return plain if plain in FIELDS and (plain not in LATER or plain in later) else None


def field_misspelt(name: object, later: Collection[str] = ()) -> str | None:
    """The field that a column is a slip away from (`keyword`, `maxwords`), if it is no field itself."""
    plain = re.sub(r"[^a-z0-9]", "", str(name).lower())
    spellings = [spelling for spelling, field in _SPELLINGS.items() if field not in LATER or field in later]
    close = difflib.get_close_matches(plain, spellings, 1, cutoff=0.8)
    if not close or field_named(name, LATER) or plain in _OWN_COLUMNS:
        return None
    # `sources` is a slip, but `source_id` and `keywords2` are columns of their own.
    return _SPELLINGS[close[0]] if plain.removeprefix(close[0]) in (plain, "", "s", "es", "ed", "ion") else None


def _is_blank(field: str, value: object) -> bool:
    """Where text is wanted, `NA` is a word. Where a number or a truth is, it is how R writes an empty cell."""
    if isinstance(value, str):
        return value.strip().lower() in (NO_VALUE if FIELDS[field].read in (_number, _share, _truth) else ("",))
    return value is None or (isinstance(value, float) and math.isnan(value))


def read_fields(row: Mapping[Any, Any], later: Collection[str] = (), others: Collection[str] = ()) -> dict[str, Any]:
    """The request fields that a row states, checked and normalised. Its other columns are passed over.

    Of the `LATER` fields, only those in `later` are read. The columns in `others` are known to be no slips.
    """
    stated: dict[str, Any] = {}
    named = {field_named(name, later) for name in row}
    for name, value in row.items():
        field = field_named(name, later)
        if field is None:
            meant = "ordered" if name == "order" and str(value).lower() == "true" else field_misspelt(name, later)
            if meant and meant not in named and name not in others:
                raise RequestError(f"unknown field {name!r}; did you mean {meant!r}?")
        elif not _is_blank(field, value):
            if field in stated:
                raise RequestError(f"the field {field!r} is given twice")
            long = field == "source" and "glossary" in later and "toward" in later  # a revision takes a document
            stated[field] = _document(field, value) if long else FIELDS[field].read(field, value)
    return stated


def _text(field: str, value: object, limit: int = limits.TEXT_CHARACTERS) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise RequestError(f"{field} must be text, not {reprlib.repr(value)}")
    text = str(value)
    if bad := _UNPRINTABLE.search(text):
        raise RequestError(f"{field} holds the unprintable character U+{ord(bad[0]):04X}")
    _at_most(f"characters in {field}", len(text), limit)
    words = (word for word in text.split() if "://" not in word and limit == limits.TEXT_CHARACTERS)
    _at_most(f"characters in a word of {field}", max(map(len, words), default=0), limits.PHRASE_CHARACTERS)
    return text


def _document(field: str, value: object) -> str:
    return _text(field, value, limits.DOCUMENT_CHARACTERS)


def _glossary(field: str, value: object) -> Glossary:
    return value if isinstance(value, Glossary) else Glossary.of(value)


def _at_most(what: str, count: int, limit: int) -> int:
    if count > limit:
        raise LimitError(f"too many {what}: {count:,}, and the limit is {limit:,}")
    return count


def _source(field: str, value: object) -> str:
    text = _text(field, value)
    _at_most("words in source", len(text.split()), limits.SOURCE_WORDS)
    return text


def _affix(field: str, value: object) -> str:
    text = _text(field, value)
    _at_most(f"words in {field}", len(text.split()), limits.SENTENCE_WORDS)
    return text.strip()


def _phrase(field: str, value: object) -> str:
    phrase = " ".join(_text(f"each item of {field}", value).translate(_INVISIBLE).split())
    if not phrase:
        raise RequestError(f"{field} holds an empty item")
    _at_most(f"characters in an item of {field}", len(phrase), limits.PHRASE_CHARACTERS)
    return phrase


def _groups(field: str, value: object, limit: int) -> list[tuple[str, ...]]:
    if isinstance(value, str):
        value = value.split() if field == "avoid" and is_mark(value) and "[" not in value else split_cell(value)
    elif isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    items = value if isinstance(value, list | tuple) else [value]
    _at_most(f"items in {field}", len(items), limit)
    groups = [item if isinstance(item, list | tuple) else [item] for item in items]
    for group in groups:
        if not _at_most(f"alternatives in {field}", len(group), limits.ALTERNATIVES):
            raise RequestError(f"{field} holds an empty list of alternatives")
    return [tuple(dict.fromkeys(_phrase(field, item) for item in group)) for group in groups]


def _keywords(field: str, value: object) -> tuple[tuple[str, ...], ...]:
    groups = _groups(field, value, limits.KEYWORDS)
    _at_most("words in keywords", sum(max(map(count_words, group)) for group in groups), limits.SENTENCE_WORDS)
    return tuple(groups)


def _avoid(field: str, value: object) -> tuple[str, ...]:
    return tuple(dict.fromkeys(phrase for group in _groups(field, value, limits.AVOID) for phrase in group))


def _truth(field: str, value: object) -> bool:
    truth = _TRUTH.get(str(value).strip().lower().removesuffix(".0"))
    if truth is None:
        raise RequestError(f"{field} must be true or false, not {reprlib.repr(value)}")
    return truth


def _number(field: str, value: object) -> int:
    low, high = {
        "min_words": (0, limits.SOURCE_WORDS),
        "min_chars": (0, limits.TEXT_CHARACTERS),
        "n_best": (1, limits.N_BEST),
    }.get(field, (1, 10**6))
    text = re.sub(r",0{1,2}$", "", str(value).strip())  # a decimal comma
    number = float(text) if re.fullmatch(r"\+?\d+(\.\d*)?([eE]\+?\d\d?)?", text) else math.nan
    if not (low <= number <= high and number.is_integer()):
        kind = LimitError if number > high else RequestError
        raise kind(f"{field} must be a whole number from {low} to {high:,}, not {reprlib.repr(value)}")
    return int(number)


def _share(field: str, value: object) -> float:
    if (share := read_share(str(value))) is None:
        raise RequestError(f"{field} must be a number from 0 to 1, not {reprlib.repr(value)}")
    return share


class Field(NamedTuple):
    """A request field: how its value is read, and how its flag is described."""

    read: Callable[[str, object], Any]
    metavar: str | None  # None for a switch
    help: str


FIELDS = {
    "source": Field(_source, "TEXT", "the text"),
    "keywords": Field(_keywords, "WORD", "must occur, as typed: a word, 'a phrase', or 'this|that'"),
    "avoid": Field(_avoid, "WORD", "must not occur, in any case: a word, a phrase or a mark"),
    "ordered": Field(_truth, None, "the keywords occur in the order given"),
    "inflect": Field(_truth, None, "any inflection counts, for keywords and avoid"),
    "prefix": Field(_affix, "TEXT", "the result starts with exactly this"),
    "suffix": Field(_affix, "TEXT", "the result ends with exactly this"),
    "min_words": Field(_number, "N", "at least this many words"),
    "max_words": Field(_number, "N", "at most this many words"),
    "n_best": Field(_number, "N", "how many different results to give"),
    "novelty": Field(_share, "0..1", "how far the wording moves: 0.2 is a word or so, 0.8 a new sentence"),
    "instruction": Field(_text, "TEXT", "what to write about, or how; a wish, for a prompted model"),
    "min_chars": Field(_number, "N", "at least this many characters, spaces included"),
    "max_chars": Field(_number, "N", "at most this many characters"),
    "max_sentences": Field(_number, "N", "at most this many sentences"),
    "glossary": Field(_glossary, "FILE", "a table of terms and their replacements"),
    "toward": Field(_phrase, "LABEL", "the label that the classifier must give the result"),
    "allow_fewer": Field(_truth, None, "give fewer than --n-best results rather than poor ones"),
}
# The fields that release 1 lacked. An older file may have columns of these names that mean something else.
LATER = tuple(FIELDS)[list(FIELDS).index("instruction") :]
_SPELLINGS = {field.replace("_", ""): field for field in FIELDS}
