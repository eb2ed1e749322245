"""HTML, whole or inside Markdown. Its text is prose; its attributes are not."""

import html
import re
from html.parser import HTMLParser

from g2lc.documents.builder import Builder
from g2lc.documents.document import Document, Link
from g2lc.documents.excerpt import Excerpt
from g2lc.text.markup import BLOCK_TAGS

_CODE_IN_LINE = frozenset("code kbd samp var tt math svg".split())
_CODE_BLOCKS = frozenset("pre script style textarea xmp".split())
_WRAPPERS = frozenset(
    "a abbr b bdi bdo big cite del dfn em font i ins label mark q s small span strike strong sub sup time u".split()
)
_VOID = frozenset("area base br col embed hr img input link meta source track wbr".split())
_ENDS_PARAGRAPH = BLOCK_TAGS - {"br"}
_TAG = re.compile(r"<(/?)([A-Za-z][^\s/>]*)")
_ENTITY = re.compile(r"&(?:#\d+;?|#[xX][\da-fA-F]+;?|[A-Za-z]\w{1,30};)")
_LINE_BREAK = re.compile(r"(?<![ \t])[ \t]*+[\r\n][ \t\r\n]*+")
_ADDRESS = re.compile(r"""\bhref\s*=\s*["']?([^\s"'<>#]*)#([^\s"'<>]+)""", re.IGNORECASE)
_NAME = re.compile(r"""\s(?:id|name)\s*=\s*["']?([^\s"'<>]+)""", re.IGNORECASE)
RENAMED = "x-"  # before a tag's name, it keeps a Markdown parser from starting a block of HTML there


def escape(text: str) -> str:
    return html.escape(text, quote=False)


class _Tokenizer(HTMLParser):
    """Lists where each token starts, and whether it is text."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self._lines = [0, *(match.end() for match in re.finditer("\n", text))]
        self.tokens: list[tuple[int, bool]] = []
        closed = text.rfind(">") + 1  # after it, each "<" would start a search to the end
        self.feed(text[:closed] + text[closed:].replace("<", " "))
        self.close()

    def _token(self, is_text: bool) -> None:
        line, column = self.getpos()
        self.tokens.append((self._lines[line - 1] + column, is_text))

    def handle_data(self, data: str) -> None:
        self._token(True)

    def _markup(self, *_: object) -> None:
        self._token(False)

    handle_starttag = handle_endtag = handle_startendtag = _markup  # type: ignore[assignment]
    handle_comment = handle_decl = handle_pi = unknown_decl = _markup  # type: ignore[assignment]


class HtmlReader:
    """Gives HTML to a builder. While `is_muted`, it is inside an element that holds no prose."""

    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._muted, self._depth, self._since = "", 0, 0  # the element's name, how many are open, and its start

    @property
    def is_muted(self) -> bool:
        return bool(self._muted)

    def read(self, excerpt: Excerpt) -> None:
        # The tokenizer raises on a marked section that is not CDATA. To a browser it is a comment.
        tokens = _Tokenizer(re.sub(r"<!\[(?!CDATA\[)", "<!_", excerpt.text)).tokens
        for (start, is_text), (stop, _) in zip(tokens, [*tokens[1:], (len(excerpt), False)], strict=False):
            part = excerpt[start:stop]
            if not is_text or (_TAG.match(part.text) and ">" in part.text):
                self.markup(part)
            elif not self.is_muted:
                self._builder.text(part.sub(_LINE_BREAK, "\n").sub(_ENTITY, lambda match: html.unescape(match[0])))

    def markup(self, part: Excerpt, in_line: bool = False) -> None:
        """A tag or a comment. `in_line`, an unknown element is taken to lie within its sentence."""
        builder = self._builder
        builder.outline.append(_ADDRESS.sub("", part.text))
        if not (tag := _TAG.match(part.text)):
            builder.comment(part.text)
            if not self.is_muted:
                builder.ornament(part)
            return
        closes, name = bool(tag[1]), tag[2].lower().removeprefix(RENAMED)
        self._note_links(part)
        if self._muted in ("p", "li", "dt", "dd") and not closes and name in self._ending():
            self.end_block()
        if self.is_muted:
            self._inside_muted(name, closes, part)
        elif name in _VOID or part.text.endswith("/>"):
            self._empty_element(name, part)
        elif not closes and (builder.ignores_next or name in _CODE_IN_LINE or name in _CODE_BLOCKS):
            self._muted, self._depth, self._since, builder.ignores_next = name, 1, part.start, False
        elif name in _WRAPPERS or (in_line and name not in BLOCK_TAGS):
            (builder.close if closes else builder.open)(name, part.start, part.stop)
        else:
            builder.end_passage()
            builder.is_heading = not closes if re.fullmatch("h[1-6]", name) else builder.is_heading

    def _ending(self) -> frozenset[str]:
        """The tags that close an element whose end tag may be left out."""
        return _ENDS_PARAGRAPH if self._muted == "p" else frozenset([self._muted] if self._depth == 1 else [])

    def _note_links(self, part: Excerpt) -> None:
        document = self._builder.document
        written = document.source[part.start : part.stop]
        document.labels.update(_NAME.findall(written))
        for link in _ADDRESS.finditer(written):
            document.links.append(Link(link[1], link[2], part.start + link.start(2), link[2]))

    def _empty_element(self, name: str, part: Excerpt) -> None:
        if name in BLOCK_TAGS:
            self._builder.end_passage()
        else:
            (self._builder.ornament if name == "wbr" else self._builder.atom)(part)

    def _inside_muted(self, name: str, closes: bool, part: Excerpt) -> None:
        if name == self._muted and not part.text.endswith("/>"):
            self._depth += -1 if closes else 1
        if not self._depth and (name in _CODE_IN_LINE or name in _WRAPPERS):
            self._builder.atom(Excerpt.covering(" ", self._since, part.stop))
        elif not self._depth:
            self._builder.end_passage()
        self._muted = self._muted if self._depth else ""

    def end_block(self) -> None:
        """Close an element that cannot reach past the end of a block."""
        if self._muted in (*_CODE_IN_LINE, *_WRAPPERS, "p", "li", "dt", "dd"):
            self._muted = ""
        self._builder.end_passage()


def read_html(document: Document) -> None:
    builder = Builder(document, escape)
    HtmlReader(builder).read(Excerpt.whole(document.source))
    builder.end_passage()
