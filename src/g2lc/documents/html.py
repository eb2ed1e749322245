"""HTML, whole or inside Markdown. Its English text is prose; attributes, code and template code are not."""

import html
import re
from functools import partial
from html.parser import HTMLParser
from itertools import pairwise

from g2lc.documents.builder import Builder
from g2lc.documents.document import BlockKind, Document, Escape, Link
from g2lc.documents.excerpt import Excerpt
from g2lc.documents.front_matter import split_front_matter
from g2lc.documents.html_elements import CODE_IN_LINE, HEADINGS, VOID, WRAPPERS, Element, OpenElements, page_language
from g2lc.documents.languages import is_english
from g2lc.documents.nesting import too_deep
from g2lc.documents.templates import template_code, without_templates
from g2lc.support import limits
from g2lc.text.charsets import html_charset
from g2lc.text.markup import BLOCK_TAGS
from g2lc.text.stand_ins import BREAK

RENAMED = "x-"  # before a tag's name, it keeps a Markdown parser from starting a block of HTML there

_KINDS: dict[str, BlockKind] = {
    **dict.fromkeys(HEADINGS, "heading"),
    **dict.fromkeys(("li", "dt", "dd"), "list item"),
    **dict.fromkeys(("td", "th"), "table cell"),
    **dict.fromkeys(("title", "caption", "figcaption"), "other"),
    "blockquote": "quotation",
}
_WITHIN_ONE_BLOCK = CODE_IN_LINE | WRAPPERS | HEADINGS | {"p", "li", "dt", "dd"}
_TAG = re.compile(r"<(/?)([A-Za-z][^\s/>]*)")
_ENTITY = re.compile(r"&(?:#\d{1,8};?|#[xX][\da-fA-F]+;?|[A-Za-z]\w{1,30};)")
_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*+[\r\n][ \t\r\n]*+")
_ADDRESS = re.compile(r"""\bhref\s*=\s*["']?([^\s"'<>#]*)#([^\s"'<>]+)""", re.IGNORECASE)
_NAME = re.compile(r"""\s(?:id|name)\s*=\s*["']?([^\s"'<>]+)""", re.IGNORECASE)
_MARKED_SECTION = re.compile(r"<!\[(?!CDATA\[)")
_STATEMENTS = r"\{(?:[^{}]++|\{(?:[^{}]++|\{[^{}]*+\})*+\}){0,200}+\}"
_ARGUMENTS = r"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\)){0,200}+\)"
# What only pages of HTML have: the directives of Angular, Razor, Blade, Mako, FreeMarker and Template Toolkit.
_DIRECTIVE = re.compile(
    r"@(?:if|else if|for|switch|case|defer|placeholder|loading)\s*+\([^{}@]{0,1000}+\{"
    rf"|(?<!\w)@(?:\w++|(?:else ?)?if |for(?:each|else)? |while |unless |switch |using )?{_ARGUMENTS}"
    r"|\[%(?:(?!\[%)[\s\S]){0,1000}?%\]"
    rf"|(?<!\w)@(?:code\s*+|functions\s*+)?{_STATEMENTS}"
    r"|@\*(?:(?!@\*)[\s\S]){0,1000}?\*@|@php\s(?:(?!@php)[\s\S]){0,5000}?@endphp"
    r"|(?m:^[ \t]*+(?:@(?:model|using|inject) .*|% ?(?:if|elif|for|while|with) .*:)$)"
    r"|@let\s++\w++\s*+=[^;@]{0,1000}+;"
    r"|</?[#@]\w[^<>]{0,1000}+>"
)


def escape(text: str) -> str:
    """Write a text so that HTML reads it as just that text."""
    return html.escape(text, quote=False)


def _escape_for_charset(charset: str, text: str) -> str:
    return escape(text).encode(charset, "xmlcharrefreplace").decode(charset)


def _escape_for_page(source: str) -> Escape:
    """Return how a page writes a text. One in a legacy charset gets references for the characters that it lacks.

    If such a page is all ASCII it stays so, and then it reads the same whatever a server says its charset is.
    """
    charset = html_charset(source)
    if charset is None or charset.startswith("utf"):
        return escape
    return partial(_escape_for_charset, "ascii" if source.isascii() else charset)


def _unescaped(entity: re.Match[str]) -> str:
    return html.unescape(entity[0])


class _Tokenizer(HTMLParser):
    """Lists where each token starts, and whether it is text."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", text))]
        self.tokens: list[tuple[int, bool]] = []
        # The parser raises on a marked section that is not CDATA. To a browser it is a comment.
        text = _MARKED_SECTION.sub("<!_", text)
        # After the last ">", each "<" would start a search to the end.
        closed = text.rfind(">") + 1
        self.feed(text[:closed] + text[closed:].replace("<", " "))
        self.close()

    def _add_token(self, is_text: bool) -> None:
        line, column = self.getpos()
        self.tokens.append((self._line_starts[line - 1] + column, is_text))

    def handle_data(self, data: str) -> None:
        self._add_token(is_text=True)

    def _handle_markup(self, *_: object) -> None:
        self._add_token(is_text=False)

    handle_starttag = handle_endtag = handle_startendtag = _handle_markup  # type: ignore[assignment]
    handle_comment = handle_decl = handle_pi = unknown_decl = _handle_markup  # type: ignore[assignment]


class HtmlReader:
    """Gives HTML to a builder, as whole blocks or as the single tags of a Markdown paragraph.

    If `is_foreign`, a text is in another language unless an element round it declares English.
    """

    def __init__(self, builder: Builder, is_foreign: bool = False) -> None:
        self._builder = builder
        self._open = OpenElements(is_foreign)
        self._muted_since = 0  # the offset of the tag after which there has been no prose
        self._last_stop = 0  # the offset of the last tag's end

    @property
    def is_muted(self) -> bool:
        """Whether the reader is inside an element that holds no English prose."""
        return not self._open.content.is_prose

    def read(self, excerpt: Excerpt) -> None:
        """Read text and markup."""
        tokens = _Tokenizer(excerpt.text).tokens
        tokens.append((len(excerpt), False))
        for (start, is_text), (stop, _) in pairwise(tokens):
            part = excerpt[start:stop]
            is_broken_tag = is_text and _TAG.match(part.text) and ">" in part.text
            if not is_text or is_broken_tag:
                self.markup(part)
            elif not self.is_muted:
                self._builder.text(part.sub(_LINE_BREAK, "\n").sub(_ENTITY, _unescaped))

    def markup(self, part: Excerpt, in_line: bool = False) -> None:
        """Read a tag or a comment. With `in_line`, an unknown element is taken to lie within its sentence."""
        self._builder.outline.append(_ADDRESS.sub("", part.text))
        tag = _TAG.match(part.text)
        if tag is None:
            self._builder.comment(part.text)
            if not self.is_muted:
                self._builder.ornament(part)
            return
        self._note_links(part)
        self._last_stop = part.stop
        name = tag[2].lower().removeprefix(RENAMED)
        if self._open.content.is_code and name != self._open.innermost.name:
            return
        is_inline = name in WRAPPERS or name in CODE_IN_LINE or (in_line and name not in BLOCK_TAGS)
        if name in VOID or part.text.endswith("/>"):
            self._empty_element(name, part)
        elif tag[1]:
            self._end_tag(name, part, is_inline)
        else:
            self._start_tag(name, part, is_inline)

    def end_block(self) -> None:
        """End a block of Markdown, and close the elements that cannot reach past it."""
        while self._open:
            element = self._open.innermost
            is_idle = element.is_inline and element.content.is_prose and not element.excuse
            if element.name not in _WITHIN_ONE_BLOCK and not is_idle:
                break
            self._close_innermost(self._last_stop)
        self._builder.end_passage()

    def _note_links(self, part: Excerpt) -> None:
        document = self._builder.document
        written = document.source[part.start : part.stop]
        document.labels.update(_NAME.findall(written))
        for link in _ADDRESS.finditer(written):
            document.links.append(Link(link[1], link[2], part.start + link.start(2), link[2]))

    def _empty_element(self, name: str, part: Excerpt) -> None:
        if self.is_muted:
            return
        if name in BLOCK_TAGS:
            self._builder.end_passage()
        elif name == "wbr":
            self._builder.ornament(part)
        else:
            self._builder.atom(part)

    def _start_tag(self, name: str, part: Excerpt, is_inline: bool) -> None:
        builder = self._builder
        self._close_down_to(self._open.depth_after_implied_ends(name), part.start)
        if len(self._open) >= limits.HTML_NESTING:
            raise too_deep(builder.document.source, part.start, limits.HTML_NESTING)
        was_muted = self.is_muted
        self._open.push(self._new_element(name, part, is_inline))
        if not is_inline or (was_muted and not self.is_muted):
            builder.end_passage()
            builder.kind = _KINDS.get(name, builder.kind)
        elif not self.is_muted:
            builder.open(name, part.start, part.stop)
        if not was_muted:
            self._muted_since = part.start

    def _new_element(self, name: str, part: Excerpt, is_inline: bool) -> Element:
        """Return the element that a start tag opens. The `ignore` comments that wait are about it."""
        builder = self._builder
        content = self._open.content.inside(name, part.text)
        if builder.ignores_next:
            builder.ignores_next = False
            content = content._replace(is_ignored=True)
        excuse = builder.start_excuse() if builder.excuses_next else None
        return Element(name, content, is_inline, builder.kind, excuse)

    def _end_tag(self, name: str, part: Excerpt, is_inline: bool) -> None:
        builder = self._builder
        depth = self._open.depth_closed_by(name)
        if depth is not None:
            self._close_down_to(depth + 1, part.start)
        was_muted = self.is_muted
        if depth is not None:
            self._close_innermost(part.stop)
        if not is_inline:
            builder.end_passage()
        elif not was_muted and not self.is_muted:
            builder.close(name, part.start, part.stop)

    def _close_down_to(self, depth: int, stop: int) -> None:
        while len(self._open) > depth:
            self._close_innermost(stop)

    def _close_innermost(self, stop: int) -> None:
        """Close an element at an offset. If it lies within a sentence and holds no prose, all of it is one atom."""
        builder = self._builder
        element = self._open.pop()
        if element.excuse:
            element.excuse.stop = stop
        returns_to_prose = not element.content.is_prose and not self.is_muted
        leaves_prose = element.content.is_prose and self.is_muted
        if element.is_inline and returns_to_prose:
            builder.atom(Excerpt.covering(" ", self._muted_since, stop))
        elif not element.is_inline or leaves_prose:
            builder.end_passage()
            builder.kind = element.outer_kind
        if leaves_prose:
            self._muted_since = stop


def read_html(document: Document) -> None:
    """Fill in a document from its source, which is a page or a template of HTML."""
    source = document.source
    front_matter, body = split_front_matter(source)
    body = without_templates(body, template_code(body.text))
    language = page_language(body.text)
    is_foreign = front_matter.is_foreign or (language is not None and not is_english(language))
    builder = Builder(document, _escape_for_page(source))
    HtmlReader(builder, is_foreign).read(body.sub(_DIRECTIVE, BREAK))
    builder.end_passage()
