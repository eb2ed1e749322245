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


class Table:
    """A table's lines, less their margin. Each column lies between two of `edges`."""

    def __init__(self, whole: Excerpt, margin: int) -> None:
        self._lines = [line[margin:] for line in whole.split("\n") if line.text.strip()]
        top = self._lines[0].text
        self._is_grid = top.startswith("+")
        if self._is_grid:
            borders = (line.text for line in self._lines if line.text.startswith("+"))
            self._edges = sorted({at for border in borders for at, mark in enumerate(border) if mark == "+"})
        else:
            self._edges = [column.start() - 1 for column in re.finditer("=+", top)]
            self._edges.append(max(map(len, self._lines)))

    def cells(self) -> Iterator[list[Excerpt]]:
        """The lines of each cell, row by row."""
        row: dict[int, list[Excerpt]] = {}
        for line in self._lines:
            is_border = _BORDER.fullmatch(line.text)
            if is_border or not (self._is_grid or line.text.startswith(" " * self._edges[1])):
                yield from row.values()
                row = {}
            edges = [edge for edge in self._edges if self._parts_cells(line, edge)]
            for left, right in () if is_border else pairwise(edges):
                if not _BORDER.fullmatch((part := line[left + 1 : right]).text):
                    row.setdefault(left, []).append(part)

    def _parts_cells(self, line: Excerpt, edge: int) -> bool:
        """A cell may span several columns."""
        return line.text[edge : edge + 1] in (("|", "+") if self._is_grid else (" ", "")) or edge < 0

    def follow(self, changes: Sequence[Change]) -> list[Change]:
        """The padding that keeps each column's edge straight."""
        starts, padding = [change.start for change in changes], list[Change]()
        for left, right in pairwise(self._edges if self._is_grid else self._edges[:-1]):
            cells = [cell for line in self._lines if (cell := line[left + 1 : right]).text]
            growths = [
                sum(len(c.after) - len(c.before) for c in changes[slice(*(bisect_left(starts, at) for at in span))])
                for span in ((cell.start, cell.stop) for cell in cells)
            ]
            needs = (
                len(cell.text.rstrip()) + by + self._is_grid for cell, by in zip(cells, growths, strict=True) if by
            )
            size = len(cells[0].text.rstrip()) if not self._is_grid else right - left - 1
            wider = max(0, max(needs, default=0) - size)
            for cell, growth in zip(cells, growths, strict=True):
                padding += _padded(cell, wider - growth) if len(cell) == right - left - 1 else []
        return padding


def _padded(cell: Excerpt, more: int) -> list[Change]:
    if more < 0:
        return [Change(cell.stop + more, cell.text[more:], "")]
    filler = cell.text[0] if re.fullmatch(r"(?:-+|=+) *", cell.text) else " "
    end = cell[: len(cell.text.rstrip())].stop if filler != " " else cell.stop
    return [Change(end, "", filler * more)] if more else []
