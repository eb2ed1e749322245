"""Finds template code in a text: Jinja, Django, Nunjucks, Liquid, Handlebars, Go, Hugo, ERB, EJS, JSP and PHP.

What stands between a pair of tags is code too, unless the tags are known to hold prose.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from g2lc.documents.excerpt import Excerpt
from g2lc.documents.switches import switch_in
from g2lc.text.stand_ins import BREAK, stand_in

Span = tuple[int, int]

_CONTROL_TAGS = """
    if ifchanged ifequal ifnotequal unless case switch for tablerow asyncall asynceach paginate
    block macro call with autoescape spaceless cache localize timezone
"""
_PROSE_TAG_NAMES = """
    admonition alert aside attention blockquote callout card cards caution center column columns danger details
    error expand hint important info note notice pageinfo panel quote step stepper steps success tab tabs tip warning
"""
PROSE_TAGS = frozenset(_PROSE_TAG_NAMES.split())
_HOLDS_PROSE = PROSE_TAGS | frozenset(_CONTROL_TAGS.split())
# A tab that names a programming language, and a block that a layout puts where no prose stands.
_HOLDS_CODE = re.compile(
    r"\W*+(?:tab\b.*\b(?:code)?lang\s*=|block\s+\w*?(?:script|style|css|js|class|attr|url|link))",
    re.DOTALL | re.IGNORECASE,
)

# "{#" also starts the attributes of a Markdown heading, as in "{#setup}".
_OPENER = re.compile(
    r"\{\{(?:[<%]|!--|!|-? ?/\*)?|\{%|\{#(?![\w-][^{}#\n]*+\})|<%(?:--|#)?|<\?(?:php\b|=)", re.IGNORECASE
)
_STRING = r""""(?:[^"\\\n]|\\.){0,500}+"|'(?:[^'\\\n]|\\.){0,500}+'"""
_MAPPING = r"\{(?:[^{}]++|\{[^{}]*+\})*+\}"
_TAG_NAME = re.compile(r"\{(?:\{[<%]|%)[-+~]?\s*(?P<slash>/?)\s*(?P<name>[\w./-]*\w)(?P<call>\()?")
_SELF_CLOSING = re.compile(r"/\s*[>%]\}\}?$")
_COMMENT_TAG = re.compile(r"\{\{?[<%]-?\s*(?:end|/)?comment\s*-?[>%]\}\}?")
_LINE_START = re.compile(r"(?:\A|\n)[ \t>]*\Z")
_LINE_END = re.compile(r"[ \t]*(?:[\r\n]|\Z)")
_LONGEST_MARGIN = 80


class TemplateCode(NamedTuple):
    """A stretch of template code. A "tag" is one tag or expression, and a "block" is a pair of tags with its body."""

    start: int
    stop: int
    kind: Literal["tag", "block", "comment"]


class _Syntax(NamedTuple):
    """How a tag goes on after its opener. Each body is matched up to the closer, or up to where it cannot go on."""

    closer: re.Pattern[str]
    body: re.Pattern[str]
    body_with_strings: re.Pattern[str] | None
    kind: Literal["tag", "comment"]


def _tag_syntax(closer: str, opener: str, strings: str = _STRING) -> _Syntax:
    """A tag cannot hold another's opener, so one that is never closed does not swallow the next."""
    goes_on = rf"(?!{closer}|{opener})"
    body = re.compile(rf"(?:{goes_on}[\s\S])*+")
    body_with_strings = re.compile(rf"(?:{goes_on}(?:{strings}|[\s\S]))*+")
    return _Syntax(re.compile(closer), body, body_with_strings, "tag")


def _raw_syntax(closer: str, kind: Literal["tag", "comment"]) -> _Syntax:
    """A tag that ends at the first closer, whatever it holds."""
    return _Syntax(re.compile(closer), re.compile(rf"(?:(?!{closer})[\s\S])*+"), None, kind)


_SHORTCODE = _tag_syntax(r"[>%]\}\}", r"\{\{", rf"{_STRING}|`[^`]{{0,5000}}+`")
_GO_COMMENT = _raw_syntax(r"\*/ ?-?\}\}", "comment")
_PHP = _raw_syntax(r"\?>|\Z", "tag")
_SYNTAXES = {
    "{{": _tag_syntax(r"\}\}", r"\{[{%]", f"{_STRING}|{_MAPPING}"),
    "{{<": _SHORTCODE,
    "{{%": _SHORTCODE,
    "{%": _tag_syntax(r"%\}", r"\{%"),
    "<%": _raw_syntax("%>", "tag"),
    "<?php": _PHP,
    "<?=": _PHP,
    "{#": _raw_syntax(r"#\}", "comment"),
    "{{!": _raw_syntax(r"\}\}", "comment"),
    "{{!--": _raw_syntax(r"--~?\}\}", "comment"),
    "<%--": _raw_syntax("--%>", "comment"),
    "<%#": _raw_syntax("%>", "comment"),
}


def is_inside(offset: int, spans: Sequence[Span]) -> bool:
    """Return whether an offset lies in one of some sorted spans that do not overlap."""
    count = bisect_right(spans, offset, key=lambda span: span[0])
    return count > 0 and offset < spans[count - 1][1]


class _Tags:
    """Finds the single tags of a text, in time that grows with its length even if none is closed."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._fails_before: dict[re.Pattern[str], int] = {}  # where each body last ended without a closer

    def outside(self, skipped: Sequence[Span]) -> Iterator[TemplateCode]:
        """Yield the tags in order, but for those that start in a skipped span."""
        offset = 0
        while opener := _OPENER.search(self._text, offset):
            offset = opener.end()
            if is_inside(opener.start(), skipped):
                continue
            syntax = _SYNTAXES.get(opener[0].lower(), _GO_COMMENT)
            stop = self._stop(syntax, offset)
            if stop is not None:
                yield TemplateCode(opener.start(), stop, syntax.kind)
                offset = stop

    def _stop(self, syntax: _Syntax, offset: int) -> int | None:
        """Return where the tag ends whose body starts at an offset. A lone quotation mark starts no string."""
        for pattern in (syntax.body_with_strings, syntax.body):
            if pattern is None or offset < self._fails_before.get(pattern, 0):
                continue
            body = pattern.match(self._text, offset)
            end = body.end() if body else offset
            closer = syntax.closer.match(self._text, end)
            if closer:
                return closer.end()
            self._fails_before[pattern] = end
        return None


def _blocks(text: str, tags: Sequence[TemplateCode]) -> Iterator[TemplateCode]:
    """Yield each pair of tags that is not known to hold prose. An end tag closes the last open tag of its name."""
    openers: dict[str, list[TemplateCode]] = defaultdict(list)
    for tag in tags:
        head = _TAG_NAME.match(text, tag.start, tag.stop)
        if head is None or _SELF_CLOSING.search(text, tag.start, tag.stop):
            continue
        name = head["name"].lower()
        is_end = name.startswith("end") and text.startswith("{%", tag.start)
        if not is_end and not head["slash"]:
            openers["" if head["call"] and name not in _HOLDS_PROSE else name].append(tag)  # Zola ends a call by "end"
            continue
        if is_end:
            name = name.removeprefix("end").lstrip("_-")
        if not openers[name]:
            continue
        opener = openers[name].pop()
        if name not in _HOLDS_PROSE or _HOLDS_CODE.match(text, opener.start, opener.stop):
            yield TemplateCode(opener.start, tag.stop, "comment" if name == "comment" else "block")


def template_code(text: str, skipped: Sequence[Span] = ()) -> list[TemplateCode]:
    """Return the template code of a text, in order and without overlaps.

    Args:
        text: The text, in any format.
        skipped: Sorted spans in which no tag starts, such as the code of a Markdown text.
    """
    tags = list(_Tags(text).outside(skipped))
    found: list[TemplateCode] = []
    for code in sorted([*tags, *_blocks(text, tags)], key=lambda code: (code.start, -code.stop)):
        if not found or code.start >= found[-1].stop:
            found.append(code)
        elif code.stop > found[-1].stop:
            found[-1] = TemplateCode(found[-1].start, code.stop, "block")
    return found


def without_templates(body: Excerpt, codes: Sequence[TemplateCode]) -> Excerpt:
    """Return a body with a stand-in for each piece of its template code.

    Code that has its lines to itself becomes a `BREAK`, at which a builder ends its passage. A comment that
    switches g2lc becomes a comment of HTML.
    """
    return body.replaced((code.start, code.stop, _shown(body.text, code)) for code in codes)


def _shown(text: str, code: TemplateCode) -> str:
    """Return what a parser is to see in place of a piece of template code."""
    written = text[code.start : code.stop]
    switch = switch_in(_COMMENT_TAG.sub("", written)) if code.kind == "comment" else None
    if switch is not None:
        return switch.as_html()
    starts_line = _LINE_START.search(text, max(0, code.start - _LONGEST_MARGIN), code.start)
    prints_a_value = written.startswith(("{{", "<%=", "<?=")) and not written.startswith(("{{<", "{{%"))
    if starts_line and _LINE_END.match(text, code.stop) and not prints_a_value:
        return BREAK
    return stand_in("atom")
