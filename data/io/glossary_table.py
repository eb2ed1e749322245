"""A glossary's rows as a table: which of them are titles, which the header, and which rules."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from g2lc.data.io.glossary_header import ADVICE, Layout, could_be_header, heading_of, is_header, layout_of, quote_row
from g2lc.data.io.glossary_pairs import PAIR_MARK, holds_pair, split_pairs  # noqa: F401
from g2lc.data.io.glossary_rows import NO, YES, GlossaryRow, entries_of
from g2lc.data.io.tables import HEADER_WITHIN
from g2lc.errors import DataError
from g2lc.glossary.entries import Entry
from g2lc.support.limits import GLOSSARY_ENTRIES
from g2lc.text.cells import LIST_MARKER, tidied

COMMENT = re.compile(r"\s*+(?:#++|//) ")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_FILE_NAME = re.compile(r"\S+\.(?:csv|tsv|txt|xlsx|json|ya?ml|parquet)")
_PAIR_WITH_ANOTHER_MARK = re.compile(r"\S:\s|\s[-–—<>]\s|<-|[←⇐]|\w, not \w|\w (?:instead of|rather than) \w")


class GlossaryTable:
    """The rows of one table, list or sheet, with the layout that its header gives.

    Raises `DataError` if it is unclear whether a row is a title, a header or a rule.
    """

    def __init__(self, rows: Iterable[GlossaryRow], name: str) -> None:
        self.rows: list[GlossaryRow] = []
        self._after_gaps: set[int] = set()  # the indices of the rows that follow an empty one
        for row in rows:
            self._add(row, name)

        header_index = find_header_row(self.rows)
        if header_index is None:
            self._start = 0
            self.layout = _layout_without_header(self.rows)
        else:
            _refuse_rules_above(self.rows[:header_index])
            self._start = header_index + 1
            self.layout = _layout_of_header(self.rows[header_index], self.rows[self._start :])

    def _add(self, row: GlossaryRow, name: str) -> None:
        """Add a row in its tidy form, or the pairs in it. An empty row and a comment add nothing."""
        row = tidy_row(row)
        filled = row.filled
        is_text = len(filled) == 1 and not row.faults
        if not filled and not row.faults:
            self._after_gaps.add(len(self.rows))
        elif is_text and COMMENT.match(filled[0]):
            return
        elif is_text and holds_pair(filled[0]):
            self.rows += split_pairs(filled[0], row.place)
        else:
            self.rows.append(row)
        if len(self.rows) > GLOSSARY_ENTRIES + HEADER_WITHIN:
            raise DataError(f"{name} has too many glossary entries; the limit is {GLOSSARY_ENTRIES:,}")

    def entries(self) -> Iterator[Entry]:
        """Yield the entries of all the rows below the header."""
        layout = self.layout
        pairs = [row for row in self.rows if row.is_pair]
        _refuse_full_stops(pairs)
        for index in range(self._start, len(self.rows)):
            row = self.rows[index]
            if row.is_pair:
                yield from entries_of(row, Layout())
            elif row.is_marked_header:
                layout = layout_of(row.cells, row.place)
            elif tuple(row.cells) == layout.header:
                continue
            elif len(row.filled) == 1 and (pairs or not layout.header):
                yield from _entries_of_lone_cell(row, layout, among_pairs=bool(pairs))
            else:
                _refuse_header_or_comment(row, follows_gap=index in self._after_gaps)
                yield from entries_of(row, layout)


def tidy_row(row: GlossaryRow) -> GlossaryRow:
    """Return a row without bullets, numbers of a list, spare spaces, or empty cells at its end."""
    cells = []
    for cell in row.cells:
        lines = [tidied(line) for line in LIST_MARKER.sub("", cell).splitlines()]
        cells.append("\n".join(filter(None, lines)))
    while cells and not cells[-1]:
        cells.pop()
    return replace(row, cells=cells)


def find_header_row(rows: Sequence[GlossaryRow]) -> int | None:
    """Return the index of the header among the first rows, or None if there is none."""
    candidates = [
        index for index, row in enumerate(rows[:HEADER_WITHIN]) if row.is_marked_header or is_header(row.cells)
    ]
    # "Words to avoid" heads a list of bans only from its top, and only if it is no title of a table.
    has_columns = any(len(row.filled) > 1 for row in rows[:HEADER_WITHIN])
    for index in candidates:
        row = rows[index]
        if row.is_pair and any(above.is_pair for above in rows[:index]):
            continue
        if len(row.filled) > 1 or row.is_marked_header or (index == 0 and not has_columns):
            return index
    return None


def _refuse_rules_above(titles: Sequence[GlossaryRow]) -> None:
    """Refuse a row above the header that could be a rule. A title has one cell, or is a comment, a label or dated."""
    for row in titles:
        filled = row.filled
        if len(filled) < 2 or COMMENT.match(filled[0]):
            continue
        is_label = ":" in filled[0]  # as in "Owner:,Ann"
        is_dated = _YEAR.search(" ".join(filled)) is not None
        if row.is_pair or not (is_label or is_dated):
            raise DataError(
                f"{row.place} stands above the header, and could be a title or a rule. "
                "If it is a title, start it with `# `. If it is a rule, move it below the header"
            )


def _layout_of_header(header: GlossaryRow, below: Sequence[GlossaryRow]) -> Layout:
    layout = layout_of(header.cells, header.place)
    if header.is_pair and list(map(heading_of, header.cells)) != ["term", "replacement"]:
        raise DataError(
            f"{header.place} could be a header or a rule. If it is a header, delete it, and write each pair as "
            "`term = replacement`. If it is a rule, put the line `term = replacement` above it"
        )
    # A column "Preferred" may only say whether the term is.
    answers = [row.cell(column).lower() for row in below[:HEADER_WITHIN] for column in layout.replacements]
    if "replacement" not in header.cells and {"yes", "no"} <= set(answers) <= {"", *YES, *NO}:
        raise DataError(f"{header.place}: the column of replacements only says yes or no; {ADVICE}")
    return layout


def _layout_without_header(rows: Sequence[GlossaryRow]) -> Layout:
    """Return the layout of a term and then its replacement, unless the first row could be a header or a title."""
    table = [row for row in rows if row.filled and not row.is_pair]
    if not table:
        return Layout()
    top = table[0]
    wide = [row for row in table if len(row.filled) > 1]
    has_pairs = any(row.is_pair for row in rows)
    could_be_title = len(top.filled) == 1 and (top.filled[0][0].isupper() or could_be_header(top.filled, ()))
    if wide and could_be_title:
        raise DataError(
            f"{top.place} could be a title or a ban. If it is a title, put the row `term,replacement` below it. "
            "If it is a ban, put that row above it"
        )
    if wide:
        _refuse_possible_header(wide[0], wide[1:HEADER_WITHIN])
    elif not has_pairs:
        _refuse_possible_header(top, ())
    # A sheet's table may start in any column.
    margin = min(row.cells.index(row.filled[0]) for row in table)
    return Layout(terms=(margin,), replacements=(margin + 1,))


def _refuse_possible_header(first: GlossaryRow, below: Sequence[GlossaryRow]) -> None:
    if could_be_header(first.filled, [row.filled for row in below]):
        raise DataError(
            f"{first.place}: {quote_row(first.cells)} could be a header or a rule. If it is a header, {ADVICE}. "
            "If it is a rule, put the row `term,replacement` above it"
        )


def _entries_of_lone_cell(row: GlossaryRow, layout: Layout, among_pairs: bool) -> Iterator[Entry]:
    """Yield the ban that a lone phrase is, unless it could be a pair whose mark is missing or unknown."""
    text = row.filled[0]
    if among_pairs and text.endswith(":"):  # the title of the pairs below it
        return
    if _FILE_NAME.fullmatch(text):
        raise DataError(f"{row.place}: {text[:60]!r} names a file; give its entries, not its name")
    if not among_pairs and is_header(row.cells) and not text.startswith("'"):
        raise DataError(
            f"{row.place}: {text!r} could be a header or a ban. If it is a header, start each title above it with "
            "`# `. If it is a ban, put it in 'single quotes'"
        )
    if among_pairs or _PAIR_WITH_ANOTHER_MARK.search(text):
        raise DataError(
            f"{row.place}: write {text[:60]!r} as `term = replacement`, as `term =` to ban it, or after `# ` as a title"
        )
    yield from entries_of(row, layout)


def _refuse_header_or_comment(row: GlossaryRow, follows_gap: bool) -> None:
    """Refuse a row among the rules that could be the header of another table, or a comment."""
    quoted = [cell for cell in row.filled if cell.startswith("'")]
    if len(row.filled) < 2 or 0 < len(quoted) < len(row.filled):  # some programs quote every cell
        return
    as_rule = "If it is a rule, put its term in 'single quotes'"
    if is_header(row.cells, is_no_rule=follows_gap):
        raise DataError(
            f"{row.place}: {quote_row(row.cells)} could be another header or a rule. "
            f"If it is a header, move its table to a sheet or a file of its own. {as_rule}"
        )
    if COMMENT.match(row.filled[0]):
        raise DataError(f"{row.place} could be a comment or a rule. If it is a comment, delete it. {as_rule}")


def _refuse_full_stops(pairs: Sequence[GlossaryRow]) -> None:
    """Refuse a list in which each pair ends as a sentence does, since the stops would be written into texts."""
    if len(pairs) > 1 and all(re.search(r"(?<![.\w])[a-z]+\.$", row.cells[1]) for row in pairs):
        raise DataError(
            f"{pairs[0].place}: every pair ends in a full stop; delete the stops, "
            "or put a replacement in 'single quotes' if it has one"
        )
