"""The grid tables and simple tables of reStructuredText, whose columns widen with their text."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import pairwise

from g2lc.documents.excerpt import Excerpt
from g2lc.text.changes import Change

TABLE = re.compile(
    r"(?m)^(?P<margin> *+)(?P<table>\+(?:-++\+)++ *(?:\n(?P=margin)[+|].*)+"
    r"|(?P<border>=++(?: ++=++)++) *(?:\n.*){1,2000}?\n(?P=margin)(?P=border) *$(?!\n *\S))"
)
_BORDER = re.compile(r"[-=+ ]*[-=][-=+ ]*")
_RULE = re.compile(r"(?:-+|=+) *")


class Table:
    """A table's lines, less their margin. Each column lies between two edges."""

    def __init__(self, whole: Excerpt, margin: int) -> None:
        self._lines = [line[margin:] for line in whole.split("\n") if line.text.strip()]
        self._is_grid = self._lines[0].text.startswith("+")
        self._edges = self._grid_edges() if self._is_grid else self._simple_edges()

    def _grid_edges(self) -> list[int]:
        """Return the columns in which a border has a corner."""
        edges: set[int] = set()
        for line in self._lines:
            if line.text.startswith("+"):
                edges.update(corner.start() for corner in re.finditer(r"\+", line.text))
        return sorted(edges)

    def _simple_edges(self) -> list[int]:
        """Return the column before each stretch of the top border, and the end of the longest line."""
        edges = [stretch.start() - 1 for stretch in re.finditer("=+", self._lines[0].text)]
        edges.append(max(len(line) for line in self._lines))
        return edges

    def cells(self) -> Iterator[list[Excerpt]]:
        """Yield the lines of each cell, row by row."""
        row: dict[int, list[Excerpt]] = {}  # by each cell's left edge
        for line in self._lines:
            is_border = _BORDER.fullmatch(line.text) is not None
            continues_row = self._is_grid or line.text.startswith(" " * self._edges[1])
            if is_border or not continues_row:
                yield from row.values()
                row = {}
            if is_border:
                continue
            edges = [edge for edge in self._edges if self._separates_cells(line, edge)]
            for left, right in pairwise(edges):
                part = line[left + 1 : right]
                if not _BORDER.fullmatch(part.text):
                    row.setdefault(left, []).append(part)

    def _separates_cells(self, line: Excerpt, edge: int) -> bool:
        """Return whether an edge parts two cells in a line. It does not where a cell spans several columns."""
        if edge < 0:
            return True
        character = line.text[edge : edge + 1]
        if self._is_grid:
            return character in ("|", "+")
        return character in (" ", "")

    def follow(self, changes: Sequence[Change]) -> list[Change]:
        """Return the padding that keeps each column's edge straight after some changes."""
        edges = self._edges if self._is_grid else self._edges[:-1]  # a simple table's last column has no end
        padding: list[Change] = []
        for left, right in pairwise(edges):
            padding.extend(self._column_padding(left, right, changes))
        return padding

    def _column_padding(self, left: int, right: int, changes: Sequence[Change]) -> Iterator[Change]:
        """Yield the padding for one column, which widens if a changed line needs more room than it has."""
        parts = (line[left + 1 : right] for line in self._lines)
        cells = [part for part in parts if part.text]
        growths = [_growth(cell, changes) for cell in cells]
        full_width = right - left - 1
        # A grid keeps a space before its edge.
        room = full_width - 1 if self._is_grid else len(cells[0].text.rstrip())
        needs = [len(cell.text.rstrip()) + growth for cell, growth in zip(cells, growths, strict=True) if growth]
        widening = max([room, *needs]) - room
        for cell, growth in zip(cells, growths, strict=True):
            if len(cell) == full_width and widening != growth:
                yield _padding(cell, widening - growth)


def _growth(cell: Excerpt, changes: Sequence[Change]) -> int:
    """Return how many characters the changes add to one line of a cell."""
    first = bisect_left(changes, cell.start, key=lambda change: change.start)
    last = bisect_left(changes, cell.stop, key=lambda change: change.start)
    return sum(len(change.after) - len(change.before) for change in changes[first:last])


def _padding(cell: Excerpt, count: int) -> Change:
    """Return the change that makes one line of a cell, or its border, longer by a count that may be negative."""
    if count < 0:
        return Change(cell.stop + count, cell.text[count:], "")
    if _RULE.fullmatch(cell.text):
        rule = cell[: len(cell.text.rstrip())]
        return Change(rule.stop, "", cell.text[0] * count)
    return Change(cell.stop, "", " " * count)
