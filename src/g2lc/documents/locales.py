"""Locale files in JSON, YAML and gettext's PO. String values and `msgstr` are prose; keys and comments are not."""

import json
import re
from collections.abc import Callable
from functools import partial

from tree_sitter import Node

from g2lc.documents.builder import Builder
from g2lc.documents.document import Document
from g2lc.documents.excerpt import Excerpt
from g2lc.documents.messages import read_message
from g2lc.documents.trees import Tree
from g2lc.errors import ParseError
from g2lc.support import limits

_ESCAPE = re.compile(
    r"\\u[dD][89abAB][\da-fA-F]{2}\\u[\da-fA-F]{4}|\\(?:u[\da-fA-F]{4}|U000[\da-fA-F]{5}|x[\da-fA-F]{2}|[\s\S])"
)
_SHORT_ESCAPES = {"n": "\n", "r": "\n", "t": "\t", "\n": "", "_": "\xa0", **dict.fromkeys("abefv0", " ")}
_FOLD = re.compile(r"(?<![ \t])[ \t]*+\r?\n[ \t]*+")
_PO_LINE = re.compile(
    r"""[ \t]*(?:(?P<comment>#.*)|(?P<key>msgctxt|msgid|msgid_plural|msgstr(?:\[\d+\])?)?"""
    r"""[ \t]*"(?P<string>(?:[^"\\\n]|\\.)*+)")?\s*"""
)


def _unescaped(match: re.Match[str]) -> str:
    body = match[0][1:]
    if len(body) == 1:
        return _SHORT_ESCAPES.get(body, body)
    text = json.loads(f'"{match[0]}"') if body[0] == "u" else chr(int(body[1:], 16))
    return text.encode(errors="replace").decode()  # half a surrogate pair is no character


def _in_double_quotes(text: str, only_ascii: bool = False) -> str:
    return json.dumps(text, ensure_ascii=only_ascii)[1:-1]


def _json_string(builder: Builder, kind: str, written: Excerpt) -> Excerpt | None:
    if kind != "string":
        return None
    builder.escape = partial(_in_double_quotes, only_ascii="\\u" in written.text and written.text.isascii())
    return written[1:-1].sub(_ESCAPE, _unescaped)


def _yaml_string(builder: Builder, kind: str, written: Excerpt) -> Excerpt | None:
    builder.escape = str
    if kind == "double_quote_scalar":
        builder.escape = _in_double_quotes
        return written[1:-1].sub(_FOLD, "\n").sub(_ESCAPE, _unescaped)
    if kind == "single_quote_scalar":
        builder.escape = lambda text: text.replace("'", "''")
        return written[1:-1].sub(_FOLD, "\n").sub("''", "'")
    if kind == "block_scalar":
        return written[len(written.text.partition("\n")[0]) :].sub(_FOLD, "\n")
    return written.sub(_FOLD, "\n") if kind == "string_scalar" else None


_Strings = Callable[[Builder, str, Excerpt], Excerpt | None]


def _read_tree(document: Document, language: str, string_of: _Strings) -> None:
    builder, tree = Builder(document), Tree(language, Excerpt.whole(document.source))
    if (line := tree.error_line()) is not None:
        raise ParseError(f"line {line} is not valid {language.upper()}")
    waiting: list[tuple[Node, bool]] = [(tree.root, False)]  # each with whether it is a key
    while waiting:
        node, is_key = waiting.pop()
        builder.outline.append(node.type)
        if node.type == "comment":
            _read_comment(builder, tree[node])
        elif is_key:
            builder.outline.append(tree[node].text)
        elif (message := string_of(builder, node.type, tree[node])) is not None:
            read_message(builder, message)
        else:
            if node.type.endswith(("pair", "item")):
                builder.block(tree[node].stop)
            key = node.child_by_field_name("key")
            waiting += [(child, child == key) for child in reversed(node.children)]


def _read_comment(builder: Builder, comment: Excerpt) -> None:
    """At the end of a string's line, `ignore` means that string."""
    builder.comment(comment.text)
    passages, source = builder.document.passages, builder.document.source
    line = source.rfind("\n", 0, comment.start) if builder.ignores_next else len(source)
    while passages and passages[-1].excerpt.stop > line:
        passages.pop()
        builder.ignores_next = False


def read_json(document: Document) -> None:
    _read_tree(document, "json", _json_string)


def read_yaml(document: Document) -> None:
    if document.source.count("\n") > limits.YAML_LINES:
        raise ParseError(f"it is too long; the limit for YAML is {limits.YAML_LINES:,} lines")
    _read_tree(document, "yaml", _yaml_string)


def _po_statements(source: str) -> list[tuple[str, list[Excerpt]]]:
    """Each keyword with its strings, and each comment."""
    statements: list[tuple[str, list[Excerpt]]] = []
    for number, line in enumerate(Excerpt.whole(source).lines(), 1):
        match = _PO_LINE.fullmatch(line.text)
        if match and (name := match["comment"] or match["key"]):
            statements.append((name, []))
        if not match or (match["string"] is not None and (not statements or statements[-1][0][0] == "#")):
            raise ParseError(f"line {number} is not valid PO")
        if match["string"] is not None:
            statements[-1][1].append(line[match.start("string") : match.end("string")])
    return statements


def read_po(document: Document) -> None:
    builder, is_left = Builder(document, _in_double_quotes), False
    for name, strings in _po_statements(document.source):
        message = Excerpt.joined(strings).sub(_ESCAPE, _unescaped)
        builder.outline.append(name if name.startswith("msgstr") else (name, message.text))
        if name.startswith("#"):
            builder.comment(name)
        elif name == "msgid":  # an empty one is the file's header
            is_left, builder.ignores_next = builder.ignores_next or not message.text, False
        elif name.startswith("msgstr") and not is_left:
            read_message(builder, message)
