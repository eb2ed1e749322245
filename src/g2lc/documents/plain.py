"""Plain text. Its blocks are Markdown's, since people type lists and code that way, and patterns find the rest."""

import re

from g2lc.documents.builder import Builder
from g2lc.documents.document import Document, Passage
from g2lc.documents.excerpt import Excerpt
from g2lc.documents.markdown import MarkdownReader
from g2lc.documents.markdown_dialects import as_commonmark
from g2lc.text.sentence import closing

_BULLET = re.compile(r"(?m)^[ \t>]*+(?:•|\d{1,3}[.)])[ \t]+")  # those that start no item in Markdown
_WORD = re.compile(r"""["“‘(]?(?:[^\W\d_]+(?:['’-][^\W\d_]+)*|[\d.,%]+)[.,;:!?)"”’]*""")


class _Reader(MarkdownReader):
    def code_block(self, content: Excerpt, is_fenced: bool) -> None:
        """An indented paragraph is prose if it opens the text or reads like a sentence."""
        for block in () if is_fenced else content.split(r"\n\s*\n"):
            if (block := block.stripped()).text and (_reads_as_prose(block.text) or not self._has_read(block)):
                self.builder.text(block)
                self.builder.end_passage()

    def _has_read(self, block: Excerpt) -> bool:
        first = re.search(r"\S", self.builder.document.source)
        return first is not None and first.start() < block.start


def _reads_as_prose(text: str) -> bool:
    pieces = text.split()
    is_sentence = text.lstrip("-*•0123456789.) \"“'‘(")[:1].isupper() or bool(closing(text))
    return is_sentence and sum(_WORD.fullmatch(piece) is not None for piece in pieces) >= 0.7 * len(pieces)


def read_plain(document: Document) -> None:
    """Each passage is a stretch of the source, with its inline markup as it was typed."""
    parsed, whole = Document(document.source, document.format), Excerpt.whole(document.source)
    _Reader(Builder(parsed), as_commonmark(document.source)).read()
    for excerpt, _, is_heading, _ in parsed.passages:
        for part in whole[excerpt.start : excerpt.stop].split(_BULLET):
            document.passages += [Passage(part.stripped(), is_heading=is_heading)] if part.text.strip() else []


def read_bare(document: Document) -> None:
    """All of it is prose."""
    document.passages.append(Passage(Excerpt.whole(document.source)))
