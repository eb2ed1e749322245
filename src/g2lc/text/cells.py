"""Lists and numbers as people type them in a spreadsheet cell or on a line."""

import ast
import json
import re
import unicodedata
from typing import Any

from g2lc.errors import RequestError
from g2lc.text.sentence import is_mark, straightened

NO_VALUE = ("", "na", "n/a", "nan", "null", "none")  # an empty cell among numbers, as programs write it
LIST_MARKER = re.compile(
    r"(?m)^[ \t]*+(?:[-*+–◦▪‣•][ \t]++(?=\S)|•(?=\w)|\(?(?:\d{1,6}[.)]|[a-z]\))(?:[ \t]++|(?=[a-z]{2})))"
)
UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]|(?<![^\0-~])[\u200c\u200d]")
_PATTERN = re.compile(r"\\[bsdw](?![a-z]{2})|^\\b|\(\?|[a-z]\?[a-z]+$|\w\.[*+](?!\w)|\([\w ]*+\|[\w |]*+\)|[a-z]{3}\*$")

_QUOTED = r"""(?:["“”„«] *+[^"“”«»]++["“”»]|(?<!\w)(?:['‘] *+(?:[^'‘’]|(?<=\w)['’](?=\w))++['’]|`[^`]++`)(?!\w))"""
_COMMA_IN_NUMBER = r"(?<=\d),(?=\d{3}(?!\d))"  # that of $1,250
# One of an item's alternatives. Quotes hold it together only if they stand round all of it.
_ALTERNATIVE = rf"(?: *+{_QUOTED} *+(?=[,，|]|$)|(?:{_COMMA_IN_NUMBER}|[^,，|])*+)"
_ITEM = re.compile(rf"({_ALTERNATIVE}(?:\|{_ALTERNATIVE})*+)(?:[,，]|$)")
_SEMICOLON_BETWEEN_WORDS = re.compile(r"\w; \w")
_TAB_BETWEEN_WORDS = re.compile(r"\w *+\t\s*+\w")
_BRACKETED_LIST = re.compile(r"\[([^\[\],]++,[^\[\]]*+)\]|\(([^(),]++,[^()]*+)\)")

_PYTHON_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_PYTHON_STRINGS = re.compile(rf"\[(?:\s*+(?:{_PYTHON_STRING})\s*+,?)++\s*\]")
_PYTHON_LIST = re.compile(r"\[[\s\[]*+'.*\]")


def tidied(phrase: str) -> str:
    """Return a phrase with single spaces, and without the invisible characters that come along with pasted text."""
    return " ".join(_INVISIBLE.sub("", phrase).split())


def unquoted(item: str) -> str:
    """Return an item without the quotes that stand round all of it, if there are any."""
    return item[1:-1] if re.fullmatch(_QUOTED, item) else item


def is_pattern(phrase: str) -> bool:
    """Return whether a phrase is plainly a regular expression or has a wildcard, and so would match nothing."""
    return _PATTERN.search(phrase) is not None


def split_cell(cell: str) -> list[Any]:
    """Return the phrases of a list that was typed in one cell. An item with alternatives is a list of them.

    The list is split at commas and line breaks, and nowhere else. A comma in quotes or in a number such as 1,250 does
    not split it. Bullets and numbers that start its lines are left out. A list in JSON or Python is read as that.
    """
    cell = _INVISIBLE.sub("", cell).strip()
    if cell.startswith("["):
        items = literal_list(cell)
        if items is not None:
            return items
    bracketed = _BRACKETED_LIST.fullmatch(cell)
    if bracketed:
        cell = bracketed[1] or bracketed[2]
    for line in cell.splitlines():
        _refuse_other_separator(LIST_MARKER.sub("", line), _TAB_BETWEEN_WORDS)
    lines = [tidied(line) for line in cell.splitlines()]
    if len(lines) > 1:
        lines = [LIST_MARKER.sub("", line) for line in lines]
    return [split_alternatives(item) for line in lines for item in _split_line(line)]


def split_bans(argument: str) -> list[Any]:
    """Return the bans in one argument of a command or a call: those of a list, or else the argument itself."""
    is_list = any(separator in argument for separator in ",，\n")
    items = split_cell(argument) if is_list else []
    if items:
        return items
    _refuse_other_separator(argument, _TAB_BETWEEN_WORDS)
    _refuse_other_separator(argument, _SEMICOLON_BETWEEN_WORDS)
    return [split_alternatives(argument)]


def _split_line(line: str) -> list[str]:
    """Return the items between a line's commas. A comma that stands alone is an item."""
    if line in (",", "，"):
        return [line]
    items = [match[1].strip() for match in _ITEM.finditer(line.rstrip(",，"))]
    if is_mark(line) and re.search(r"(?:^|, ?),", re.sub(_QUOTED, "x", line)):
        raise RequestError(f'in the list {line[:60]!r}, a comma may be an item or a separator; as an item, write ","')
    for item in items:
        _refuse_other_separator(item, _SEMICOLON_BETWEEN_WORDS)
    return [item for item in items if item]


def literal_list(cell: str) -> list[Any] | None:
    """Return the items of a list in JSON or as pandas writes it, or None if the cell is no such list."""
    try:
        if _PYTHON_STRINGS.fullmatch(cell) and "'" in cell:  # an array has no commas, so its strings are read singly
            return [ast.literal_eval(item) for item in re.findall(_PYTHON_STRING, cell)]
        if _PYTHON_LIST.fullmatch(cell):
            return list(ast.literal_eval(cell))
        return list(json.loads(cell if '"' in cell else straightened(cell)))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None


def split_alternatives(item: str) -> str | list[str]:
    """Return the alternatives of "this|that", or else the item itself without its quotes."""
    item = item.strip()
    options = [option.strip() for option in item.split("|")]
    if len(options) == 1 or not all(options) or unquoted(item) != item or is_pattern(item):
        return unquoted(item)
    return [unquoted(option) for option in options]


def _refuse_other_separator(item: str, separator: re.Pattern[str]) -> None:
    """Refuse what may be a list, as "very; just" is. As one phrase, it would be a ban that never matches."""
    if separator.search(re.sub(_QUOTED, "x", item)):
        raise RequestError(
            f"{item[:60]!r} may be one phrase or a list; put commas between the items of a list, "
            "or 'single quotes' round one phrase"
        )


def read_number(cell: str) -> float | None:
    """Return a number from 0 up, perhaps in groups of thousands or with zeros after a decimal comma.

    Return None for anything else, and for "1.000", which is one in English and a thousand in German.
    """
    text = " ".join(unicodedata.normalize("NFKC", cell).split())
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
        return None
    if re.fullmatch(r"[1-9]\d{0,2}([, '’]\d{3})+(\.0+)?", text):
        text = re.sub("[, '’]", "", text)
    text = re.sub(r",0{1,2}$", "", text)
    return float(text) if re.fullmatch(r"\+?\d++(\.\d*+)?([eE]\+?\d\d?)?", text) else None


def read_share(cell: str) -> float | None:
    """Return a number from 0 to 1, perhaps with a decimal comma or in per cent, or else None."""
    plain = unicodedata.normalize("NFKC", cell).strip().replace(",", ".")
    number = re.fullmatch(r"((?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d+)?) ?(%?)", plain)
    if not number:
        return None
    share = float(number[1]) / (100 if number[2] else 1)
    return share if share <= 1 else None
