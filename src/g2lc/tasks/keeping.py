"""What must survive of a source, and the source as passages, sentences and prose under that."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from g2lc.documents.document import Document, Format
from g2lc.documents.formats import BARE, FORMATS, TEXT
from g2lc.support.pausing import with_pauses
from g2lc.text.markup import Span, Syntax, inline_markup, with_emoji_as_words, with_foreign_quotations
from g2lc.text.plain_view import PlainView
from g2lc.text.splitting import cut, sentence_places
from g2lc.text.stand_ins import BREAK


@dataclass(frozen=True)
class Keeping:
    """What a recipe says must survive of a source: kinds of thing, and the user's own patterns.

    In any `format` but plain text, its texts are those of `documents.flat`, with stand-ins for their markup.
    """

    keep: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()
    format: Format = TEXT

    def of_format(self, name: str) -> "Keeping":
        """A file's markup always survives."""
        return self if name == TEXT.name else replace(self, keep=(*self.keep, "markup"), format=FORMATS[name])

    @property
    def _syntax(self) -> Syntax:
        return "none" if "markup" not in self.keep else "parsed" if self.format.parses_inline else "typed"

    def parse(self, source: str) -> Document:
        return (self.format if "markup" in self.keep else BARE).parse(source)

    def markup(self, text: str) -> tuple[Span, ...]:
        """That of one passage."""
        return inline_markup(text, self.protect, self._syntax)

    def _kept_whole(self, text: str) -> tuple[Span, ...]:
        if "markup" not in self.keep:
            return self.markup(text)
        return with_foreign_quotations(text, with_emoji_as_words(text, self.markup(text)))

    def view(self, text: str, hide: Callable[[str], object] = lambda atom: False) -> PlainView:
        return PlainView(text, self._kept_whole(text), hide)

    def split(self, text: str) -> tuple[list[str], list[str]]:
        """The sentences, and what lies before each and after the last: white space, and all that is no prose."""
        if self.format is TEXT:
            passages = [(one.excerpt.start, one.excerpt.stop) for one in self.parse(text).passages if one.excerpt.text]
        else:
            passages = [match.span() for match in re.finditer(f"[^{BREAK}]+", text)]
        places = []
        for start, stop in with_pauses(passages):
            own = sentence_places(text[start:stop], self._kept_whole(text[start:stop]))
            places += [(start + first, start + last) for first, last in own]
        return cut(text, places)

    def prose(self, text: str) -> str:
        """The words of a text that a reader sees as such: with no markup, and with a blank for each atom."""
        if "markup" not in self.keep and not self.protect:
            return text
        return " ".join(self.view(sentence, lambda atom: True).plain for sentence in with_pauses(self.split(text)[0]))
