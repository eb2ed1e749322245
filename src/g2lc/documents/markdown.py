"""Markdown and MDX, by pulldown-cmark's events. Text, link text and alt text are prose."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import pyromark
from pyromark import Options

from g2lc.documents import html
from g2lc.documents.anchors import reference_name
from g2lc.documents.builder import Builder
from g2lc.documents.document import BlockKind, Dependent, Document, Link
from g2lc.documents.excerpt import Excerpt
from g2lc.documents.markdown_containers import NO_HEADING, NO_ITEM
from g2lc.documents.markdown_dialects import Body, body_of
from g2lc.documents.markdown_mdx import without_scripts
from g2lc.documents.nesting import too_deep
from g2lc.documents.sphinx import label_links
from g2lc.documents.templates import Span
from g2lc.documents.underlines import underlined
from g2lc.support import limits
from g2lc.text.changes import Change
from g2lc.text.stand_ins import BREAK, stand_in

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_HEADING_ATTRIBUTES
    | Options.ENABLE_MATH
    | Options.ENABLE_GFM
)
_LINKS = ("Link", "Image")
_WRAPPERS = ("Emphasis", "Strong", "Strikethrough", *_LINKS)
_KINDS: dict[str, BlockKind] = {
    "Heading": "heading",
    "Item": "list item",
    "TableCell": "table cell",
    "BlockQuote": "quotation",
    "FootnoteDefinition": "other",
}
_SPECIAL = re.compile(r"[\\`*\[\]|~]|<(?=\S)|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_SPECIAL_IN_MDX = re.compile(r"[{}]|(?<!\\)<")
_DESTINATION = re.compile(
    r"(?:\][(:][\s>]*+<?|<(?=project:))(?:project:)?(?P<path>[^\s()<>#]*+)#(?P<anchor>[^\s()<>]+)"
)
_ADDRESS_IN_TEMPLATE = re.compile(r"""["'](?P<path>[\w./-]*+)#(?P<anchor>[\w%-]+)["']""")
_ADDRESS_AFTER_TEMPLATE = re.compile(r"(?P<path>[\w./-]*+)#(?P<anchor>[\w%-]+)")
_PATH_IN_TEMPLATE = re.compile(r"""(?<=["'])[\w./-]++(?=["'])|(?<=link )[\w./-]++|(?<=post_url )[\w./-]++""")
_MARKDOWN_IN_HTML = re.compile(r"`[^`<>\n]+`|(?<=\])\([^\s()<>]+\)")  # many renderers read it there
_NO_CONTENT = re.compile(rf"[\s{BREAK}]*+")


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _escape_mdx(text: str) -> str:
    return _SPECIAL_IN_MDX.sub(r"\\\g<0>", _escape(text))


def _name_and_value(event: Any) -> tuple[str, Any]:
    """Split an event or a tag, which is either a name or a mapping from its name to its value."""
    if isinstance(event, str):
        return event, None
    return next(iter(event.items()))


def _add_label(offset: int, label: str, changes: Sequence[Change]) -> list[Change]:
    return [Change(offset, "", label)]


class _Element(NamedTuple):
    """An element that has started and not yet ended."""

    name: str
    value: Any
    kind: BlockKind  # of the passages in it
    block_depth: int  # how many items and quotations it is in, with itself


class MarkdownReader:
    """Gives the events of a body of CommonMark to a builder.

    `extents` has the ends of the containers that the body shows as headings, by their starts in the source.
    """

    def __init__(self, builder: Builder, body: Excerpt, extents: Mapping[int, int] | None = None) -> None:
        self.builder = builder
        self._body = body
        self._extents = extents or {}
        self._html = html.HtmlReader(builder)
        self._elements = [_Element("Document", None, "paragraph", 0)]
        self._verbatim: list[Excerpt] | None = None  # the content of a block of code or HTML, or of an autolink
        self._title: list[str] | None = None  # the text of the heading in hand
        self._read_until = 0  # the offset in the source up to which all content has been read
        self._openers: list[tuple[str, int]] = []  # the wrappers that wait for their content, with their starts

    def read(self) -> None:
        """Read the whole body. Raises `ParseError` if it is nested past the limits."""
        part_between = self._body.by_bytes()
        for event, span in pyromark.events_with_range(self._body.text, options=_OPTIONS):
            name, value = _name_and_value(event)
            part = part_between(span["start"], span["end"])
            if name == "Start":
                self._start(*_name_and_value(value), part)
            elif name == "End":
                self._end(part)
            elif part.text:
                self._pass_markup(part.start)
                self._read_until = part.stop
                self._content(name, value, part)
        self._pass_markup(len(self.builder.document.source))

    def _pass_markup(self, stop: int) -> None:
        """Read what lies between two pieces of content: openers, and the destinations of links and definitions."""
        self._note_destinations(self._read_until, stop)
        for number, (name, start) in enumerate(self._openers, start=1):
            end = self._openers[number][1] if number < len(self._openers) else stop
            self.builder.open(name, start, end)
        self._openers.clear()

    def _note_destinations(self, start: int, stop: int) -> None:
        document = self.builder.document
        for link in _DESTINATION.finditer(document.source, start, stop):
            document.links.append(Link(link["path"], link["anchor"], link.start("anchor"), link["anchor"]))

    def _start(self, name: str, value: Any, part: Excerpt) -> None:
        if name in _LINKS:
            self.builder.outline.append((name, value["dest_url"].partition("#")[0], value["title"]))
        else:
            self.builder.outline.append((name, value))
        if name not in _WRAPPERS and name != "HtmlBlock":
            self._start_block(name, part)
        self._enter(name, value, part)
        is_autolink = name in _LINKS and value["link_type"] in ("Autolink", "Email")
        if name in ("CodeBlock", "HtmlBlock") or is_autolink:
            self._verbatim = []
        elif name in _WRAPPERS:
            self._openers.append((name, part.start))
        elif name == "Heading" and self.builder.kind == "heading":
            self._title = []

    def _start_block(self, name: str, part: Excerpt) -> None:
        """Start a block. A waiting `ignore` comment passes over labels, and covers one admonition of a row of them."""
        is_admonitions = name == "List" and part.text.lstrip().startswith(NO_ITEM)
        is_blank = name == "Paragraph" and _NO_CONTENT.fullmatch(part.text)
        if is_admonitions or is_blank:
            self.builder.end_passage()
        elif part.text:
            self.builder.block(self._extents.get(part.start, part.stop))
        else:
            self.builder.block(0)

    def _enter(self, name: str, value: Any, part: Excerpt) -> None:
        """Note that an element has started, and check how deeply it is nested."""
        outer = self._elements[-1]
        kind = _KINDS.get(name, outer.kind)
        if name == "Heading" and part.text.startswith(NO_HEADING):
            kind = "other"
        elif name == "Item" and part.text.lstrip().startswith(NO_ITEM):
            kind = outer.kind
        block_depth = outer.block_depth + 1 if name in ("Item", "BlockQuote") else outer.block_depth
        if block_depth > limits.TEXT_NESTING:
            raise too_deep(self.builder.document.source, part.start, limits.TEXT_NESTING)
        if len(self._elements) > limits.INLINE_NESTING:
            raise too_deep(self.builder.document.source, part.start, limits.INLINE_NESTING)
        self._elements.append(_Element(name, value, kind, block_depth))
        if name in _KINDS:
            self.builder.kind = kind

    def _end(self, part: Excerpt) -> None:
        name, value, _, _ = self._elements.pop()
        verbatim = self._verbatim
        self._verbatim = None
        self.builder.outline.append(name)
        if name in _WRAPPERS and verbatim is not None:
            self._note_destinations(part.start, part.stop)
            self.builder.atom(part)
        elif name in _WRAPPERS:
            self._close_wrapper(name, value, part)
        elif name == "HtmlBlock":
            self.html_block(Excerpt.joined(verbatim or ()))
        elif name == "CodeBlock":
            self.code_block(Excerpt.joined(verbatim or ()), is_fenced=value != "Indented")
        else:
            self._html.end_block()
        if name == "Heading" and self._title is not None:
            self._end_heading("".join(self._title), value["id"], part.stripped())
            self._title = None
        if name in _KINDS:
            self.builder.kind = self._elements[-1].kind

    def _close_wrapper(self, name: str, value: Any, part: Excerpt) -> None:
        """Close emphasis or a link. If a link's text is its label and changes, the old text becomes its label."""
        link_type = value["link_type"] if name in _LINKS else None
        stop = part.stop + len("[]") if link_type == "Collapsed" else part.stop
        if self._openers:  # it is empty
            self._pass_markup(part.start + 1)
        self.builder.close(name, max(self._read_until, part.start + 1), stop)
        if link_type not in ("Shortcut", "Collapsed"):
            return
        label = " ".join(value["id"].split())
        if link_type == "Shortcut":
            follow = partial(_add_label, stop, f"[{label}]")
        else:
            follow = partial(_add_label, stop - 1, label)
        self.builder.document.dependents.append(Dependent(part.start, part.stop, follow))

    def _end_heading(self, title: str, label: str | None, part: Excerpt) -> None:
        """Note a heading's anchor, and its underline if that is as long as its text."""
        document = self.builder.document
        if label:
            document.labels.add(label)
        else:
            document.titles.append(title)
        lines = part.lines()
        if len(lines) != 2:
            return
        text = lines[0].stripped()
        rule = lines[1][len(lines[1].text.rstrip("=-")) :]
        if len(rule) == len(text):
            document.dependents.append(underlined(document.source, text, [rule]))

    def _content(self, name: str, value: Any, part: Excerpt) -> None:
        """Read an event that is neither the start nor the end of an element."""
        builder = self.builder
        if self._title is not None and name in ("Text", "Code", "InlineMath", "SoftBreak"):
            self._title.append(value or " ")
        if self._verbatim is not None:
            self._verbatim.append(part)
        elif name == "InlineHtml":
            self._html.markup(part, in_line=True)
        elif name in ("Text", "SoftBreak", "HardBreak"):
            if name == "HardBreak":
                builder.outline.append(name)
            if not self._html.is_muted:
                builder.text(part.read_as(value or "\n"))
        else:
            builder.outline.append((name, value))
            if name in ("Code", "InlineMath", "DisplayMath"):
                builder.atom(part)
            elif name == "FootnoteReference":
                builder.ornament(part)

    def html_block(self, content: Excerpt) -> None:
        """Read a block of HTML, in which a replacement is escaped as HTML."""
        self.builder.end_passage()
        markdown_escape = self.builder.escape
        self.builder.escape = html.escape
        self._html.read(content.sub(_MARKDOWN_IN_HTML, stand_in("atom")))
        self.builder.end_passage()
        self.builder.escape = markdown_escape

    def code_block(self, content: Excerpt, is_fenced: bool) -> None:
        """Read a block of code, which has no prose."""
        self.builder.outline.append(content.text)


def _template_links(source: str, templates: Sequence[Span]) -> Iterator[Link]:
    """Yield the links to headings that templates write, as `{{< ref "a.md#b" >}}` and `{% link a.md %}#b` do."""
    for start, stop in templates:
        for address in _ADDRESS_IN_TEMPLATE.finditer(source, start, stop):
            yield Link(address["path"], address["anchor"], address.start("anchor"), address["anchor"])
        address_after = _ADDRESS_AFTER_TEMPLATE.match(source, stop)
        if address_after:
            named = _PATH_IN_TEMPLATE.search(source, start, stop)
            path = named[0] + address_after["path"] if named else address_after["path"]
            anchor = address_after["anchor"]
            yield Link(path or "/", anchor, address_after.start("anchor"), anchor)


def _read(builder: Builder, body: Body) -> None:
    """Read a body. One in another language has no passages, but its links still count."""
    document = builder.document
    MarkdownReader(builder, body.excerpt, body.extents).read()
    document.labels.update(body.labels)
    document.sphinx_labels.update(reference_name(label) for label in body.labels)
    document.links.extend(label_links(document.source))
    by_start = {link.start: link for link in _template_links(document.source, body.templates)}
    document.links = [link for link in document.links if link.start not in by_start]
    document.links.extend(by_start.values())
    if body.is_foreign:
        document.passages.clear()


def read_markdown(document: Document) -> None:
    """Fill in a document in Markdown."""
    _read(Builder(document, _escape), body_of(document.source))


def read_mdx(document: Document) -> None:
    """Fill in a document in MDX."""
    body = body_of(document.source, is_mdx=True)
    _read(Builder(document, _escape_mdx), body._replace(excerpt=without_scripts(body.excerpt)))
