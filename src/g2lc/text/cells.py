"""Lists and numbers as people type them in a spreadsheet cell or on a line."""

import ast
import json
import re
import unicodedata
from itertools import groupby
from typing import Any

from g2lc.errors import RequestError
from g2lc.text.sentence import is_mark, straightened

NO_VALUE = ("", "na", "n/a", "nan", "null", "none")  # an empty cell among numbers, as programs write it
LIST_MARKER = re.compile(
    r"(?m)^[ \t]*+(?:[-*+–◦▪‣•][ \t]++(?=\S)|•(?=\w)|\(?(?:\d{1,6}[.)]|[a-z]\))(?:[ \t]++|(?=[a-z]{2})))"
)
UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff]")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]|(?<![^\0-~])[\u200c\u200d]")
_QUOTED = r"""(?:["“”„«] *+[^"“”«»]++["“”»]|(?<!\w)(?:['‘] *+(?:[^'‘’]|(?<=\w)['’](?=\w))++['’]|`[^`]++`)(?!\w))"""
_NUMBER_COMMA = r"(?<=\d),(?=\d{3}(?!\d))"  # the comma of $1,250
_SEPARATED = re.compile(rf"(?:{_QUOTED}|{_NUMBER_COMMA}|[^,;，\t\n])+")
_SPACED = re.compile(rf"(?:{_QUOTED}|\s?\|\s?|\S)+")
_BRACKETED = re.compile(r"c?\(([^()]*+)\)|\[([^\[\]]*+)\]|\{([^{}]*+)\}")
_NUMBER_IN_LINE = re.compile(r"(?<=\s)\d{1,3}[.)] ")
_LONE_SEPARATOR = re.compile(rf"{_QUOTED}|(?:^|[,;\t\n] ?| (?=[,;]$))(?P<mark>[,;])")
_ANNOTATED = re.compile(r"\w[\w ]{0,40}(?:: \w.{0,100}| \([a-z][^()]{0,100}\))")
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_STRINGS = re.compile(rf"\[(?:\s*+(?:{_STRING})\s*+,?)++\s*\]")
_PYTHON_LIST = re.compile(r"\[[\s\[]*+'.*\]")
_PATTERN = re.compile(r"\\[bsdw](?![a-z]{2})|^\\b|\(\?|[a-z]\?[a-z]+$|\w\.[*+](?!\w)|\([\w ]*+\|[\w |]*+\)|[a-z]{3}\*$")


def tidied(phrase: str) -> str:
    """With single spaces, and without the invisible characters that come along with pasted text."""
    return " ".join(_INVISIBLE.sub("", phrase).split())


def unquoted(item: str) -> str:
    return item[1:-1] if re.fullmatch(_QUOTED, item) else item


def is_pattern(phrase: str) -> bool:
    """Whether it is plainly a regular expression or has a wildcard, and so would match nothing as a phrase."""
    return _PATTERN.search(phrase) is not None


def split_cell(cell: str, bans: bool = False) -> list[Any]:
    """The items of a list that was typed in one cell.

    Commas, semicolons or lines separate items where there are any, and spaces otherwise. Quotes hold a phrase together,
    and `|` separates alternatives. A list in JSON is read as that, and one with numbers or bullets without them.

    Capitalised words in a row are one name, unless they are `bans`: to ban each of them is the safer reading.
    """
    cell = re.sub(r"[^\S\t\n]+", " ", re.sub(r"\r\n?", "\n", _INVISIBLE.sub("", cell))).strip()
    if cell.startswith("[") and (items := _as_list(cell)) is not None:
        return items
    inside = "".join(bracketed.groups("")) if (bracketed := _BRACKETED.fullmatch(cell)) else ""
    cell = inside if "," in inside.strip(", ") and not inside.startswith(",") else cell
    cell = _without_markers(re.sub(r"""(?<=["”’'])\.$""", "", re.sub(r"(?<=\w) [•·] (?=\w)", "\n", cell)))
    if bans and is_mark(cell):
        return [split_alternatives(mark) for piece in _SPACED.findall(cell) for mark in _marks(piece)]
    separated = _SEPARATED.findall(cell)
    if separated == [cell]:
        pieces = _SPACED.findall(cell) if bans else _with_names(_SPACED.findall(cell))
    else:
        pieces = [part for piece in separated for part in _quoted_apart(piece)]
    if bans:
        _refuse_remarks(separated)
        pieces += [mark for mark in _lone_separators(cell) if cell.count(mark) == 1 or f"\n{mark}\n" in f"\n{cell}\n"]
    return [split_alternatives(piece) for piece in pieces if piece.strip()]


def split_bans(argument: str) -> list[Any]:
    """The bans in one argument of a command or a call. Unlike in a cell, spaces separate only marks."""
    is_list = is_mark(argument) or any(mark in argument for mark in ",;\n")
    return (split_cell(argument, bans=True) if is_list else []) or [split_alternatives(argument)]


def _marks(piece: str) -> list[str]:
    """The marks of a piece with no space in it. A comma or a semicolon is one where no other stands before it."""
    return [*_SEPARATED.findall(piece), *_lone_separators(piece)]


def _lone_separators(text: str) -> list[str]:
    return list(dict.fromkeys(match["mark"] for match in _LONE_SEPARATOR.finditer(text) if match["mark"]))


def _refuse_remarks(bans: list[str]) -> None:
    """As in "Banned: very" or "very (filler)", which as phrases would match nothing."""
    if ban := next(filter(_ANNOTATED.fullmatch, map(str.strip, bans)), None):
        raise RequestError(
            f"avoid holds {ban!r}, which may have a label or a remark; delete that, or add quotes", "avoid"
        )


def _without_markers(cell: str) -> str:
    """A numbered or bulleted list as lines. Its first line alone may as well be a list of a dash and a word."""
    if cell.startswith(("1. ", "1) ")) and "\n" not in cell:
        cell = _NUMBER_IN_LINE.sub("\n", cell)
    is_list = "\n" in cell or cell.startswith(("1. ", "1) ", "• "))
    return LIST_MARKER.sub("", cell) + "\n" if is_list else cell


def _quoted_apart(piece: str) -> list[str]:
    """Quoted phrases need no comma between them."""
    parts = _SPACED.findall(piece)
    return parts if all(re.fullmatch(_QUOTED, part) for part in parts) else [piece]


def _with_names(words: list[str]) -> list[str]:
    runs = groupby(words, lambda word: word[0].isupper() and "|" not in word)
    return [item for is_name, run in runs for item in ([" ".join(run)] if is_name else run)]


def _as_list(cell: str) -> list[Any] | None:
    try:
        if _STRINGS.fullmatch(cell) and "'" in cell:  # how pandas writes a list, or without commas an array
            return [ast.literal_eval(item) for item in re.findall(_STRING, cell)]
        if _PYTHON_LIST.fullmatch(cell):
            return list(ast.literal_eval(cell))
        return list(json.loads(cell if '"' in cell else straightened(cell)))
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        return None


def split_alternatives(item: str) -> str | list[str]:
    """The alternatives of "this|that", or else the item itself without its quotes."""
    item = item.strip()
    options = [option.strip() for option in item.split("|")]
    if len(options) == 1 or not all(options) or unquoted(item) != item or is_pattern(item):
        return unquoted(item)
    return list(map(unquoted, options))


def read_number(cell: str) -> float | None:
    """A number from 0 up, perhaps in groups of thousands or with zeros after a decimal comma.

    None for anything else, and for "1.000", which is one in English and a thousand in German.
    """
    text = " ".join(unicodedata.normalize("NFKC", cell).split())
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", text):
        return None
    if re.fullmatch(r"[1-9]\d{0,2}([, '’]\d{3})+(\.0+)?", text):
        text = re.sub("[, '’]", "", text)
    text = re.sub(r",0{1,2}$", "", text)
    return float(text) if re.fullmatch(r"\+?\d++(\.\d*+)?([eE]\+?\d\d?)?", text) else None


def read_share(cell: str) -> float | None:
    """A number from 0 to 1, perhaps with a decimal comma or in per cent. None for anything else."""
    plain = unicodedata.normalize("NFKC", cell).strip().replace(",", ".")
    number = re.fullmatch(r"((?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d+)?) ?(%?)", plain)
    if not number:
        return None
    share = float(number[1]) / (100 if number[2] else 1)
    return share if share <= 1 else None
