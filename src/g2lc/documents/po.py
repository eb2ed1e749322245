"""gettext's PO files. Each `msgstr` is prose, unless the file is a translation into another language."""

import re
from dataclasses import dataclass, field

from g2lc.documents.builder import Builder
from g2lc.documents.document import Document
from g2lc.documents.escapes import in_double_quotes, unescaped
from g2lc.documents.excerpt import Excerpt
from g2lc.documents.languages import is_english
from g2lc.documents.messages import read_message
from g2lc.errors import ParseError
from g2lc.text.english.frequency import word_counts

_LINE = re.compile(
    r"""[ \t]*+(?:(?P<comment>#.*)|(?P<keyword>msgctxt|msgid|msgid_plural|msgstr(?:\[\d+\])?)?"""
    r"""[ \t]*+"(?P<string>(?:[^"\\\n]|\\.)*+)")?\s*"""
)
_LANGUAGE = re.compile(r"^(?:X-Poedit-)?Language:[ \t]*(?!LANGUAGE\b)(\S+)", re.MULTILINE)
_WORD = re.compile(r"[^\W\d_]{2,}")


@dataclass
class _Statement:
    """A keyword with its strings, or a comment, which has none."""

    head: str
    strings: list[Excerpt] = field(default_factory=list)

    @property
    def is_comment(self) -> bool:
        return self.head.startswith("#")

    @property
    def is_translation(self) -> bool:
        return self.head.startswith("msgstr")

    def message(self) -> Excerpt:
        """Return the strings as one text."""
        return unescaped(Excerpt.joined(self.strings))


@dataclass
class _Entry:
    """The comments and keywords of one message. It ends at the offset `stop`."""

    statements: list[_Statement] = field(default_factory=list)
    stop: int = 0

    @property
    def is_complete(self) -> bool:
        return bool(self.statements) and self.statements[-1].is_translation

    def source_text(self) -> str:
        """Return the entry's context and `msgid`. Only the header has neither."""
        sources = [statement for statement in self.statements if not statement.is_translation]
        return " ".join(statement.message().text for statement in sources).strip()

    def translations(self) -> list[Excerpt]:
        return [statement.message() for statement in self.statements if statement.is_translation]


def _entries(source: str) -> list[_Entry]:
    """Parse a PO file. Raises `ParseError` for a line that is not valid."""
    entries = [_Entry()]
    for number, line in enumerate(Excerpt.whole(source).sub(r"\r(?!\n)", "\n").lines(), 1):
        match = _LINE.fullmatch(line.text)
        if match is None:
            raise ParseError(f"line {number} is not valid PO")
        head = match["comment"] or match["keyword"]
        if head:
            statement = _Statement(head)
            if entries[-1].is_complete and not statement.is_translation:
                entries.append(_Entry())
            entries[-1].statements.append(statement)
        entry = entries[-1]
        entry.stop = line.stop
        if match["string"] is not None:
            if not entry.statements or entry.statements[-1].is_comment:
                raise ParseError(f"line {number} is not valid PO")
            entry.statements[-1].strings.append(line[match.start("string") : match.end("string")])
    return entries


def _declared_language(entries: list[_Entry]) -> str | None:
    headers = [entry for entry in entries if not entry.source_text()]
    header = "\n".join(message.text for entry in headers for message in entry.translations())
    declaration = _LANGUAGE.search(header)
    return declaration[1] if declaration else None


def _looks_translated(entries: list[_Entry]) -> bool:
    """Return True if at least half the words that the entries add to their `msgid`, and two, are not English."""
    added: list[str] = []
    for entry in entries:
        source_text = entry.source_text()
        if not source_text:
            continue
        source_words = set(_WORD.findall(source_text.lower()))
        for message in entry.translations():
            added.extend(word for word in _WORD.findall(message.text.lower()) if word not in source_words)
    if not added:
        return False
    unknown = [word for word in added if word not in word_counts()]
    return len(set(unknown)) >= 2 and 2 * len(unknown) >= len(added)


def _is_in_english(entries: list[_Entry]) -> bool:
    """Return whether the translations are English. Raises `ParseError` if that is unsaid and in doubt."""
    language = _declared_language(entries)
    if language is not None:
        return is_english(language)
    if _looks_translated(entries):
        raise ParseError(
            'its header names no language, and its text may not be English; add "Language: en\\n", or the right one'
        )
    return True


def read_po(document: Document) -> None:
    """Fill in a document from its source, which is a PO file."""
    builder = Builder(document, in_double_quotes)
    entries = _entries(document.source)
    if not _is_in_english(entries):
        return
    for entry in entries:
        for statement in entry.statements:
            builder.outline.append(statement.head)
            if statement.is_comment:
                builder.comment(statement.head)
        builder.block(entry.stop)
        source_text = entry.source_text()
        builder.outline.append(source_text)
        if source_text:
            for message in entry.translations():
                read_message(builder, message)
