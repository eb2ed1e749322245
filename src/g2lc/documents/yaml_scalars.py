"""YAML's scalars: which of them are text, how each style is read and written, and when one needs quotes."""

import re
from collections.abc import Sequence
from functools import partial

from yaml import ScalarNode
from yaml.resolver import Resolver

from g2lc.documents.document import Dependent, Escape
from g2lc.documents.escapes import in_double_quotes, unescaped
from g2lc.documents.excerpt import Excerpt
from g2lc.text.changes import Change, applied

_FOLD = re.compile(r"(?<![ \t])[ \t]*+\r?\n[ \t]*+")
# What PyYAML reads as text, but YAML 1.2, Ruby's parser or the letter of YAML 1.1 does not.
_OTHER_TYPES = re.compile(
    r"y|n|yes|no|on|off|true|false|null|[-+]?\.(?:inf|nan)|0o[0-7]+|:\S+"
    r"|[-+]?\.?\d[\d_,]*+(?:\.[\d_]*+)?(?:e[-+]?\d+)?|\d{4}-\d\d?-\d\d?",
    re.IGNORECASE,
)
_RESOLVER = Resolver()


def is_text(plain: str) -> bool:
    """Return True if every common parser reads a scalar with no quotes as a string. `Off` and `1e3` are not."""
    if _OTHER_TYPES.fullmatch(plain):
        return False
    tag: str = _RESOLVER.resolve(ScalarNode, plain, (True, False))
    return tag == Resolver.DEFAULT_SCALAR_TAG


def _in_single_quotes(text: str) -> str:
    return text.replace("'", "''")


def read_scalar(style: str, written: Excerpt) -> tuple[Excerpt, Escape] | None:
    """Return the text of a node and how to write a text in it, or None if the node is no string.

    Args:
        style: The type of the node in tree-sitter's grammar.
        written: The node's source.
    """
    if style == "double_quote_scalar":
        return unescaped(written[1:-1].sub(_FOLD, "\n")), in_double_quotes
    if style == "single_quote_scalar":
        return written[1:-1].sub(_FOLD, "\n").sub("''", "'"), _in_single_quotes
    if style == "block_scalar":
        header = written.text.partition("\n")[0]
        return written[len(header) :].sub(_FOLD, "\n"), str
    if style == "plain_scalar" and is_text(written.text):
        return written.sub(_FOLD, "\n"), str
    return None


def quotes_if_needed(plain: Excerpt) -> Dependent:
    """Return the dependent that puts a plain scalar in quotes if its edits would change its type."""
    return Dependent(plain.start, plain.stop, partial(_quotes, plain))


def _quotes(plain: Excerpt, changes: Sequence[Change]) -> list[Change]:
    edited = applied(plain.text, [change.moved(-plain.start) for change in changes])
    if is_text(edited):
        return []
    return [Change(plain.start, "", '"'), Change(plain.stop, "", '"')]
