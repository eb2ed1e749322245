"""Locale files in JSON and YAML. String values are prose, but for those under another language's key."""

import re
from collections.abc import Mapping
from functools import partial

from tree_sitter import Node

from g2lc.documents.builder import Builder
from g2lc.documents.document import Document
from g2lc.documents.escapes import in_double_quotes, unescaped
from g2lc.documents.excerpt import Excerpt
from g2lc.documents.languages import is_english_tag, is_foreign_tag
from g2lc.documents.messages import read_message
from g2lc.documents.nesting import check_json_nesting, check_yaml_nesting
from g2lc.documents.trees import Tree
from g2lc.documents.yaml_scalars import quotes_if_needed, read_scalar
from g2lc.errors import ParseError
from g2lc.support import limits

# The types of node in tree-sitter's grammars for JSON and YAML.
_MAPPINGS = ("object", "block_mapping", "flow_mapping")
_PAIRS = ("pair", "block_mapping_pair", "flow_pair")
_YAML_NODES = ("block_node", "flow_node")
_YAML_SCALARS = ("plain_scalar", "single_quote_scalar", "double_quote_scalar", "block_scalar")

_LANGUAGE_KEYS = ("lang", "language", "locale", "@@locale")
_MESSAGE_KEYS = ("translation", "message", "defaultMessage", "other")  # of a record that is one message
_TEXT_TAGS = ("!", "!!str")
_LINE_END = re.compile(r"\r\n?|\n")


class _LocaleReader:
    """Walks the tree of a file in the order of its source."""

    def __init__(self, document: Document, language: str) -> None:
        self._builder = Builder(document)
        self._tree = Tree(language, Excerpt.whole(document.source).sub(r"\r(?!\n)", "\n"))
        self._left_pairs: set[Node] = set()
        line = self._tree.error_line()
        if line is not None:
            raise ParseError(f"line {line} is not valid {language.upper()}")

    def read(self) -> None:
        outline = self._builder.outline
        waiting = [(self._tree.root, False)]  # each node with whether it is to be left as it is
        while waiting:
            node, is_left = waiting.pop()
            if node.type == "comment":
                self._read_comment(self._tree[node])
            elif is_left:
                outline.append(self._tree[node].text)
            elif node.type == "string":
                self._read_json_string(self._tree[node])
            elif node.type in _YAML_SCALARS:
                self._read_yaml_scalar(node.type, self._tree[node])
            else:
                outline.append(node.type)
                waiting.extend(reversed(self._enter(node)))

    def _enter(self, node: Node) -> list[tuple[Node, bool]]:
        """Start to read a node. Return its children, each with whether it is to be left as it is."""
        children = node.children
        if node.type in _PAIRS or node.type == "block_sequence_item":
            self._builder.block(self._tree[node].stop)
        if node.type in _MAPPINGS:
            keys = {pair: self._text_of(pair, "key") for pair in children if pair.type in _PAIRS}
            self._left_pairs.update(self._pairs_in_other_languages(node, keys))
            self._left_pairs.update(_metadata(node, keys))
        if node in self._left_pairs or self._is_tagged_scalar(node):
            return [(child, True) for child in children]
        key = node.child_by_field_name("key")
        return [(child, child == key) for child in children]

    def _is_tagged_scalar(self, node: Node) -> bool:
        """Return True for a scalar whose tag makes it something other than text, as `!!binary` and `!ENV` do."""
        if node.type not in _YAML_NODES or node.child_count < 2 or node.children[-1].type not in _YAML_SCALARS:
            return False
        return any(child.type == "tag" and self._tree[child].text not in _TEXT_TAGS for child in node.children)

    def _pairs_in_other_languages(self, mapping: Node, keys: Mapping[Node, str]) -> list[Node]:
        """Return the pairs of a mapping whose keys name a language other than English, or all if the file does.

        A key such as `id` or `no` names a language only beside the key of English, or if it is a Rails file's root key.
        """
        declared = [self._text_of(pair, "value") for pair, key in keys.items() if key in _LANGUAGE_KEYS]
        if any(map(is_foreign_tag, declared)) and _is_root(mapping):
            return list(keys)
        if any(map(is_english_tag, keys.values())):
            return [pair for pair, key in keys.items() if is_foreign_tag(key)]
        if _is_root(mapping) and all(_holds_mapping(pair) and is_foreign_tag(key) for pair, key in keys.items()):
            return list(keys)
        return []

    def _text_of(self, pair: Node, field: str) -> str:
        """Return a pair's "key" or "value" without its quotes."""
        node = pair.child_by_field_name(field)
        return "" if node is None else self._tree[node].text.strip("\"':")  # Ruby may write ":es"

    def _read_json_string(self, written: Excerpt) -> None:
        escapes_all = "\\u" in written.text and written.text.isascii()
        self._builder.escape = partial(in_double_quotes, only_ascii=escapes_all)
        self._builder.outline.append("string")
        read_message(self._builder, unescaped(written[1:-1]))

    def _read_yaml_scalar(self, style: str, written: Excerpt) -> None:
        builder = self._builder
        scalar = read_scalar(style, written)
        if scalar is None:
            builder.outline.append((style, written.text))
            return
        message, builder.escape = scalar
        builder.outline.append("string")
        if style == "plain_scalar":
            builder.document.dependents.append(quotes_if_needed(written))
        read_message(builder, message)

    def _read_comment(self, comment: Excerpt) -> None:
        """Obey a comment. At the end of a string's line, `ignore` is about that string."""
        builder = self._builder
        builder.outline.append("comment")
        builder.comment(comment.text)
        if not builder.ignores_next and not builder.excuses_next:
            return
        passages = builder.document.passages
        source = builder.document.source
        line_start = max(source.rfind("\n", 0, comment.start), source.rfind("\r", 0, comment.start)) + 1
        on_this_line = []
        while passages and passages[-1].excerpt.stop > line_start:
            on_this_line.append(passages.pop())
        if not on_this_line:
            return
        if not builder.ignores_next:
            for passage in reversed(on_this_line):
                passages.append(passage._replace(excused=passage.excused + builder.excuses_next))
        builder.ignores_next = False
        builder.excuses_next = ()


def _metadata(mapping: Node, keys: Mapping[Node, str]) -> list[Node]:
    """Return the pairs that are for tools: a message's "id", and at the top "$schema" and "@title" beside "title"."""
    names = set(keys.values())
    if not _is_root(mapping):
        is_one_message = not names.isdisjoint(_MESSAGE_KEYS)
        return [pair for pair, key in keys.items() if is_one_message and key in ("id", "key")]
    pairs = []
    for pair, key in keys.items():
        describes_a_message = key.startswith("@") and key[1:] in names
        if describes_a_message or key.startswith("@@") or key in ("$schema", "@metadata"):
            pairs.append(pair)
    return pairs


def _is_root(mapping: Node) -> bool:
    parent = mapping.parent
    if parent is not None and parent.type in _YAML_NODES:
        parent = parent.parent
    return parent is not None and parent.type == "document"


def _holds_mapping(pair: Node) -> bool:
    value = pair.child_by_field_name("value")
    if value is not None and value.type in _YAML_NODES:
        return any(child.type in _MAPPINGS for child in value.children)
    return value is not None and value.type in _MAPPINGS


def read_json(document: Document) -> None:
    """Fill in a document from its source, which is JSON."""
    check_json_nesting(document.source)
    _LocaleReader(document, "json").read()


def read_yaml(document: Document) -> None:
    """Fill in a document from its source, which is YAML."""
    if len(_LINE_END.findall(document.source)) > limits.YAML_LINES:
        raise ParseError(f"it is too long; the limit for YAML is {limits.YAML_LINES:,} lines")
    check_yaml_nesting(document.source)
    _LocaleReader(document, "yaml").read()
