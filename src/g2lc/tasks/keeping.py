"""What must survive of a source, and how the source is parsed, split and shown to the models under that."""

import re
from collections import Counter
from dataclasses import dataclass, replace

from g2lc.documents.document import Document, Format
from g2lc.documents.excerpt import Excerpt
from g2lc.documents.for_models import Hide, for_models
from g2lc.documents.formats import BARE, FORMATS, TEXT
from g2lc.support.pausing import with_pauses
from g2lc.text.markup import Span, Syntax, inline_markup, with_emoji_as_words, with_foreign_quotations
from g2lc.text.splitting import cut, sentence_places
from g2lc.text.stand_ins import BREAK, STAND_IN


@dataclass(frozen=True)
class Keeping:
    """What a recipe says must survive of a source: the kinds of thing to `keep`, and the patterns to `protect`.

    In any `format` but plain text, the texts that its methods take are those of `documents.flat`, with stand-ins for
    their markup.
    """

    keep: tuple[str, ...] = ()
    protect: tuple[str, ...] = ()
    format: Format = TEXT

    def of_format(self, name: str) -> "Keeping":
        """Return the same for a source in the format of this name. A file's markup always survives."""
        if name == TEXT.name:
            return self
        return replace(self, keep=(*self.keep, "markup"), format=FORMATS[name])

    def parse(self, source: str) -> Document:
        """Return a source as a document. If markup is not kept, all of it is one passage."""
        if "markup" not in self.keep:
            return BARE.parse(source)
        return self.format.parse(source)

    def markup(self, text: str) -> tuple[Span, ...]:
        """Return the markup of one passage."""
        return inline_markup(text, self.protect, self._syntax)

    def view(self, sentence: str, hide: Hide = lambda atom: False) -> Excerpt:
        """Return a sentence as the models read it. They do not see the atoms for which `hide` is true."""
        return for_models(sentence, self._markup_for_rewriting(sentence), hide)

    def has_same_markup(self, source: str, text: str) -> bool:
        """Return whether a rewrite has its source's wrappers, as a parser reads it, and a file's markup in order."""
        if STAND_IN.findall(text) != STAND_IN.findall(source):
            return False
        wrappers = self._wrappers(source)
        return not wrappers or wrappers <= self._wrappers(text)

    def split(self, text: str) -> tuple[list[str], list[str]]:
        """Return the sentences, and what lies before each and after the last: white space and all that is no prose."""
        places = []
        for start, stop in with_pauses(self._passage_places(text)):
            passage = text[start:stop]
            for first, last in sentence_places(passage, self._markup_for_rewriting(passage)):
                places.append((start + first, start + last))
        return cut(text, places)

    def prose(self, text: str) -> str:
        """Return the words of a text that a reader sees as such: with no markup, and with a name for each atom."""
        if "markup" not in self.keep and not self.protect:
            return text
        sentences, _ = self.split(text)
        return " ".join(self.view(sentence, lambda atom: True).text for sentence in with_pauses(sentences))

    @property
    def _syntax(self) -> Syntax:
        if "markup" not in self.keep:
            return "none"
        return "parsed" if self.format.parses_inline else "typed"

    def _markup_for_rewriting(self, text: str) -> tuple[Span, ...]:
        """Return the markup with all that a model must not reword as atoms: also foreign words, and some emoji."""
        spans = self.markup(text)
        if "markup" not in self.keep:
            return spans
        return with_foreign_quotations(text, with_emoji_as_words(text, spans))

    def _wrappers(self, text: str) -> Counter[str]:
        """Count the openers and closers of a text, as they are written."""
        return Counter(text[span.start : span.stop] for span in self.markup(text) if span.kind in ("open", "close"))

    def _passage_places(self, text: str) -> list[tuple[int, int]]:
        """Return where each passage of a text starts and stops."""
        if self.format is not TEXT:
            return [match.span() for match in re.finditer(f"[^{BREAK}]+", text)]
        excerpts = [passage.excerpt for passage in self.parse(text).passages]
        return [(excerpt.start, excerpt.stop) for excerpt in excerpts if excerpt.text]
