"""The inline markup of reStructuredText: emphasis, references and roles."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial

from tree_sitter import Node

from g2lc.documents.anchors import reference_name
from g2lc.documents.builder import Builder
from g2lc.documents.document import Dependent, Link
from g2lc.documents.excerpt import Excerpt
from g2lc.documents.trees import Tree
from g2lc.text.changes import Change
from g2lc.text.stand_ins import stand_in

_NAMED_REFERENCE = re.compile(r"`([^`<>]+)`_(?!_)|<([^`<>]+)_>`|(?<![\w`.-])([^\W_][\w.-]*+)(?<=[^_]_)")
_SECTION_TITLE = re.compile(r"(?m)^[ \t]*(?P<title>\S.*?)[ \t]*\n[ \t]*(?P<rule>[^\w\s])(?P=rule)+[ \t]*$")
_TITLED_TARGET = re.compile(r"`(?P<text>[^`<]*?)(?:\s*<(?P<target>[^<>`]+)>)?`_{0,2}|(?P<word>.+?)_{1,2}", re.DOTALL)
_PROSE_ROLES = ("emphasis", "strong", "dfn", "sub", "sup")
_TITLED_ROLES = ("ref", "doc", "term", "any", "download", "numref", "pep", "rfc")  # in others, a title is code
_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*+\n[ \t]*+")
_LITERAL_BLOCK_MARK = re.compile(r"(?:(?<=\s):|(?<=:)):(?=\s*$)")
_BACKSLASH = re.compile(r"\\(?:\s|(?=\S))")
_OPTION = r"(?:-[A-Za-z\d]|--[A-Za-z\d][\w-]*+)(?:[ =]?(?:[A-Za-z][\w-]*+|<[^<>\n]++>))?"
_OPTIONS = re.compile(rf"^{_OPTION}(?:, {_OPTION})*+(?=  )", re.MULTILINE)  # that start an item of an option list
_OPENING_MARKS = {"line": "|", "attribution": "--"}
_EMPHASIS_MARKS = {"emphasis": "*", "strong": "**"}


def referred_names(text: str) -> Iterator[str]:
    """Yield the name in each named reference of a text."""
    for groups in _NAMED_REFERENCE.findall(text):
        yield reference_name("".join(groups).removesuffix("_"))


def _group(excerpt: Excerpt, match: re.Match[str], name: str) -> Excerpt:
    return excerpt[match.start(name) : match.end(name)]


def _add_alias(reference: Excerpt, text: Excerpt, changes: Sequence[Change]) -> list[Change]:
    """Return the changes that give a reference its old text, which names its target, as an alias."""
    name = " ".join(text.text.split())
    if reference.text.startswith("`"):
        return [Change(text.stop, reference.text[len(text) + 1 :], f" <{name}_>`__")]
    return [Change(reference.start, "", "`"), Change(text.stop, reference.text[len(text) :], f" <{name}_>`__")]


class InlineReader:
    """Gives the text and the inline markup of one document's blocks to a builder."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._document = builder.document

    @cached_property
    def _referred(self) -> set[str]:
        """The names that the document's references use."""
        return set(referred_names(self._document.source))

    @cached_property
    def _titles(self) -> set[str]:
        """The names of the document's sections, also of those that are not yet read."""
        text = re.sub(r"\r\n?", "\n", self._document.source)
        return {reference_name(match["title"]) for match in _SECTION_TITLE.finditer(text)}

    def read(self, tree: Tree, node: Node) -> None:
        """Read a node that holds text as one passage."""
        done = node.start_byte + len(_OPENING_MARKS.get(node.type, ""))
        for child in node.named_children:
            if child.type != "text":
                self._text(tree.between(done, child.start_byte))
                self._markup(child.type, tree[child])
                done = child.end_byte
        self._text(tree.between(done, node.end_byte))
        self._builder.end_passage()

    def note_address(self, address: Excerpt) -> None:
        """Note an address, which is a link to a heading if it has a fragment."""
        path, _, anchor = address.text.partition("#")
        self._builder.outline.append(path)
        if anchor:
            self._document.links.append(Link(path, anchor, address.starts[len(path) + 1], anchor))

    def _markup(self, node_type: str, part: Excerpt) -> None:
        self._builder.outline.append(node_type)
        if node_type in _EMPHASIS_MARKS:
            size = len(_EMPHASIS_MARKS[node_type])
            self._wrapped(part, part[size:-size])
        elif node_type == "reference":
            self._reference(part)
        elif node_type == "interpreted_text":
            self._role(part)
        elif node_type == "literal_block":
            self._builder.outline.append(part.text.split())
        elif node_type in ("footnote_reference", "citation_reference"):
            self._builder.ornament(part)
        else:
            self._builder.atom(part)

    def _text(self, part: Excerpt) -> None:
        """Add text, without its backslashes and the colons that announce a literal block."""
        if ":" in part.text:
            part = part.sub(_LITERAL_BLOCK_MARK, "")
        if "\n" in part.text:
            part = part.sub(_LINE_BREAK, "\n")
        if "  " in part.text:
            part = part.sub(_OPTIONS, stand_in("atom"))
        if "\\" in part.text:
            part = part.sub(_BACKSLASH, "")
        self._builder.text(part)

    def _wrapped(self, whole: Excerpt, text: Excerpt) -> None:
        """Add a text with the markup round it."""
        self._builder.open("", whole.start, text.start)
        self._text(text)
        self._builder.close("", text.stop, whole.stop)

    def _reference(self, part: Excerpt) -> None:
        """Read a reference. Its text is not prose if other references name it, or if it names a section."""
        match = _TITLED_TARGET.fullmatch(part.text)
        if match is None:
            self._builder.atom(part)
            return
        text = _group(part, match, "word" if match["word"] else "text")
        name = reference_name(text.text)
        is_named = not part.text.endswith("__")
        if match["target"]:
            self._note_target(_group(part, match, "target"))
            is_fixed = is_named and name in self._referred
        else:
            is_fixed = is_named and name in self._titles
            if is_fixed:
                self._document.links.append(Link("", name, part.start, part.text, "title"))
        if is_fixed or not name:
            self._builder.atom(part)
            return
        self._wrapped(part, text)
        if is_named and not match["target"]:
            self._document.dependents.append(Dependent(part.start, part.stop, partial(_add_alias, part, text)))

    def _note_target(self, target: Excerpt) -> None:
        """Note what stands between a reference's angle brackets: an alias or an address."""
        if target.text.endswith("_"):
            alias = target.text[:-1]
            self._document.links.append(Link("", reference_name(alias), target.start, alias, "title"))
        else:
            self.note_address(target)

    def _role(self, part: Excerpt) -> None:
        """Read a role. Only emphasis, and a title that stands before a target of its own, are prose."""
        role = part.text.partition("`")[0].strip(":")
        content = part[part.text.find("`") :]
        match = _TITLED_TARGET.fullmatch(content.text) if content.text.endswith("`") else None
        if match and match["text"] and (role in _PROSE_ROLES or (role in _TITLED_ROLES and match["target"])):
            self._builder.outline.append((role, match["target"]))
            self._wrapped(part, _group(content, match, "text"))
        else:
            self._builder.atom(part)
