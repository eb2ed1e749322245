"""Lists and numbers as people type them in a spreadsheet cell or on a line."""

import ast
import json
import re
import unicodedata
from typing import Any

from g2lc.text.sentence import straightened

NO_VALUE = ("", "na", "n/a", "nan", "null", "none")  # an empty cell among numbers, as programs write it
_QUOTED = r'["“”][^"“”]+["“”]'
_NUMBER_COMMA = r"(?<=\d),(?=\d{3}(?!\d))"  # the comma of $1,250
_SEPARATED = re.compile(rf"(?:{_QUOTED}|{_NUMBER_COMMA}|[^,;\t\n])+")
_SPACED = re.compile(rf"(?:{_QUOTED}|\s*\|\s*|\S)+")
_STRING = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_STRINGS = re.compile(rf"\[(?:\s*+(?:{_STRING})\s*+,?)++\s*\]")
_PYTHON_LIST = re.compile(r"\[[\s\[]*'.*'[\s\]]*\]")


def split_cell(cell: str) -> list[Any]:
    """The items of a list that was typed in one cell.

    Commas or semicolons separate items where there are any, and spaces otherwise.

    Quotes hold a phrase together, and `|` separates alternatives. A list in JSON is read as that.
    """
    cell = cell.strip()
    if cell.startswith("[") and (items := _as_list(cell)) is not None:
        return items
    separated = _SEPARATED.findall(cell)
    pieces = _SPACED.findall(cell) if separated == [cell] else separated
    return [split_alternatives(piece) for piece in pieces if piece.strip()]


def _as_list(cell: str) -> list[Any] | None:
    try:
        if _STRINGS.fullmatch(cell) and "'" in cell:  # how pandas writes a list, or without commas an array
            return [ast.literal_eval(item) for item in re.findall(_STRING, cell)]
        if _PYTHON_LIST.fullmatch(cell):
            return list(ast.literal_eval(cell))
        return list(json.loads(cell if '"' in cell else straightened(cell)))
    except (ValueError, SyntaxError, RecursionError):
        return None


def split_alternatives(item: str) -> str | list[str]:
    """The alternatives of "this|that", or else the item itself without its quotes."""
    item = item.strip()
    if re.fullmatch(_QUOTED, item):
        return item[1:-1]
    options = [option.strip() for option in item.split("|")]
    if len(options) == 1 or not all(options):
        return item
    return [option[1:-1] if re.fullmatch(_QUOTED, option) else option for option in options]


def read_number(cell: str) -> float | None:
    """A number from 0 up, perhaps with zeros after a decimal comma. None for anything else."""
    text = re.sub(r",0{1,2}$", "", cell.strip())
    return float(text) if re.fullmatch(r"\+?\d+(\.\d*)?([eE]\+?\d\d?)?", text) else None


def read_share(cell: str) -> float | None:
    """A number from 0 to 1, perhaps with a decimal comma or in per cent. None for anything else."""
    plain = unicodedata.normalize("NFKC", cell).strip().replace(",", ".")
    number = re.fullmatch(r"((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?) ?(%?)", plain)
    if not number:
        return None
    share = float(number[1]) / (100 if number[2] else 1)
    return share if share <= 1 else None
