"""The formats, by a file's name. Each parser is imported when a file first needs it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import PurePath

from g2lc.documents.document import Document, Format
from g2lc.errors import DataError, ParseError


def _reader(module: str, function: str) -> Callable[[Document], None]:
    """Return a function that imports a parser of this package and calls it."""

    def read(document: Document) -> None:
        try:
            getattr(import_module(f"g2lc.documents.{module}"), function)(document)
        except RecursionError:
            raise ParseError("it is nested too deeply") from None

    return read


TEXT = Format("text", _reader("plain", "read_plain"), (".txt", ".text"), parses_inline=False)
BARE = Format("bare", _reader("plain", "read_bare"), parses_inline=False)  # where a recipe keeps no markup
_PARSED = (
    Format("markdown", _reader("markdown", "read_markdown"), (".md", ".markdown")),
    Format("mdx", _reader("markdown", "read_mdx"), (".mdx",)),
    Format("html", _reader("html", "read_html"), (".html", ".htm")),
    Format("rst", _reader("rst", "read_rst"), (".rst",)),
    Format("po", _reader("po", "read_po"), (".po",), parses_inline=False),
    Format("json", _reader("locales", "read_json"), (".json",), parses_inline=False, is_data=True),
    Format("yaml", _reader("locales", "read_yaml"), (".yaml", ".yml"), parses_inline=False, is_data=True),
)
FORMATS = {one.name: one for one in (TEXT, *_PARSED)}
_BY_SUFFIX = {suffix: one for one in FORMATS.values() for suffix in one.suffixes}


def known_format(name: str | PurePath) -> Format | None:
    """Return the format that a file's extension names, or None."""
    return _BY_SUFFIX.get(PurePath(name).suffix.lower())


def format_of(name: str | PurePath) -> Format:
    """Return the format of a file that was asked for by name. With no extension, it is plain text."""
    suffix = PurePath(name).suffix
    if suffix and not known_format(name):
        raise DataError(f"{name}: there is no parser for {suffix} files, only for {', '.join(_BY_SUFFIX)}")
    return known_format(name) or TEXT


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Put a file's name before the error of its parser."""
    try:
        yield
    except ParseError as error:
        raise DataError(f"{name}: {error}") from None
