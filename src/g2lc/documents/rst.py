"""reStructuredText, with Sphinx's roles and directives. Text is prose, also inside the directives that hold prose."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

from tree_sitter import Node

from g2lc.documents.anchors import reference_name
from g2lc.documents.builder import Builder
from g2lc.documents.document import BlockKind, Dependent, Document, Link
from g2lc.documents.excerpt import Excerpt
from g2lc.documents.languages import is_english
from g2lc.documents.rst_inline import InlineReader, referred_names
from g2lc.documents.rst_nesting import check_nesting
from g2lc.documents.rst_tables import TABLE, Table
from g2lc.documents.sphinx import CODE_FIELD, label_links, prose_directive
from g2lc.documents.trees import Tree
from g2lc.documents.underlines import underlined
from g2lc.text.stand_ins import stand_in

# A directive up to its first blank line: its name, its argument, and its options.
_DIRECTIVE_HEAD = re.compile(
    r"\.\.\s+(?P<name>\S+?) ?::(?P<argument>.*(?:\n[ \t]*+(?!:\S.*:(?:\s|$))\S.*)*)(?P<options>(?:\n[ \t]*\S.*)*)"
)
_INNER_DIRECTIVE = re.compile(r"\n[ \t]++\.\. ")
# The first line of a directive or a comment, which may be that of a list's item too.
_EXPLICIT_START = re.compile(r"^(?P<margin>(?:[ \t]|[-*+] |(?:\d{1,9}|#)[.)] )*+)\.\. (?![\[_]).*", re.MULTILINE)
_NEXT_LINE = re.compile(r"(?:\n[ \t]*+$)*+\n(?P<indent>[ \t]*+).+", re.MULTILINE)  # that is not blank
_CLASS_DIRECTIVES = ("class", "rst-class", "container")
_LANGUAGE_CLASS = re.compile(r"(?<!\S)language-(?P<tag>[\w-]+)")
_LANGUAGE_FIELD = re.compile(r"^:(?:lang|language|locale):[ \t]+(?P<tag>\S+)", re.MULTILINE | re.IGNORECASE)
_MARKUP_IN_TITLE = re.compile(r":[\w:]+:(?=`)|(?<=\s)<[^<>`]*>(?=`)|[`*\\]")
_SPECIAL = re.compile(r"[\\`*|]|_(?![^\W_])")
_WITH_TEXT = ("paragraph", "title", "term", "classifier", "line", "attribution")
_WITHOUT_PROSE = ("literal_block", "doctest_block", "field_name", "transition")
_KINDS: dict[str, BlockKind] = {"list_item": "list item", "block_quote": "quotation", "field": "other"}
_TABLE_MARK = stand_in("ornament")


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _indent(line: Excerpt) -> int:
    return len(line) - len(line.text.lstrip())


def _margin(lines: Sequence[Excerpt]) -> int:
    """Return the least indent of the lines that are not blank."""
    return min((_indent(line) for line in lines if line.text.strip()), default=0)


def _dedented(lines: Sequence[Excerpt]) -> Excerpt:
    """Join lines without their common margin, and end each with one "\\n"."""
    margin = _margin(lines)
    parts = []
    for line in lines:
        if line.text:
            parts.append(line[margin : len(line.text.rstrip())])
            parts.append(Excerpt.covering("\n", line.stop - 1, line.stop))
    return Excerpt.joined(parts)


def _has_other_language(head: re.Match[str]) -> bool:
    """Return whether a directive has a class such as "language-es", by which docutils declares a language."""
    classes = head[0] if head["name"] in _CLASS_DIRECTIVES else head["options"]
    return any(not is_english(tag) for tag in _LANGUAGE_CLASS.findall(classes))


def _directive_content(part: Excerpt, head: re.Match[str], prose_start: int) -> Excerpt:
    """Return the blocks of a directive, from the prose in its argument on, without its options.

    The content may start right under the directive's name, with another directive that has options of its own.
    """
    inner = _INNER_DIRECTIVE.search(part.text, head.start("argument"), head.end("argument"))
    if inner:
        content = part[min(prose_start, inner.start()) :]
    else:
        content = Excerpt.joined([part[prose_start : head.end("argument")], part[head.end() :]])
    lines = content.lines()
    if not lines:
        return content
    return Excerpt.joined([_dedented([lines[0].stripped()]), _dedented(lines[1:])])


def _uneven_blocks(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each directive or comment whose second line is indented further than a later one."""
    offset = 0
    while first := _EXPLICIT_START.search(text, offset):
        offset = first.end()
        indents = []
        while (line := _NEXT_LINE.match(text, offset)) and len(line["indent"]) > len(first["margin"]):
            indents.append(len(line["indent"]))
            offset = line.end()
        if indents and indents[0] > min(indents):
            yield first.end("margin"), offset


class _Reader:
    """Gives the blocks of a document to a builder. Directives and tables are parsed again, each by itself."""

    def __init__(self, document: Document) -> None:
        self.is_foreign = False  # whether the fields that open the document declare another language than English
        self._document = document
        self._builder = Builder(document, _escape)
        self._inline = InlineReader(self._builder)
        self._tables: dict[int, Table] = {}  # by their starts
        self._uneven_blocks: dict[int, Excerpt] = {}  # by their starts
        self._title_end: int | None = None  # of the first section's title
        self._first_offset = len(document.source) - len(document.source.lstrip())

    def read(self, body: Excerpt) -> None:
        """Read a body of blocks."""
        check_nesting(body, self._document.source)
        tree = Tree("rst", self._without_tables(self._without_uneven_blocks(body)))
        self._block(tree, tree.root)

    def _without_uneven_blocks(self, body: Excerpt) -> Excerpt:
        """Return a body with a short comment for each directive or comment that the grammar would end too early."""
        marks = []
        for start, stop in _uneven_blocks(body.text):
            self._uneven_blocks[body.starts[start]] = body[start:stop]
            marks.append((start, stop, ".. uneven"))
        return body.replaced(marks)

    def _without_tables(self, body: Excerpt) -> Excerpt:
        """Return a body with a mark for each table, since the grammar knows none."""
        marks = []
        for match in TABLE.finditer(body.text):
            start = match.start("table")
            self._tables[body.starts[start]] = Table(body[match.start() : match.end()], len(match["margin"]))
            marks.append((start, match.end(), _TABLE_MARK))
        return body.replaced(marks)

    @contextmanager
    def _inside(self, kind: BlockKind) -> Iterator[None]:
        """Give the passages that are read meanwhile a kind."""
        outer_kind = self._builder.kind
        self._builder.kind = kind
        yield
        self._builder.kind = outer_kind

    def _block(self, tree: Tree, node: Node) -> None:
        """Read a block. A waiting `ignore` comment passes over comments and targets."""
        part = tree[node].stripped()
        if not part.text:
            return
        self._builder.outline.append(node.type)
        if node.type == "comment" and part.start in self._uneven_blocks:
            self._builder.block(part.stop)
            self._directive(self._uneven_blocks[part.start])
        elif node.type == "comment":
            self._builder.comment(part.text)
        elif node.type == "target":
            self._target(part)
        else:
            if node.type != "document":
                self._builder.block(part.stop)
            self._content(tree, node, part)

    def _content(self, tree: Tree, node: Node, part: Excerpt) -> None:
        """Read what a block holds."""
        if node.type == "directive":
            self._directive(part)
        elif node.type == "substitution_definition":
            self._leave(part)
        elif node.type == "section":
            self._section(tree, node)
        elif node.type == "paragraph" and part.text == _TABLE_MARK and part.start in self._tables:
            self._table(part)
        elif node.type in _WITH_TEXT:
            self._inline.read(tree, node)
        elif node.type == "field_list" and self._is_at_top(part):
            self._metadata(part)
        elif node.type in _WITHOUT_PROSE or (node.type == "field" and CODE_FIELD.match(part.text)):
            self._builder.outline.append(part.text.split())
        else:
            with self._inside(_KINDS.get(node.type, self._builder.kind)):
                for child in node.named_children:
                    self._block(tree, child)

    def _is_at_top(self, part: Excerpt) -> bool:
        """Return whether nothing but the document's title stands before a block."""
        if part.start == self._first_offset:
            return True
        return self._title_end is not None and not self._document.source[self._title_end : part.start].strip()

    def _metadata(self, fields: Excerpt) -> None:
        """Read the fields that open a document, which are no prose."""
        self._builder.outline.append(fields.text.split())
        self.is_foreign = any(not is_english(tag) for tag in _LANGUAGE_FIELD.findall(fields.text))

    def _leave(self, part: Excerpt) -> None:
        """Leave a block that is not known to be prose. It may yet refer to a section, whose title must then stay."""
        self._builder.outline.append(part.text.split())
        if "_" not in part.text:
            return
        for name in referred_names(part.text):
            self._document.links.append(Link("", name, part.start, "", "label"))

    def _target(self, part: Excerpt) -> None:
        """Read a target, which is a label, another name for a reference, or an address."""
        name, _, address_text = part.text.removeprefix("..").partition(":")
        self._document.sphinx_labels.add(reference_name(name).strip("_`"))
        address = part[len(part) - len(address_text) :].stripped()
        if address.text.endswith("_"):
            referred = reference_name(address.text).strip("_`")
            self._document.links.append(Link("", referred, address.start, address.text, "title"))
        else:
            self._inline.note_address(address)

    def _section(self, tree: Tree, node: Node) -> None:
        """Read a section's title, and make the rules under and over it follow it."""
        source = self._document.source
        (title_node,) = (child for child in node.children if child.type == "title")
        title = tree[title_node].stripped()
        rules = [tree[child].stripped() for child in node.children if child.type == "adornment"]
        self._builder.outline.append((rules[0].text[0], len(rules)))
        with self._inside("heading"):
            self._inline.read(tree, title_node)
        self._document.titles.append(_MARKUP_IN_TITLE.sub("", title.text))
        if self._title_end is None:
            self._title_end = rules[-1].stop
        inset = 0
        if len(rules) > 1:
            after_overline = source[rules[0].stop : title.start]
            inset = len(after_overline) - len(after_overline.rstrip(" \t"))
        self._document.dependents.append(underlined(source, title, rules, inset))

    def _directive(self, part: Excerpt) -> None:
        """Read a directive's argument and body, as far as they are known to be English prose."""
        head = _DIRECTIVE_HEAD.match(part.text)
        directive = prose_directive(head["name"]) if head else None
        if head is None or directive is None:
            self._leave(part)
            return
        lines = part[head.end() :].lines()
        if _has_other_language(head):
            self._leave(part)
            if not lines and head["name"] in _CLASS_DIRECTIVES:  # the class is that of the next block
                self._builder.ignores_next = True
            return
        if directive.has_terms:  # docutils needs no blank line before the body of a directive that takes no argument
            self._glossary(part[head.end("name") :].lines()[1:])
            return
        prose_start = head.start("argument") + directive.prose_start(head["argument"])
        self._builder.outline.append(part.text[:prose_start].split())
        self.read(_directive_content(part, head, prose_start))

    def _glossary(self, lines: Sequence[Excerpt]) -> None:
        """Read a glossary's definitions, which are indented under its terms."""
        margin = _margin(lines)
        for is_term, group in groupby(lines, key=lambda line: bool(line.text.strip()) and _indent(line) == margin):
            if not is_term:
                self.read(_dedented(list(group)))
                continue
            for line in group:
                self._builder.outline.append(line.text.split())
                if line.text.lstrip().startswith(".. "):
                    self._builder.comment(line.text)

    def _table(self, mark: Excerpt) -> None:
        table = self._tables[mark.start]
        self._document.dependents.append(Dependent(mark.start, mark.stop, table.follow))
        with self._inside("table cell"):
            for cell in table.cells():
                self._builder.outline.append("cell")
                self.read(_dedented(cell))


def read_rst(document: Document) -> None:
    """Fill in a document in reStructuredText. One in another language has no passages, but its links still count."""
    reader = _Reader(document)
    reader.read(Excerpt.whole(document.source).sub(r"\r\n?", "\n"))
    document.links.extend(label_links(document.source))
    if reader.is_foreign:
        document.passages.clear()
