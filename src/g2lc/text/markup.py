"""Finds the markup in a text: what must come through a rewrite whole, and what is no prose at all.

Markdown's blocks are found by markdown-it. It gives no places inside a line, so those are found by patterns.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Literal, NamedTuple

import regex

from g2lc.text.english.spelling import is_foreign

# An atom stands for a word, and an annotation for its value. An ornament stands for nothing.
Kind = Literal["atom", "annotation", "ornament", "open", "close"]

_URL = r"""(?:\b(?:https?|ftp|file|mailto):|\bwww\.)(?:[^\s<>()\[\]"“”`]|\([^\s()]*+\))+(?<![.,;:!?'’*_])"""
_PATH = r"""(?<![\w/<.-])(?:(?:~|\.{1,2})?/[\w.~-]+(?:/[\w.~-]*)*|"""
_PATH += r"""[A-Za-z]:\\[\w.\\-]*|[\w.-]++(?:/[\w.-]++){2,}/?|\\\\[\w.\\$-]+)(?<!\.)"""
_ENDINGS = (
    "com|org|net|io|edu|gov|py|js|ts|json|ya?ml|toml|md|txt|csv|html?|css|xml|pdf|png|jpe?g|sh|exe|zip|docx?|xlsx?"
)
_FILE = rf"(?<![\w./-])[\w/-]++(?:\.[\w-]+)*?\.(?:{_ENDINGS})\b(?:/[\w./-]*\w)?"
_TARGET = r"""\((?P<target>(?:[^()\n]|\([^()\n]*+\)){0,2000}+)\)"""
_ATOMS = (
    r"(?<!`)(?P<ticks>`++)(?:(?!\n\n)[\s\S]){1,2000}?(?<!`)(?P=ticks)(?!`)",
    r"<(?P<verbatim>code|kbd|pre|samp|script|style|var)\b[^<>]*>[\s\S]{0,5000}?</(?P=verbatim)>",
    rf"<(?:{_URL}|[\w.+-]+@[\w.-]+)>|{_URL}",
    r"(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+",
    r"!\[[^\]\n]{0,500}\]\([^()\n]*\)|\[\[[^\]\n]{1,200}\]\]",
    r"\$?(?P<braces>\{(?:[^{}\n]{1,200}+|(?&braces)){0,20}+\})",
    r"(?<!\d)%(?:\d+\$|\(\w+\))?[-+#0]?\d*(?:\.\d+)?l{0,2}[sdifuxg@](?![a-z]{2})|%[A-Za-z_]\w*%",
    r"\$[A-Za-z_]\w*|(?<![\w@#&])[@#][A-Za-z_]\w*",
    r"&(?:[A-Za-z]\w{1,30}|#\d+|#x[\da-fA-F]+);",
    _PATH,
    _FILE,
    r"\b[^\W_]++(?:_++[^\W_]++)+\b",
    r"\\[\\`*_{}\[\]()#+!|<>-]",
    r"(?:(?![\p{Latin}])\p{L}\p{M}*){2,}+(?:[ ·・]?(?:(?![\p{Latin}])\p{L}\p{M}*)++)*+",
)
_EMOJI = r"(?:(?=[\p{Emoji_Presentation}\p{Regional_Indicator}]|.\ufe0f|(?![©®™])\p{Extended_Pictographic})\X)+"
_INLINE = regex.compile(
    "|".join([
        rf"(?P<atom>{'|'.join(_ATOMS)})",
        r"(?P<link>\[(?P<text>(?:[^\[\]]|\[[^\[\]]*+\]){1,500}+)\]"
        rf"(?:{_TARGET}|\[[\w -]*\]|(?P<entity>\{{[^{{}}\n]*+\}})))",
        r"(?P<tag><(?P<slash>/?)(?P<name>[A-Za-z][\w:.-]*+|\d+)(?:\s[^<>]{0,2000}+)?/?>)",
        rf"(?P<ornament>{_EMOJI}|<!--[\s\S]{{0,5000}}?-->|\[\^?\d+\]|\[\^\w+\]|(?<!\S):[a-z_+][a-z\d_+-]+:(?!\w))",
        r"(?P<emphasis>\*{1,3}|_{1,3}|~~)",
    ])
)  # fmt: skip
UNNUMBERED = re.compile(r"%[-+#0]?[\d.]*l{0,2}[sdifuxg@]|\{\}")  # placeholders that are filled in order
_QUOTATION = re.compile(r'"([^"\n]{3,500})"|“([^”\n]{3,500})”|«([^»\n]{3,500})»|„([^“”\n]{3,500})[“”]')
_IS_LINK = re.compile(r"[/#.?]|^\s*$|^(?:mailto|tel):")
_LINE_START = re.compile(r"^(?:[ \t]*(?:>|#{1,6}(?=\s)|[-*+•](?=\s)(?: \[[ xX]\])?|\d{1,3}[.)](?=\s)))+[ \t]*", re.M)
_NO_PROSE = re.compile(
    r"\A---\r?\n[\s\S]*?\n---\r?$|^[ \t]*(?:[-=*_|:][ \t]*){3,}\r?$|^\[[^\]\n]+\]:[ \t]+\S+.*$", re.M
)
_BLOCK_TAGS = frozenset(
    "p div li ul ol h1 h2 h3 h4 h5 h6 td th tr table br hr title blockquote body html section".split()
)


class Span(NamedTuple):
    """A piece of markup. An annotation has the place of its `value`, and an opener the start of its closer."""

    start: int
    stop: int
    kind: Kind
    value: tuple[int, int] = (0, 0)
    closer: int | None = None


@lru_cache(maxsize=256)
def inline_markup(text: str, protect: tuple[str, ...] = (), standard: bool = True) -> tuple[Span, ...]:
    """The markup inside the lines, in order: the `standard` kinds, and matches of the patterns to `protect`."""
    atoms = [match.span() for pattern in protect for match in re.finditer(pattern, text) if match[0].strip()]
    if standard:
        quoted = (match.span(match.lastindex or 0) for match in _QUOTATION.finditer(text))
        atoms += [(start, stop) for start, stop in quoted if is_foreign(text[start:stop])]
    spans: list[Span] = []
    for start, stop in sorted(atoms):
        if spans and start < spans[-1].stop:
            spans[-1] = spans[-1]._replace(stop=max(stop, spans[-1].stop))
        else:
            spans.append(Span(start, stop, "atom"))
    if not standard:
        return tuple(spans)
    found = list(_scan(blanked(text, spans, "x"), 0))
    inside = bytearray(len(text))
    for span in found:
        inside[span.start : span.stop] = b"\1" * (span.stop - span.start)
    return tuple(sorted([*found, *(span for span in spans if not inside[span.start])]))


def placeholders(text: str) -> list[str]:
    """The places in a text that a program fills in, such as `{name}` and `%s`, in order."""
    atoms = (text[span.start : span.stop] for span in inline_markup(text) if span.kind == "atom")
    return [atom for atom in atoms if atom[0] in "{%$" and not re.search(r"\s|:.*[\"']|^\{[\"']", atom)]


def _scan(text: str, offset: int) -> Iterator[Span]:
    opened: list[tuple[str, int, int]] = []  # each delimiter or tag that waits for its closer, and its place
    for match in _INLINE.finditer(text):
        start, stop = offset + match.start(), offset + match.end()
        if match["atom"] or match["ornament"]:
            yield Span(start, stop, "atom" if match["atom"] else "ornament")
        elif match["link"]:
            first, last = offset + match.start("text"), offset + match.end("text")
            if match["entity"] or (match["target"] is not None and not _IS_LINK.search(match["target"])):
                yield Span(start, stop, "annotation", (first, last))
            else:
                yield from (Span(start, first, "open", closer=last), Span(last, stop, "close"))
                yield from _scan(match["text"], first)
        else:
            name = f"<{match['name'].lower()}" if match["tag"] else match[0]
            before, after = text[match.start() - 1 : match.start()], text[match.end() : match.end() + 1]
            closes = match["slash"] if match["tag"] else before.strip()
            if closes and any(name == other for other, _, _ in opened):
                while (opener := opened.pop())[0] != name:
                    yield from _unclosed(*opener)
                yield from (Span(opener[1], opener[2], "open", closer=start), Span(start, stop, "close"))
            elif match["slash"] or match[0].endswith("/>"):
                yield Span(start, stop, "ornament")
            elif match["tag"] or after.strip():
                opened.append((name, start, stop))
    for opener in opened:
        yield from _unclosed(*opener)


def _unclosed(name: str, start: int, stop: int) -> Iterator[Span]:
    """A lone asterisk is text. A lone tag is markup, and may be a placeholder such as <name>."""
    if name.startswith("<"):
        yield Span(start, stop, "ornament" if name[1:] in {*_BLOCK_TAGS, "img", "input", "wbr"} else "atom")


def blanked(text: str, spans: Sequence[Span], filler: str) -> str:
    """The text with each character of these spans, which are in order, replaced."""
    parts, done = [], 0
    for span in spans:
        parts += [text[done : span.start], filler * (span.stop - span.start)]
        done = span.stop
    return "".join([*parts, text[done:]])


def structure(text: str) -> list[tuple[int, int]]:
    """The places of what is no prose: blocks of code, the markers of headings, lists and tables, and block tags."""
    found = [match.span() for pattern in (_LINE_START, _NO_PROSE) for match in pattern.finditer(text)]
    if "\n" in text.strip():
        from markdown_it import MarkdownIt

        starts = [0, *accumulate(map(len, re.findall(r"[^\r\n]*(?:\r\n|\r|\n|\Z)", text)))]
        for token in MarkdownIt("commonmark").enable("table").disable("inline").parse(text):
            first, last = (starts[line] for line in token.map or (0, 0))
            if token.type == "fence" or (token.type == "code_block" and text[:first].strip()):
                found.append((first, last))
            elif token.type == "table_open":
                found += [match.span() for match in re.compile(r"(?<!\\)\|").finditer(text, first, last)]
    tags = re.finditer(r"</?([A-Za-z]\w*)(?:\s[^<>]{0,2000})?/?>", text)
    return sorted([*found, *(tag.span() for tag in tags if tag[1].lower() in _BLOCK_TAGS)])
