"""Markdown and MDX, by pulldown-cmark's events. Text, link text and alt text are prose."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import pyromark
from pyromark import Options

from g2lc.documents import html
from g2lc.documents.builder import Builder
from g2lc.documents.document import BlockKind, Dependent, Document, Link
from g2lc.documents.excerpt import Excerpt
from g2lc.documents.markdown_dialects import NO_HEADING, as_commonmark, without_scripts
from g2lc.documents.underlines import underlined
from g2lc.text.changes import Change
from g2lc.text.stand_ins import stand_in

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_HEADING_ATTRIBUTES
    | Options.ENABLE_MATH
    | Options.ENABLE_GFM
)
_WRAPPERS = ("Emphasis", "Strong", "Strikethrough", "Link", "Image")
_KINDS: dict[str, BlockKind] = {
    "Heading": "heading",
    "Item": "list item",
    "TableCell": "table cell",
    "BlockQuote": "quotation",
    "FootnoteDefinition": "other",
}
_SPECIAL = re.compile(r"[\\`*\[\]|~]|<(?=\S)|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)")
_DESTINATION = re.compile(r"\][(:][\s>]*+<?([^\s()<>#]*+)#([^\s()<>]+)")
_MARKDOWN_IN_HTML = re.compile(r"`[^`<>\n]+`|(?<=\])\([^\s()<>]+\)")  # many renderers read it there


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _escape_mdx(text: str) -> str:
    return re.sub(r"[{}]|(?<!\\)<", r"\\\g<0>", _escape(text))


def _named(event: Any) -> tuple[str, Any]:
    """An event or a tag is a name, or a mapping from its name to its value."""
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _labelled(at: int, label: str, changes: Sequence[Change]) -> list[Change]:
    return [Change(at, "", label)]


class MarkdownReader:
    """Gives the events of a body of Markdown to a builder."""

    def __init__(self, builder: Builder, body: Excerpt) -> None:
        self.builder, self._body, self._html = builder, body, html.HtmlReader(builder)
        self._verbatim: list[Excerpt] | None = None  # the content of a block of code or HTML, or of an autolink
        self._title: list[str] | None = None
        self._read = 0  # the source's place up to which all content has been read
        self._kinds: list[BlockKind] = ["paragraph"]
        self._opened: list[tuple[str, Any]] = []
        self._openers: list[tuple[str, int]] = []  # that wait for the start of their content

    def read(self) -> None:
        part_at = self._body.by_bytes()
        for event, span in pyromark.events_with_range(self._body.text, options=_OPTIONS):
            (kind, value), part = _named(event), part_at(span["start"], span["end"])
            if kind == "Start":
                self._opened.append(_named(value))
                self._start(*self._opened[-1], part)
            elif kind == "End":
                self._end(*self._opened.pop(), part)
            elif part.text:
                self._pass_markup(part.start)
                self._read = part.stop
                self._content(kind, value, part)
        self._pass_markup(len(self.builder.document.source))

    def _pass_markup(self, stop: int) -> None:
        """Between two pieces of content lie openers, and the destinations of links and their definitions."""
        document = self.builder.document
        for link in _DESTINATION.finditer(document.source, self._read, stop):
            document.links.append(Link(link[1], link[2], link.start(2), link[2]))
        for (name, start), (_, end) in zip(self._openers, [*self._openers[1:], ("", stop)], strict=False):
            self.builder.open(name, start, end)
        self._openers.clear()

    def _start(self, name: str, value: Any, part: Excerpt) -> None:
        builder, is_link = self.builder, name in ("Link", "Image")
        builder.outline.append(
            (name, value["dest_url"].partition("#")[0], value["title"]) if is_link else (name, value)
        )
        if name not in (*_WRAPPERS, "HtmlBlock"):
            builder.block(part.stop if part.text else 0)
        if name in _KINDS:
            self._kinds.append("other" if part.text.startswith(NO_HEADING) else _KINDS[name])
            builder.kind = self._kinds[-1]
        if name in ("CodeBlock", "HtmlBlock") or (is_link and value["link_type"] in ("Autolink", "Email")):
            self._verbatim = []
        elif name in _WRAPPERS:
            self._openers.append((name, part.start))
        elif name == "Heading" and not part.text.startswith(NO_HEADING):
            self._title = []

    def _end(self, name: str, value: Any, part: Excerpt) -> None:
        builder, verbatim, self._verbatim = self.builder, self._verbatim, None
        builder.outline.append(name)
        if name in _WRAPPERS and verbatim is not None:
            builder.atom(part)
        elif name in _WRAPPERS:
            self._close(name, value, part)
        elif name == "HtmlBlock":
            self.html_block(Excerpt.joined(verbatim or ()))
        elif name == "CodeBlock":
            self.code_block(Excerpt.joined(verbatim or ()), is_fenced=value != "Indented")
        else:
            self._html.end_block()
        if name == "Heading" and self._title is not None:
            self._heading("".join(self._title), value["id"], part.stripped())
            self._title = None
        if name in _KINDS:
            self._kinds.pop()
            builder.kind = self._kinds[-1]

    def _close(self, name: str, value: Any, part: Excerpt) -> None:
        """A link whose text is its label gets the old text as a label of its own."""
        kind = value and value["link_type"]
        stop = part.stop + len("[]") * (kind == "Collapsed")
        if self._openers:  # it is empty
            self._pass_markup(part.start + 1)
        self.builder.close(name, max(self._read, part.start + 1), stop)
        if kind in ("Shortcut", "Collapsed"):
            label = " ".join(value["id"].split())
            at, written = (stop, f"[{label}]") if kind == "Shortcut" else (stop - 1, label)
            self.builder.document.dependents.append(Dependent(part.start, part.stop, partial(_labelled, at, written)))

    def _heading(self, title: str, label: str | None, part: Excerpt) -> None:
        document = self.builder.document
        if label:
            document.labels.add(label)
        else:
            document.titles.append(title)
        *lines, last = part.lines()
        rule = last[len(last.text.rstrip("=-")) :]
        if len(lines) == 1 and len(rule) == len(line := lines[0].stripped()):
            document.dependents.append(underlined(document.source, line, [rule]))

    def _content(self, kind: str, value: Any, part: Excerpt) -> None:
        builder = self.builder
        if self._title is not None and kind in ("Text", "Code", "InlineMath", "SoftBreak"):
            self._title.append(value or " ")
        if self._verbatim is not None:
            self._verbatim.append(part)
        elif kind == "InlineHtml":
            self._html.markup(part, in_line=True)
        elif kind in ("Text", "SoftBreak", "HardBreak"):
            builder.outline += [kind] * (kind == "HardBreak")
            if not self._html.is_muted:
                builder.text(part.read_as(value or "\n"))
        else:
            builder.outline.append((kind, value))
            if kind in ("Code", "InlineMath", "DisplayMath"):
                builder.atom(part)
            elif kind == "FootnoteReference":
                builder.ornament(part)

    def html_block(self, content: Excerpt) -> None:
        self.builder.end_passage()
        escape, self.builder.escape = self.builder.escape, html.escape
        self._html.read(content.sub(_MARKDOWN_IN_HTML, stand_in("atom")))
        self.builder.end_passage()
        self.builder.escape = escape

    def code_block(self, content: Excerpt, is_fenced: bool) -> None:
        self.builder.outline.append(content.text)


def read_markdown(document: Document) -> None:
    MarkdownReader(Builder(document, _escape), as_commonmark(document.source)).read()


def read_mdx(document: Document) -> None:
    MarkdownReader(Builder(document, _escape_mdx), without_scripts(as_commonmark(document.source))).read()
