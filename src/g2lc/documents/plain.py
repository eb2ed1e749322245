"""Plain text. Its blocks are Markdown's, since people type lists and code that way."""

import re

from g2lc.documents.builder import Builder
from g2lc.documents.document import Document, Passage
from g2lc.documents.excerpt import Excerpt
from g2lc.documents.markdown import MarkdownReader
from g2lc.documents.markdown_dialects import as_commonmark
from g2lc.text.sentence import closing

_BULLET = re.compile(r"(?m)^[ \t>]*+(?:•|\d{1,3}[.)])[ \t]+")  # those that start no item in Markdown
_WORD = re.compile(r"""["“‘(]?(?:[^\W\d_]+(?:['’-][^\W\d_]+)*|[\d.,%]+)[.,;:!?)"”’]*""")
_PROSE_SHARE = 0.7  # of the pieces between spaces that must be words or numbers


def read_plain(document: Document) -> None:
    """Add each block of prose as a passage: a stretch of the source, with its inline markup as it was typed."""
    parsed = Document(document.source, document.format)
    _PlainReader(Builder(parsed), as_commonmark(document.source)).read()
    whole = Excerpt.whole(document.source)
    for passage in parsed.passages:
        block = whole[passage.excerpt.start : passage.excerpt.stop]
        for item in block.split(_BULLET):
            if item.text.strip():
                document.passages.append(Passage(item.stripped(), kind=passage.kind, excused=passage.excused))


def read_bare(document: Document) -> None:
    """Add all of the source as one passage."""
    document.passages.append(Passage(Excerpt.whole(document.source)))


class _PlainReader(MarkdownReader):
    """Reads Markdown in which an indented paragraph need not be code."""

    def code_block(self, content: Excerpt, is_fenced: bool) -> None:
        """Take an indented paragraph as prose if it opens the text or reads like a sentence."""
        if is_fenced:
            return
        for part in content.split(r"\n\s*\n"):
            paragraph = part.stripped()
            if paragraph.text and (_reads_as_prose(paragraph.text) or self._opens_text(paragraph)):
                self.builder.text(paragraph)
                self.builder.end_passage()

    def _opens_text(self, paragraph: Excerpt) -> bool:
        first = re.search(r"\S", self.builder.document.source)
        return first is None or paragraph.start <= first.start()


def _reads_as_prose(text: str) -> bool:
    """Return whether a text starts with a capital or ends in a stop, and is mostly ordinary words."""
    is_sentence = text.lstrip("-*•0123456789.) \"“'‘(")[:1].isupper() or bool(closing(text))
    pieces = text.split()
    words = [piece for piece in pieces if _WORD.fullmatch(piece)]
    return is_sentence and len(words) >= _PROSE_SHARE * len(pieces)
