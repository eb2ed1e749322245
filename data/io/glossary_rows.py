"""One row of a glossary, and the entries in it. A cell that could be read in two ways is refused."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from g2lc.data.io.glossary_header import ADVICE, Layout
from g2lc.errors import DataError
from g2lc.glossary.entries import Entry, PartOfSpeech
from g2lc.text.cells import is_pattern, tidied, unquoted

YES = frozenset({"yes", "y", "true", "1", "1.0", "x", "✓", "✔", "always"})
NO = frozenset({"no", "n", "false", "0", "0.0", "none"})
_PARTS_OF_SPEECH: dict[str, PartOfSpeech] = {"noun": "noun", "n": "noun", "verb": "verb", "v": "verb"}
# Style guides name these too. They cannot be told in a text, so they do not narrow an entry.
_OTHER_PARTS_OF_SPEECH = ("adjective", "adj", "adverb", "adv", "conjunction", "phrase", "preposition", "pronoun")
_APPROVALS = frozenset({"approved", "preferred", "allowed", "permitted", "admitted", "recommended", "ok"})
_PLACEHOLDERS = frozenset({"n/a", "#n/a", "nan", "tbd", "todo"})

_LIST_SEPARATOR = re.compile(r"[^\W\d](?:[,;] ?| / )\w|(?<=[a-z]{3})\.?;")
_NAME_WITH_COMMA = re.compile(r"[A-Z][^,;]*, [A-Z]")  # as in "Washington, D.C."
_REMARK = re.compile(r"\w \(([a-z][^()]*)\)$")  # as in "login (verb)"
_BRACKETED = re.compile(r"[(\[<][A-Za-z][A-Za-z/ ]+[)\]>]")  # as in "(delete)"
_AS_WRITTEN = "or put it in 'single quotes' if it is meant as written"


@dataclass(frozen=True)
class GlossaryRow:
    """A row of cells, from any format. `place` is for messages."""

    place: str
    cells: Sequence[str]
    is_pair: bool = False  # it was written as `term = replacement`
    is_marked_header: bool = False  # its format says that it is a header, as Markdown's line of dashes does
    is_delimited: bool = False  # it was split at a separator, so one too many would have moved its cells
    faults: Mapping[int, str] = field(default_factory=dict)  # by column, why a cell has no value

    @property
    def filled(self) -> list[str]:
        """The cells that are not empty."""
        return [cell for cell in self.cells if cell]

    def cell(self, column: int | None) -> str:
        """Return the text in a column. It is empty if the row has no such column."""
        if column is None:
            return ""
        if column in self.faults:
            raise DataError(f"{self.place}: a cell holds {self.faults[column]}")
        return self.cells[column] if column < len(self.cells) else ""


def entries_of(row: GlossaryRow, layout: Layout) -> Iterator[Entry]:
    """Yield an entry for each term of a row. Cells keep the capitals that they were typed with."""
    _refuse_extra_cells(row, layout)
    terms: list[str] = []
    for column in layout.terms:
        terms += _phrases(row.cell(column), row.place)
    replacements: list[str] = []
    for column in layout.replacements:
        replacements += _phrases(row.cell(column), row.place, terms)

    if replacements and not terms:
        raise DataError(f"{row.place}: the replacement {replacements[0]!r} has no term")
    if not terms:
        raise DataError(f"{row.place}: the row has no term; give it one, or delete the row")
    if not replacements:
        _refuse_ban_of_approved_term(row, layout)
    always = _read_always(row.cell(layout.always), row.place)
    pos = _read_pos(row.cell(layout.pos), row.place)
    for term in terms:
        yield Entry(term, tuple(dict.fromkeys(replacements)), row.place, always, pos=pos)


def _refuse_extra_cells(row: GlossaryRow, layout: Layout) -> None:
    """Refuse a row that is too wide. Only in a sheet can a cell beside a header's columns be known as a note."""
    if layout.header:
        is_too_wide = row.is_delimited and len(row.cells) > len(layout.header)
    else:
        is_too_wide = len(row.cells) > layout.replacements[0] + 1
    if is_too_wide:
        raise DataError(f"{row.place}: more than a term and its replacement; put | between replacements, and {ADVICE}")


def _refuse_ban_of_approved_term(row: GlossaryRow, layout: Layout) -> None:
    """Refuse a row of a term base that has no replacement because its term is the approved one."""
    for column, cell in enumerate(row.cells):
        if column not in layout.terms and cell.lower() in _APPROVALS:
            raise DataError(
                f"{row.place}: a term with no replacement is banned, but this one is {cell.lower()}; delete its row"
            )


def _read_always(cell: str, place: str) -> bool:
    answer = cell.lower()
    if answer and answer not in YES | NO:
        raise DataError(f"{place}: `always` must be yes or no, not {cell[:60]!r}")
    return answer in YES


def _read_pos(cell: str, place: str) -> PartOfSpeech | None:
    name = cell.lower().removesuffix(".")
    if name in _PARTS_OF_SPEECH:
        return _PARTS_OF_SPEECH[name]
    if cell and name not in _OTHER_PARTS_OF_SPEECH:
        raise DataError(f"{place}: `pos` must be noun, verb or empty, not {cell[:60]!r}")
    return None


def _phrases(cell: str, place: str, terms: Sequence[str] = ()) -> list[str]:
    """Return the terms in a cell or, if `terms` are given, their replacements. Lines and `|` separate several."""
    if not cell:
        return []
    if unquoted(cell) != cell:
        return [tidied(unquoted(cell))]
    refuse_pattern(cell, place)
    parts = [part.strip() for part in re.split(r"[|\n]", cell) if part.strip()]
    if not parts:  # the cell is the mark "|" itself
        return [cell]
    for part in parts:
        if unquoted(part) == part:
            _refuse_list(part, place)
            _refuse_remark(part, place, terms)
    return [tidied(unquoted(part)) for part in parts]


def _refuse_list(phrase: str, place: str) -> None:
    if _LIST_SEPARATOR.search(phrase) and not _NAME_WITH_COMMA.match(phrase):
        raise DataError(f"{place}: {phrase[:60]!r} may be a list; put | between its items, {_AS_WRITTEN}")


def _refuse_remark(phrase: str, place: str, terms: Sequence[str]) -> None:
    """Refuse a phrase that ends in a remark, and a replacement that may only say that there is none."""
    remark = _REMARK.search(phrase[-200:])
    if remark and remark[1] in ("noun", "verb"):
        raise DataError(f"{place}: {phrase[:60]!r} may be a remark; put {remark[1]!r} in a column `pos`, {_AS_WRITTEN}")
    ends_in_remark = remark is not None and remark[1] not in terms
    is_placeholder = bool(terms) and (phrase.lower() in _PLACEHOLDERS or _BRACKETED.fullmatch(phrase) is not None)
    if ends_in_remark or is_placeholder:
        raise DataError(f"{place}: {phrase[:60]!r} may be a remark; leave that out, {_AS_WRITTEN}")


def refuse_pattern(term: str, place: str) -> None:
    """Raise `DataError` if a term is a regular expression or has a wildcard."""
    if is_pattern(term):
        raise DataError(f"{place}: {term[:60]!r} is a pattern, which only a Vale rule may hold; list its words instead")
