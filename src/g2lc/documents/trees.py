"""Syntax trees from tree-sitter, whose nodes are read as excerpts."""

from functools import cache
from importlib import import_module
from itertools import count

from tree_sitter import Language, Node, Parser

from g2lc.documents.excerpt import Excerpt
from g2lc.errors import ParseError

_CHUNK = 512  # bytes that a parser is given at a time
_READINGS, _SPARE_CHUNKS = 20, 20_000  # how often it may read a text, and how much more


@cache
def _language(name: str) -> Language:
    return Language(import_module(f"tree_sitter_{name}").language())


def _parsed(language: str, content: bytes) -> Node:
    """A grammar reads to a paragraph's end from each mark that is not closed, so what it may read is bounded."""
    allowed, reads = _SPARE_CHUNKS + _READINGS * len(content) // _CHUNK, count()

    def read(offset: int, point: object) -> bytes:
        """Whole characters: tree-sitter asks again for one that is cut, and crashes if it then gets nothing."""
        chunk = content[offset : offset + _CHUNK] if next(reads) < allowed else b""
        return chunk.decode(errors="ignore").encode()

    root = Parser(_language(language)).parse(read).root_node
    if next(reads) > allowed:
        raise ParseError("a paragraph has too many marks that are never closed, such as * or `")
    return root


class Tree:
    """The tree of an excerpt in a language."""

    def __init__(self, language: str, body: Excerpt) -> None:
        self.root = _parsed(language, body.text.encode())
        self.between = body.by_bytes()

    def __getitem__(self, node: Node) -> Excerpt:
        return self.between(node.start_byte, node.end_byte)

    def error_line(self) -> int | None:
        """The first line, from 1, that does not parse."""
        node = self.root
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        return node.start_point.row + 1 if self.root.has_error else None
