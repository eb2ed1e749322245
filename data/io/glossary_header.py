"""Recognises the header of a glossary's table. The headings are listed here and in docs/reference/glossaries.md."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from g2lc.errors import DataError

ADVICE = "head the columns `term` and `replacement`"

_TERM = ("term", "word", "phrase")
_AVOID = ("avoid", "don't use", "do not use", "word to avoid", "term to avoid", "banned word", "banned term")
_REPLACEMENT = ("replacement", "replace with", "use instead", "preferred", "preferred term", "alternative")

# Each pair is the heading of the terms, then that of the replacements. None of them makes sense as a rule.
HEADERS = frozenset(
    {
        *product(_TERM, (*_REPLACEMENT, "translation")),
        *product((*_AVOID, "instead of", "deprecated", "incorrect"), (*_REPLACEMENT, "use")),
        *product(("old", "from"), ("replacement", "replace with")),
        ("incorrect", "correct"),
        ("wrong", "right"),
        ("source", "target"),
        ("source term", "target term"),
        ("find", "replace"),
    }
)
# These give a direction but could be a rule, so they are a header only in a row that can be no rule.
WEAK_HEADERS = frozenset({("old", "new"), ("from", "to"), ("before", "after"), ("bad", "good"), ("replace", "with")})
_HEADINGS = frozenset(heading for pair in HEADERS | WEAK_HEADERS for heading in pair)

_POS = ("pos", "part of speech")
_OTHER_COLUMNS = frozenset({*_POS, "always", "note", "comment", "reason", "why", "example"})
_LANGUAGES = {
    "ar": "arabic", "cs": "czech", "da": "danish", "de": "german", "el": "greek", "en": "english", "es": "spanish",
    "fi": "finnish", "fr": "french", "hu": "hungarian", "it": "italian", "ja": "japanese", "ko": "korean",
    "nb": "norwegian", "nl": "dutch", "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian",
    "sv": "swedish", "tr": "turkish", "zh": "chinese",
}  # fmt: skip
_LANGUAGE_CODE = re.compile(r"([a-z]{2})(?:[-_][a-z]{2,4})?")

# The words below never make a header. They only get a first row refused, since it could be one that is not listed.
_COLUMN_NOUNS = frozenset({*_TERM, "wording", "spelling", "usage", "language", "english", "column", "col"})
_HEADING_WORDS = frozenset(
    {
        *(word for heading in _HEADINGS for word in heading.split()),
        *_COLUMN_NOUNS,
        *_OTHER_COLUMNS,
        *_LANGUAGES.values(),
        *"approved allowed recommended suggested suggestion prefer substitute correction better plain say".split(),
        *"forbidden original jargon synonym definition key value this that yes no british american uk".split(),
    }
)
# In the second column these are common replacements, as in "utilize,use" and "prior to,before".
_COMMON_REPLACEMENTS = frozenset("use to with before after from of say this that do not no find".split())
_LONGEST_HEADING = 60  # characters


class Layout(NamedTuple):
    """Which columns of a table hold what. The default is the layout of a table with no header."""

    terms: Sequence[int] = (0,)
    replacements: Sequence[int] = (1,)
    always: int | None = None
    pos: int | None = None
    header: Sequence[str] = ()

    @property
    def is_reversed(self) -> bool:
        """Whether the replacements stand before the terms."""
        return bool(self.replacements) and self.replacements[0] < self.terms[0]


def heading_of(cell: str) -> str:
    """Return a cell as headings are listed: in lower case, and without marks, numbers or plurals.

    "Replacements", "replacement_2" and "✅ Replacement (optional)" all give "replacement".
    """
    if len(cell) > _LONGEST_HEADING:
        return cell
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", cell).lower().replace("’", "'").replace("dont", "don't")
    words = re.findall(r"[^\W\d_]+(?:'t)?", re.sub(r"\((?:optional|s)\)", "", spaced))
    return " ".join(map(_singular, words))


def _singular(word: str) -> str:
    stem = word.removesuffix("s")
    return stem if stem in _HEADING_WORDS else word


def is_header(cells: Sequence[str], is_no_rule: bool = False) -> bool:
    """Return True if a row is one of the listed headers.

    `is_no_rule` says that the format marks the row as a header, as it does a record's keys.
    """
    return bool(_readings(cells, _columns_by_heading(cells), is_no_rule))


def layout_of(cells: Sequence[str], place: str) -> Layout:
    """Return the layout that a header gives. Raises `DataError` if it gives none, or several."""
    columns = _columns_by_heading(cells)
    readings = _readings(cells, columns, is_no_rule=True)
    if len(readings) != 1:
        raise DataError(f"{place}: it is unclear from {quote_row(cells)} which column replaces which; {ADVICE}")
    terms, replacements = readings[0]
    always = _only_column(columns, ("always", "always replace"), place)
    pos = _only_column(columns, _POS, place)
    return Layout(terms, replacements, always, pos, tuple(cells))


def _columns_by_heading(cells: Sequence[str]) -> dict[str, list[int]]:
    """Return the indices of the columns under each heading. "Alternative 1" and "Alternative 2" share one."""
    columns = defaultdict(list)
    for index, cell in enumerate(cells):
        if cell:
            columns[heading_of(cell)].append(index)
    return dict(columns)


def _readings(
    cells: Sequence[str], columns: Mapping[str, list[int]], is_no_rule: bool
) -> list[tuple[list[int], list[int]]]:
    """Return each way to read a row as a header: the columns of the terms, and those of the replacements."""
    if "term" in columns and "replacement" in columns:
        return [(columns["term"], columns["replacement"])]

    known = sorted(columns.keys() & _HEADINGS)
    names_another_column = not _OTHER_COLUMNS.isdisjoint(columns)
    pairs = [pair for pair in product(known, known) if pair in HEADERS]
    if not pairs and (is_no_rule or names_another_column):
        pairs = [pair for pair in product(known, known) if pair in WEAK_HEADERS]
    if pairs:
        return [(columns[term], columns[replacement]) for term, replacement in pairs]

    languages = [index for index, cell in enumerate(cells) if _is_language(cell)]
    if len({cells[index].lower() for index in languages}) > 1:  # "english,English" corrects a capital
        return [([languages[0]], [index]) for index in languages[1:]]

    # A list of bans has one column besides its notes.
    others = [heading for heading in columns if heading not in _OTHER_COLUMNS]
    if len(others) != 1 or others[0] not in _AVOID or len(columns[others[0]]) > 1:
        return []
    could_be_a_ban = others[0] == "avoid" and not (is_no_rule or names_another_column)
    return [] if could_be_a_ban else [(columns[others[0]], [])]


def _only_column(columns: Mapping[str, list[int]], headings: Sequence[str], place: str) -> int | None:
    """Return the column that has one of these headings, or None. Raises `DataError` if several do."""
    found = [index for heading in headings for index in columns.get(heading, ())]
    if len(found) > 1:
        raise DataError(f"{place}: the column `{headings[0]}` is given twice")
    return found[0] if found else None


def _is_language(cell: str) -> bool:
    """Return True for a listed language's name or code, such as "German", "de" or "pt-BR"."""
    code = _LANGUAGE_CODE.fullmatch(cell.lower())
    if code:
        return code[1] in _LANGUAGES
    return cell.lower() in _LANGUAGES.values()


def could_be_header(cells: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Return True if a first row that is no listed header could still be meant as one.

    `cells` and the rows `below` hold only filled cells.
    """
    first, *others = cells
    if _could_be_heading(first):
        return True
    if not others:
        return False
    if any(_could_be_heading(cell) and heading_of(cell) not in _COMMON_REPLACEMENTS for cell in others):
        return True
    if all(len(heading_of(cell)) < 2 for cell in cells):  # such as "0,1", "A,B" and "❌,✅"
        return True
    rules = [row for row in below if len(row) > 1]
    return bool(rules) and _has_capitals_of_a_header(cells) and not any(map(_is_capitalised, rules))


def _could_be_heading(cell: str) -> bool:
    """Return True if a cell has only words of headings, or names a column as "Non-inclusive term" does."""
    words = heading_of(cell).split()
    if not words:
        return False
    if words[-1] in _COLUMN_NOUNS or words[0] == "column":
        return True
    return _HEADING_WORDS.issuperset(words) or (_is_language(cell) and words != ["it"])


def _is_capitalised(cells: Sequence[str]) -> bool:
    return all(cell[0].isupper() for cell in cells)


def _has_capitals_of_a_header(cells: Sequence[str]) -> bool:
    """Return True for "Ours,Theirs", and False for an abbreviation ("IT,Tech") or a respelling ("Github,GitHub")."""
    first, second = cells[:2]
    is_respelling = re.sub(r"\W", "", first.lower()) == re.sub(r"\W", "", second.lower())
    return _is_capitalised(cells) and first.isupper() == second.isupper() and not is_respelling


def quote_row(cells: Sequence[str]) -> str:
    """Return a row's filled cells as a message quotes them."""
    return repr(",".join(filter(None, cells))[:100])
