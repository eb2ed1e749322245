"""reStructuredText, with Sphinx's roles and directives. Text is prose, also inside the directives that hold prose."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial

from tree_sitter import Node

from g2lc.documents.anchors import reference_name
from g2lc.documents.builder import Builder
from g2lc.documents.document import BlockKind, Dependent, Document, Link
from g2lc.documents.excerpt import Excerpt
from g2lc.documents.rst_tables import TABLE, Table
from g2lc.documents.trees import Tree
from g2lc.documents.underlines import underlined
from g2lc.text.changes import Change
from g2lc.text.stand_ins import stand_in

# Directives whose first line starts their prose, is a title, or starts with a version; and others that hold prose.
_RUN_IN = "attention caution danger error hint important note tip warning seealso todo epigraph highlights pull-quote"
_TITLED = "admonition topic sidebar rubric table list-table centered dropdown card tab tab-item grid-item-card"
_VERSIONED = "versionadded versionchanged versionremoved deprecated"
_HOLDS_PROSE = re.compile(
    r"(?:py|c|cpp|js|rst|std|http):[\w:]+|auto(?:module|class|function|method|data|attribute|exception)|function"
    r"|(?:class|static)?method|class|data|attribute|property|exception|decorator|describe|object|option|envvar|confval"
    r"|figure|container|compound|only|ifconfig|glossary|hlist|rst-class|tabs|group-tab|tab-set|grid|grid-item"
)
_DIRECTIVE = re.compile(
    r"\.\.\s+(?P<name>\S+?) ?::(?P<argument>.*(?:\n[ \t]*+(?!:\S.*:(?:\s|$))\S.*)*)(?:\n[ \t]*\S.*)*"
)
_CODE_FIELD = re.compile(r"(?:type|rtype|vartype|default|meta)\b")
_TITLED_TARGET = re.compile(r"`(?P<text>[^`<]*?)(?:\s*<(?P<target>[^<>`]+)>)?`_{0,2}|(?P<word>.+?)_{1,2}", re.DOTALL)
_PROSE_ROLES = ("emphasis", "strong", "dfn", "sub", "sup")
_TITLED_ROLES = ("ref", "doc", "term", "any", "download", "numref", "pep", "rfc")  # in others, a title is code
_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*+\n[ \t]*+")
_SPECIAL = re.compile(r"[\\`*|]|_(?![^\W_])")
_WITH_TEXT = ("paragraph", "title", "term", "classifier", "line", "attribution")
_WITHOUT_PROSE = ("literal_block", "doctest_block", "substitution_definition", "field_name", "transition")
_KINDS: dict[str, BlockKind] = {"list_item": "list item", "block_quote": "quotation", "field": "other"}
_TABLE_MARK = stand_in("ornament")


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _dedented(lines: Sequence[Excerpt]) -> Excerpt:
    """Each line ends in a "\\n"."""
    margin = min((len(line) - len(line.text.lstrip()) for line in lines if line.text.strip()), default=0)
    parts = (
        part
        for line in lines
        if line.text
        for part in (line[margin : len(line.text.rstrip())], Excerpt.covering("\n", line.stop - 1, line.stop))
    )
    return Excerpt.joined(parts)


def _aliased(whole: Excerpt, text: Excerpt, changes: Sequence[Change]) -> list[Change]:
    """A reference whose text is its target's name gets that name as an alias."""
    opening = [] if whole.text.startswith("`") else [Change(whole.start, "", "`")]
    closer = whole.text[len(text) + 1 - len(opening) :]
    return [*opening, Change(text.stop, closer, f" <{' '.join(text.text.split())}_>`__")]


class _Reader:
    def __init__(self, document: Document) -> None:
        self._builder, self._document = Builder(document, _escape), document
        self._tables: dict[int, tuple[Excerpt, int]] = {}  # by their places: the lines, and their margin
        references = re.findall(
            r"`([^`<>]+)`_(?!_)|<([^`<>]+)_>`|(?<![\w`.-])([^\W_][\w.-]*+)(?<=[^_]_)", document.source
        )
        self._referred = Counter(reference_name("".join(groups).removesuffix("_")) for groups in references)
        titles = re.findall(r"(?m)^[ \t]*(\S.*?)[ \t]*\r?\n[ \t]*([^\w\s])\2+[ \t]*\r?$", document.source)
        self._titles = {reference_name(title) for title, _ in titles}

    def read(self, body: Excerpt) -> None:
        """The grammar knows no tables, so a mark stands in for each."""
        parts, done = [], 0
        for match in TABLE.finditer(body.text):
            table = body[match.start("table") : match.end()]
            self._tables[table.start] = body[match.start() : match.end()], len(match["margin"])
            parts += [body[done : match.start("table")], table.read_as(_TABLE_MARK)]
            done = match.end()
        tree = Tree("rst", Excerpt.joined([*parts, body[done:]]))
        self._block(tree, tree.root)

    def _block(self, tree: Tree, node: Node) -> None:
        builder, part, kind = self._builder, tree[node].stripped(), node.type
        if not part.text:
            return
        builder.outline.append(kind)
        if kind == "comment":
            builder.comment(part.text)
            return
        if kind not in ("document", "target"):
            builder.block(part.stop)
        if kind == "directive":
            self._directive(part)
        elif kind == "target":
            self._target(part)
        elif kind == "section":
            self._section(tree, node)
        elif part.text == _TABLE_MARK and kind == "paragraph" and part.start in self._tables:
            self._table(part)
        elif kind in _WITH_TEXT:
            self._inline(tree, node)
        elif kind in _WITHOUT_PROSE or self._is_data(kind, part):
            builder.outline.append(part.text.split())
        else:
            outer = builder.kind
            builder.kind = _KINDS.get(kind, outer)
            for child in node.named_children:
                self._block(tree, child)
            builder.kind = outer

    def _is_data(self, kind: str, part: Excerpt) -> bool:
        """Fields that open a file are its metadata."""
        opens = kind == "field_list" and not self._document.source[: part.start].strip()
        return opens or (kind == "field" and _CODE_FIELD.match(part.text, 1) is not None)

    def _target(self, part: Excerpt) -> None:
        name, _, address = part.text.removeprefix("..").partition(":")
        self._document.labels.add(reference_name(name).strip("_`"))
        if address.strip().endswith("_"):
            written = part[len(part) - len(address) :].stripped()
            self._document.links.append(
                Link("", reference_name(written.text).strip("_`"), written.start, written.text, "title")
            )
        else:
            self._note_address(part[len(part) - len(address) :].stripped())

    def _note_address(self, address: Excerpt) -> None:
        path, mark, anchor = address.text.partition("#")
        self._builder.outline.append(path)
        if mark and anchor:
            self._document.links.append(Link(path, anchor, address[len(path) + 1 :].start, anchor))

    def _section(self, tree: Tree, node: Node) -> None:
        (title,) = (child for child in node.children if child.type == "title")
        rules = [tree[child].stripped() for child in node.children if child.type == "adornment"]
        text, source = tree[title].stripped(), self._document.source
        inset = text.start - source.rfind("\n", 0, text.start) - 1 if len(rules) > 1 else 0
        self._builder.outline.append((rules[0].text[0], len(rules)))
        self._builder.kind = "heading"
        self._inline(tree, title)
        self._builder.kind = "paragraph"
        self._document.titles.append(re.sub(r":[\w:]+:(?=`)|[`*\\]", "", text.text))
        self._document.dependents.append(underlined(source, text, rules, inset))

    def _directive(self, part: Excerpt) -> None:
        if not (head := _DIRECTIVE.match(part.text)):
            return
        name, argument = head["name"].lower(), part[head.start("argument") : head.end("argument")].stripped()
        if name in _VERSIONED.split():
            argument = argument[len(argument.text.split()[0]) :].stripped() if argument.text else argument
        starts_prose = name in f"{_RUN_IN} {_TITLED} {_VERSIONED}".split()
        self._builder.outline.append(name if starts_prose else head[0].split())
        if starts_prose:
            self.read(_dedented([line.stripped() for line in argument.lines()]))
        if starts_prose or _HOLDS_PROSE.fullmatch(name):
            self.read(_dedented(part[head.end() :].lines()))
        else:
            self._builder.outline.append(part.text.split())

    def _table(self, mark: Excerpt) -> None:
        table = Table(*self._tables[mark.start])
        self._document.dependents.append(Dependent(mark.start, mark.stop, table.follow))
        outer = self._builder.kind
        self._builder.kind = "table cell"
        for cell in table.cells():
            self._builder.outline.append("cell")
            self.read(_dedented(cell))
        self._builder.kind = outer

    def _inline(self, tree: Tree, node: Node) -> None:
        builder, done = self._builder, node.start_byte + (node.type == "line") + 2 * (node.type == "attribution")
        for child in node.named_children:
            if child.type == "text":
                continue
            self._text(tree.between(done, child.start_byte))
            part, done = tree[child], child.end_byte
            builder.outline.append(child.type)
            if child.type in ("emphasis", "strong"):
                size = 1 + (child.type == "strong")
                self._wrapped(part, part[size:-size])
            elif child.type == "reference":
                self._reference(part)
            elif child.type == "interpreted_text":
                self._role(part)
            elif child.type == "literal_block":
                builder.outline.append(part.text.split())
            else:
                (builder.ornament if child.type in ("footnote_reference", "citation_reference") else builder.atom)(part)
        self._text(tree.between(done, node.end_byte))
        builder.end_passage()

    def _text(self, part: Excerpt) -> None:
        """The colons before a literal block are markup."""
        plain = part.sub(r"(?:(?<=\s):|(?<=:)):(?=\s*$)", "")
        self._builder.text(plain.sub(_LINE_BREAK, "\n").sub(r"\\(?:\s|(?=\S))", ""))

    def _wrapped(self, whole: Excerpt, text: Excerpt) -> None:
        self._builder.open("", whole.start, text.start)
        self._text(text)
        self._builder.close("", text.stop, whole.stop)

    def _reference(self, part: Excerpt) -> None:
        """A text that other references name, or that names a section, is not edited by itself."""
        match = _TITLED_TARGET.fullmatch(part.text)
        text = part[slice(*match.span("word" if match["word"] else "text"))] if match else part[:0]
        name, is_named = reference_name(text.text), not part.text.endswith("__")
        target = part[slice(*match.span("target"))] if match and match["target"] else None
        if target and target.text.endswith("_"):
            self._document.links.append(
                Link("", reference_name(target.text[:-1]), target.start, target.text[:-1], "title")
            )
        elif target:
            self._note_address(target)
        if is_named and not target and name in self._titles:
            self._document.links.append(Link("", name, part.start, part.text, "title"))
        if not name or (is_named and (self._referred[name] if target else name in self._titles)):
            self._builder.atom(part)
            return
        self._wrapped(part, text)
        if is_named and not target:
            self._document.dependents.append(Dependent(part.start, part.stop, partial(_aliased, part, text)))

    def _role(self, part: Excerpt) -> None:
        role, body = part.text.partition("`")[0].strip(":"), part[part.text.find("`") :]
        match = _TITLED_TARGET.fullmatch(body.text) if body.text.endswith("`") else None
        if match and role in ("ref", "any"):
            path, _, title = (match["target"] or match["text"]).rpartition(":")
            self._document.links.append(Link(path, reference_name(title), part.start, part.text, "label"))
        if match and match["text"] and (role in _PROSE_ROLES or (role in _TITLED_ROLES and match["target"])):
            self._builder.outline.append((role, match["target"]))
            self._wrapped(part, body[slice(*match.span("text"))])
        else:
            self._builder.atom(part)


def read_rst(document: Document) -> None:
    _Reader(document).read(Excerpt.whole(document.source).sub(r"\r\n?", "\n"))
