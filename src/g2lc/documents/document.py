"""A parsed document: its passages of prose, its structure, and what depends on the wording of its prose."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple
from urllib.parse import unquote

from g2lc.documents.excerpt import Excerpt
from g2lc.text.changes import Change

Escape = Callable[[str], str]  # how a format writes a text so that it is read as just that text

# A paragraph inside a list item, a table cell or a quotation has the kind of the nearest of them.
BlockKind = Literal["heading", "paragraph", "list item", "table cell", "quotation", "other"]


class Passage(NamedTuple):
    """The prose of one block, with a stand-in for each piece of markup, and "\\n" for each line break."""

    excerpt: Excerpt
    escape: Escape = str
    kind: BlockKind = "paragraph"
    excused: tuple[str, ...] = ()  # the terms that a `g2lc: ignore TERM` comment allows here


class Dependent(NamedTuple):
    """Markup that must change with the source from `start` to `stop`. `follow` gives its changes, given those."""

    start: int
    stop: int
    follow: Callable[[Sequence[Change]], Sequence[Change]]


class Link(NamedTuple):
    """A link that may lead to a heading.

    Attributes:
        path: The document that it names, or "" if it names none.
        anchor: What it calls the heading.
        start: Where `written` stands in the source.
        written: What is to be replaced if the link follows its heading.
        kind: A "fragment" is the end of an address. A "title" is reStructuredText's reference to a heading of the same
            document. A "label" is Sphinx's name for a heading in any document.
    """

    path: str
    anchor: str
    start: int
    written: str
    kind: Literal["fragment", "title", "label"] = "fragment"

    @property
    def name(self) -> str:
        """The anchor, without an address's escapes."""
        return unquote(self.anchor) if self.kind == "fragment" else self.anchor


@dataclass(frozen=True)
class Format:
    """A kind of file."""

    name: str
    read: "Callable[[Document], None]"  # fills in an empty document
    suffixes: tuple[str, ...] = ()
    parses_inline: bool = True  # or else patterns find the markup inside a passage
    is_data: bool = False  # whether files of this kind mostly hold no prose

    def parse(self, source: str) -> "Document":
        """Parse a source. Raises `ParseError` if it is not of this format."""
        document = Document(source, self)
        self.read(document)
        return document


@dataclass
class Document:
    """What a format's parser says of a source."""

    source: str
    format: Format
    passages: list[Passage] = field(default_factory=list)
    outline: list[object] | None = None  # equal for two sources of the same structure. Plain text has none
    dependents: list[Dependent] = field(default_factory=list)
    titles: list[str] = field(default_factory=list)  # of the headings whose anchors are made from them
    labels: set[str] = field(default_factory=set)  # anchors that are written out
    sphinx_labels: set[str] = field(default_factory=set)  # those that a `ref` role finds from any document
    links: list[Link] = field(default_factory=list)
