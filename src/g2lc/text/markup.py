"""Finds the markup inside a passage: what must come through a rewrite whole.

In plain text, patterns find all of it. Where a parser has put stand-ins, they only add what no parser marks, such as
paths and placeholders.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import regex

from g2lc.text import stand_ins
from g2lc.text.english.spelling import is_foreign

# An atom stands for a word, and an annotation for its value. An ornament stands for nothing.
# Foreign words are prose to a rule, but an atom to the models.
Kind = Literal["atom", "foreign", "annotation", "ornament", "open", "close"]
Syntax = Literal["none", "parsed", "typed"]  # what markup a text may hold: none, stand-ins, or all that people type

_URL = r"""(?:\b(?:https?|ftp|file|mailto):|\bwww\.)(?:[^\s<>()\[\]"“”`]|\([^\s()]*+\))+(?<![.,;:!?'’*_])"""
_PATH = r"""(?<![\w/<.-])(?:(?:~|\.{1,2})?/[\w.~-]+(?:/[\w.~-]*)*|"""
_PATH += r"""[A-Za-z]:\\[\w.\\-]*|[\w.-]++(?:/[\w.-]++){2,}/?|\\\\[\w.\\$-]+)(?<!\.)"""
_ENDINGS = (
    "com|org|net|io|edu|gov|py|js|ts|json|ya?ml|toml|md|txt|csv|html?|css|xml|pdf|png|jpe?g|sh|exe|zip|docx?|xlsx?"
)
_FILE = rf"(?<![\w./-])[\w/-]++(?:\.[\w-]+)*?\.(?:{_ENDINGS})\b(?:/[\w./-]*\w)?"
_TARGET = r"""\((?P<target>(?:[^()\n]|\([^()\n]*+\)){0,2000}+)\)"""
_BRACES = (
    r"\{(?:[^{}\n]{1,200}+|" * 8 + "(?!)" + r"){0,20}+\}" * 8
)  # as deep as this, so that unclosed ones cost little
_PRINTF = r"[-+#0']{0,3}(?:\d++|\*)?(?:\.(?:\d++|\*))?(?:hh|ll|[hljztLq])?[A-Za-z@]"  # what follows the %
_PLACEHOLDERS = (
    rf"[$%]?{_BRACES}",
    r"%[A-Za-z_]\w*+%",  # Windows
    r"(?<!\d)%L\d\d?",  # Qt
    rf"(?<!\d)%(?:\d++\$|\(\w++\)|<\w++>)?{_PRINTF}(?![a-z]{{2}})",  # C, Java, Python, Ruby and strftime
    r"(?<!\d)%\d\d?(?!\d)",  # Qt
    r"(?<![\w:/.)\]]):[A-Za-z_]\w++(?![\w+-]*+:)",  # Rails and Laravel
)
_TYPED_ATOMS = (
    r"(?<!`)(?P<ticks>`++)(?:(?!\n\n)[\s\S]){1,2000}?(?<!`)(?P=ticks)(?!`)",
    r"<(?P<verbatim>code|kbd|pre|samp|script|style|var)\b[^<>]*>[\s\S]{0,5000}?</(?P=verbatim)>",
    rf"<(?:{_URL}|[\w.+-]+@[\w.-]+)>",
    r"!\[[^\]\n]{0,500}\]\([^()\n]*\)",
    r"&(?:[A-Za-z]\w{1,30}|#\d+|#x[\da-fA-F]+);",
    r"\\[\\`*_{}\[\]()#+!|<>-]",
)
_ATOMS = (
    _URL,
    r"(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+",
    r"\[\[[^\]\n]{1,200}\]\]",
    *_PLACEHOLDERS,
    r"\$t\([^()\n]{1,200}\)|\$[A-Za-z_]\w*|(?<![\w@#&])[@#][A-Za-z_]\w*",
    _PATH,
    _FILE,
    r"\b[^\W_]++(?:_++[^\W_]++)+\b",
    r"(?<![\w-])--[A-Za-z][\w-]*+(?<!-)|(?<![\w.])[\w.]++\(\)",
)
_FOREIGN = r"(?:(?![\p{Latin}])\p{L}\p{M}*){2,}+(?:[ ·・]?(?:(?![\p{Latin}])\p{L}\p{M}*)++)*+"
_EMOJI = r"(?:(?=[\p{Emoji_Presentation}\p{Regional_Indicator}]|.\ufe0f|(?![©®™])\p{Extended_Pictographic})\X)+"
_ORNAMENTS = rf"{_EMOJI}|(?<!\S):[a-z_+][a-z\d_+-]+:(?!\w)"
_TYPED_ORNAMENTS = r"<!--[\s\S]{0,5000}?-->|\[\^?\d+\]|\[\^\w+\]"
_ENTITY = r"\{[^{}\n]*+\}"  # of a Rasa annotation, which has one or a list of them
_TYPED_WRAPPERS = (
    r"(?P<link>\[(?P<text>(?:[^\[\]]|\[[^\[\]]*+\]){1,500}+)\]"
    rf"(?:{_TARGET}|\[[\w -]*\]|(?P<entity>{_ENTITY}|\[ *+{_ENTITY}(?: *+, *+{_ENTITY})*+ *+\])))",
    r"(?P<tag><(?P<slash>/?)(?P<name>[A-Za-z][\w:.-]*+|\d+)(?:\s[^<>]{0,2000}+)?/?>)",
    r"(?P<emphasis>\*{1,3}|_{1,3}|~~)",
)
UNNUMBERED = re.compile(rf"%{_PRINTF}|\{{\}}")  # placeholders that are filled in order
_QUOTATION = re.compile(r'"([^"\n]{3,500})"|“([^”\n]{3,500})”|«([^»\n]{3,500})»|„([^“”\n]{3,500})[“”]')
_IS_LINK = re.compile(r"[/#.?]|^\s*$|^(?:mailto|tel):")
_NESTING = 64  # openers among which a closer looks for its own
BLOCK_TAGS = frozenset(
    "p div li ul ol dl dt dd h1 h2 h3 h4 h5 h6 td th tr table br hr title blockquote body html section".split()
)


@cache
def _pattern(syntax: Syntax) -> regex.Pattern[str]:
    typed = syntax == "typed"
    atoms, ornaments = [*_TYPED_ATOMS * typed, *_ATOMS], [_ORNAMENTS, *[_TYPED_ORNAMENTS] * typed]
    return regex.compile(
        "|".join([
            rf"(?P<stand_in>{stand_ins.ANY})|(?P<atom>{'|'.join(atoms)})|(?P<foreign>{_FOREIGN})",
            *_TYPED_WRAPPERS * typed,
            rf"(?P<ornament>{'|'.join(ornaments)})",
        ])
    )  # fmt: skip


class Span(NamedTuple):
    """A piece of markup. An annotation has the place of its `value`, and an opener the start of its closer."""

    start: int
    stop: int
    kind: Kind
    value: tuple[int, int] = (0, 0)
    closer: int | None = None


@lru_cache(maxsize=256)
def inline_markup(text: str, protect: tuple[str, ...] = (), syntax: Syntax = "typed") -> tuple[Span, ...]:
    """The markup inside the lines, in order: the kinds of that `syntax`, and matches of the patterns to `protect`."""
    matches = (match for pattern in protect for match in re.finditer(pattern, text) if match[0].strip())
    spans: list[Span] = []
    for start, stop in sorted(match.span() for match in matches):
        if spans and start < spans[-1].stop:
            spans[-1] = spans[-1]._replace(stop=max(stop, spans[-1].stop))
        else:
            spans.append(Span(start, stop, "atom"))
    if syntax == "none":
        return tuple(spans)
    found = list(_scan(blanked(text, spans, "x"), 0, syntax))
    inside = bytearray(len(text))
    for span in found if spans else ():
        inside[span.start : span.stop] = b"\1" * (span.stop - span.start)
    return tuple(sorted([*found, *(span for span in spans if not inside[span.start])]))


def with_foreign_quotations(text: str, spans: Sequence[Span]) -> tuple[Span, ...]:
    """The markup as a rewrite keeps it: a quotation in another language is one atom, as are foreign words."""
    quoted = (match.span(match.lastindex or 0) for match in _QUOTATION.finditer(text))
    found = [span._replace(kind="atom") if span.kind == "foreign" else span for span in spans]
    for start, stop in (span for span in quoted if is_foreign(text[slice(*span)])):
        touched = [span for span in found if span.start < stop and start < span.stop]
        nesting = sum((span.kind == "open") - (span.kind == "close") for span in touched)
        if not nesting and all(start <= span.start and span.stop <= stop for span in touched):
            found = [*(span for span in found if span not in touched), Span(start, stop, "atom")]
    return tuple(sorted(found))


def with_emoji_as_words(text: str, spans: Sequence[Span]) -> tuple[Span, ...]:
    """Return the markup with each emoji that stands between two words as an atom. It may be a word: "We ❤️ you"."""
    return tuple(span._replace(kind="atom") if _is_an_inner_emoji(text, span) else span for span in spans)


def _is_an_inner_emoji(text: str, span: Span) -> bool:
    before, after = text[max(0, span.start - 2) : span.start], text[span.stop : span.stop + 2]
    is_between_words = re.fullmatch(r"\w  \w", before + after) is not None
    return span.kind == "ornament" and is_between_words and bool(regex.fullmatch(_EMOJI, text[span.start : span.stop]))


def placeholders(text: str) -> list[str]:
    """The places in a text that a program fills in, such as `{name}` and `%s`, in order."""
    atoms = (text[span.start : span.stop] for span in inline_markup(text) if span.kind == "atom")
    return [atom for atom in atoms if atom[0] in "{%$:" and not re.search(r"\s|:.*[\"']|^\{[\"']", atom)]


def _scan(text: str, offset: int, syntax: Syntax) -> Iterator[Span]:
    opened: list[tuple[str, int, int]] = []  # each delimiter or tag that waits for its closer, and its place
    for match in _pattern(syntax).finditer(text):
        start, stop, kind = offset + match.start(), offset + match.end(), match.lastgroup
        if kind == "stand_in":
            kind = stand_ins.meaning_of(match[0])[0]
        if kind in ("atom", "foreign", "ornament"):
            yield Span(start, stop, kind)
        elif kind == "link":
            yield from _link(match, offset)
        else:
            name, closes, opens = _delimiter(match, kind)
            if closes and any(name == other for other, _, _ in opened[-_NESTING:]):
                while (opener := opened.pop())[0] != name:
                    yield from _unclosed(*opener)
                yield from (Span(opener[1], opener[2], "open", closer=start), Span(start, stop, "close"))
            elif opens:
                opened.append((name, start, stop))
            elif kind != "emphasis":
                yield Span(start, stop, "ornament")
    for opener in opened:
        yield from _unclosed(*opener)


def _link(match: regex.Match[str], offset: int) -> Iterator[Span]:
    start, first, last, stop = (offset + at for at in (match.start(), *match.span("text"), match.end()))
    if match["entity"] or (match["target"] is not None and not _IS_LINK.search(match["target"])):
        yield Span(start, stop, "annotation", (first, last))
    else:
        yield from (Span(start, first, "open", closer=last), Span(last, stop, "close"))
        yield from _scan(match["text"], first, "typed")


def _delimiter(match: regex.Match[str], kind: str) -> tuple[str, bool, bool]:
    """The name that it shares with its partner, whether it may close, and whether it may open."""
    if kind == "tag":
        return f"<{match['name'].lower()}", bool(match["slash"]), not (match["slash"] or match[0].endswith("/>"))
    if kind == "emphasis":
        before, after = match.string[match.start() - 1 : match.start()], match.string[match.end() : match.end() + 1]
        return match[0], bool(before.strip()), bool(after.strip())
    return f"#{stand_ins.meaning_of(match[0])[1]}", kind == "close", kind == "open"


def _unclosed(name: str, start: int, stop: int) -> Iterator[Span]:
    """A lone asterisk is text. A lone tag is markup, and may be a placeholder such as <name>."""
    if name.startswith(("<", "#")):
        is_empty = name[0] == "#" or name[1:] in {*BLOCK_TAGS, "img", "input", "wbr"}
        yield Span(start, stop, "ornament" if is_empty else "atom")


def blanked(text: str, spans: Sequence[Span], filler: str) -> str:
    """The text with each character of these spans, which are in order, replaced."""
    parts, done = [], 0
    for span in spans:
        parts += [text[done : span.start], filler * (span.stop - span.start)]
        done = span.stop
    return "".join([*parts, text[done:]])
