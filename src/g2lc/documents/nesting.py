"""Refuses a text that is nested too deeply, before a parser can crash on it."""

import re

from g2lc.errors import ParseError
from g2lc.support.limits import LOCALE_NESTING

_BRACKET = r"(?P<opener>[\[{])|(?P<closer>[\]}])"
_DOUBLE_QUOTED = r'"(?:[^"\\]|\\[\s\S])*+"?'
_JSON_TOKEN = re.compile(rf"{_DOUBLE_QUOTED}|//.*|/\*[\s\S]*?(?:\*/|\Z)|{_BRACKET}")
_YAML_TOKEN = re.compile(rf"(?<![^\s\[{{,:])(?:{_DOUBLE_QUOTED}|'[^']*+'?)|(?<!\S)#.*|{_BRACKET}")
_MESSAGE_TOKEN = re.compile(r"(?P<opener>\{)|(?P<closer>\})")
# A bracket at the start of a line or after an indicator, an anchor or a tag.
_YAML_FLOW_START = re.compile(r"(?:^|[-?:](?=[ \t])|(?<!\S)[&!]\S*+)[ \t]*+(?=[\[{])", re.MULTILINE)
# A line's indentation, and the indicators of the collections that start on it, as in "- - a".
_YAML_MARGIN = re.compile(r"(?<![^\r\n])(?:\ufeff|---)?[ \t]*+(?=[^\r\n#])(?P<indicators>(?:[-?:][ \t]++)*+)")


def too_deep(source: str, offset: int, limit: int = LOCALE_NESTING) -> ParseError:
    """Return the error for a source whose nesting passes a limit at an offset."""
    line = source.count("\n", 0, offset) + 1
    return ParseError(f"line {line} is nested deeper than the limit of {limit} levels")


def _scan_brackets(text: str, start: int, tokens: re.Pattern[str]) -> tuple[int, int]:
    """Read until the first bracket is closed or the limit is passed. Return the offset and the depth there."""
    depth = 0
    for token in tokens.finditer(text, start):
        if token["opener"]:
            depth += 1
        elif token["closer"]:
            depth -= 1
        else:
            continue
        if depth <= 0 or depth > LOCALE_NESTING:
            return token.end(), depth
    return len(text), depth


def _offset_past_limit(text: str, tokens: re.Pattern[str]) -> int | None:
    """Return the offset at which the brackets of a text pass the limit, or None if they never do."""
    offset = 0
    while offset < len(text):
        offset, depth = _scan_brackets(text, offset, tokens)
        if depth > LOCALE_NESTING:
            return offset
    return None


def check_json_nesting(source: str) -> None:
    """Raise `ParseError` if arrays and objects are nested past the limit."""
    offset = _offset_past_limit(source, _JSON_TOKEN)
    if offset is not None:
        raise too_deep(source, offset)


def check_message_nesting(message: str, source: str, offset: int) -> None:
    """Raise `ParseError` if the braces of a message, which is at an offset of a source, are nested past the limit."""
    if message.count("{") > LOCALE_NESTING and _offset_past_limit(message, _MESSAGE_TOKEN) is not None:
        raise too_deep(source, offset)


def check_yaml_nesting(source: str) -> None:
    """Raise `ParseError` if collections are nested past the limit, in the block style or in the flow style."""
    _check_yaml_blocks(source)
    offset = 0
    while flow := _YAML_FLOW_START.search(source, offset):
        offset, depth = _scan_brackets(source, flow.end(), _YAML_TOKEN)
        if depth > LOCALE_NESTING:
            raise too_deep(source, offset)


def _check_yaml_blocks(source: str) -> None:
    """Count the different columns at which a line or a collection starts.

    That bounds the depth even of a broken file. tree-sitter keeps at most two levels for a column, and crashes at 254.
    """
    columns = set()
    for margin in _YAML_MARGIN.finditer(source):
        indentation = margin.start("indicators") - margin.start()
        columns.add(indentation)
        for indicator in re.finditer(r"\S\s+", margin["indicators"]):
            columns.add(indentation + indicator.end())
        if len(columns) > LOCALE_NESTING:
            raise too_deep(source, margin.start())
