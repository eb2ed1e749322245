"""Checks how deeply reStructuredText is nested. Past about 120 levels, its parser takes all memory."""

import re

from g2lc.documents.excerpt import Excerpt
from g2lc.documents.nesting import too_deep
from g2lc.support import limits

_LINE = re.compile(r"^(?P<indent>[ \t\v\f]*+)(?P<content>.+)", re.MULTILINE)
# What starts a block whose content follows on the same line: a bullet, a number, a field, a note or a directive.
_MARKER = re.compile(r"(?:[-*+•‣⁃]|\(?(?:\w{1,20}+|#)[.)]|:[^:]{1,200}+:|\.\.(?:\s++(?:\[[^\]]*+\]|\S+? ?::))?)\s++")


def check_nesting(body: Excerpt, source: str) -> None:
    """Raise `ParseError` if a body of a source is nested past the limit. Each indent and each marker is a level."""
    columns: list[int] = []  # at which the open levels start
    for line in _LINE.finditer(body.text):
        indent = len(line["indent"].replace("\t", " " * 8))  # as the parser counts it
        while columns and columns[-1] >= indent:
            columns.pop()
        if indent:
            columns.append(indent)
        offset = 0
        while len(columns) <= limits.TEXT_NESTING and (marker := _MARKER.match(line["content"], offset)):
            offset = marker.end()
            columns.append(indent + offset)
        if len(columns) > limits.TEXT_NESTING:
            raise too_deep(source, body.starts[line.start("content")], limits.TEXT_NESTING)
