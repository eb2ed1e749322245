"""Lines and columns, as an editor counts them."""

import re
from bisect import bisect_right


class Positions:
    """The line and the column, both from 1, of each character of a text."""

    def __init__(self, text: str) -> None:
        self._starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]

    def __getitem__(self, at: int) -> tuple[int, int]:
        line = bisect_right(self._starts, at)
        return line, at - self._starts[line - 1] + 1
