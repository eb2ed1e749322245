"""Syntax trees from tree-sitter, whose nodes are read as excerpts."""

from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

from g2lc.documents.excerpt import Excerpt


@cache
def _language(name: str) -> Language:
    return Language(import_module(f"tree_sitter_{name}").language())


class Tree:
    """The tree of an excerpt in a language."""

    def __init__(self, language: str, body: Excerpt) -> None:
        self.root = Parser(_language(language)).parse(body.text.encode()).root_node
        self.between = body.by_bytes()

    def __getitem__(self, node: Node) -> Excerpt:
        return self.between(node.start_byte, node.end_byte)

    def error_line(self) -> int | None:
        """The first line, from 1, that does not parse."""
        node = self.root
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        return node.start_point.row + 1 if self.root.has_error else None
