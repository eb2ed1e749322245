"""A string of a locale file as prose. In an ICU message, each branch is a passage, and each argument an atom."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from pyicumessageformat import Parser

from g2lc.documents.builder import Builder
from g2lc.documents.excerpt import Excerpt, Replacement
from g2lc.documents.html_elements import Content
from g2lc.documents.nesting import check_message_nesting
from g2lc.documents.templates import template_code, without_templates
from g2lc.support import limits
from g2lc.text.markup import BLOCK_TAGS
from g2lc.text.stand_ins import stand_in

_ICU_OPTIONS = {"require_other": False, "loose_submessages": True, "maximum_depth": limits.LOCALE_NESTING}
_BLOCK_END = re.compile(rf"\n\s*\n|</?(?:{'|'.join(sorted(BLOCK_TAGS))})(?:\s[^<>]{{0,2000}})?/?>", re.IGNORECASE)
_START_TAG = re.compile(r"<(?P<name>[A-Za-z][\w-]*+)\s[^<>]{0,2000}+>")
# vue-i18n's link to another message: @:key, @.capitalize:(key) or @:{'key'}.
_LINK = re.compile(r"@(?:\.[A-Za-z]++)?:(?:\([^()\n]{1,200}+\)|\{[^{}\n]{1,200}+\}|[\w-]++(?:[./|][\w-]++)*+)")
# A word in which "&" or "_" marks the next letter as a menu's access key.
_MARKED_WORD = re.compile(
    r"""(?<!\S)["'(“‘]?(?P<front>(?:[^\W\d_]|-)*+)(?P<mark>[&_])(?P<back>[^\W\d_](?:[^\W\d_]|['’-])*+)"""
    r"""[.,:!?…)"”]*+(?!\S)"""
)
_PRIVATE_NAME = re.compile(r"(?<!\w)_\w+")
_FULL_STOP = re.compile(r"(?<!\.)\.(?:\s|$)")


class _Token(NamedTuple):
    """A token of an ICU message: text, a brace of a branch, or any other part of an argument."""

    kind: Literal["text", "branch", "argument"]
    length: int


def read_message(builder: Builder, message: Excerpt) -> None:
    """Give a message to a builder, as one passage or as several."""
    if message.text:
        check_message_nesting(message.text, builder.document.source, message.start)
    message = _as_shown(builder, message)
    offset = 0
    for kind, tokens in groupby(_tokens(message.text), key=lambda token: token.kind):
        length = sum(token.length for token in tokens)
        part = message[offset : offset + length]
        offset += length
        if kind == "text":
            _read_text(builder, part)
            continue
        builder.outline.append(part.text)
        if kind == "branch":
            builder.end_passage()
        else:
            builder.atom(part)
    builder.end_passage()


def _as_shown(builder: Builder, message: Excerpt) -> Excerpt:
    """Return a message with stand-ins for its links and template code, and without the mark of its access key."""
    if "@" in message.text:
        message = message.sub(_LINK, stand_in("atom"))
    if "{" in message.text or "<" in message.text:
        message = _without_templates(message)
    if "</" in message.text:
        message = message.replaced(_elements_without_prose(message.text))
    index = _access_key_index(message.text)
    if index is None:
        has_one_underscore = message.text.count("_") == 1  # two may be emphasis
        return message.sub(_PRIVATE_NAME, stand_in("atom")) if has_one_underscore else message
    builder.outline.append(message.text[index])  # so that no edit may lose the key
    key = message[index : index + 2].read_as(message.text[index + 1])
    return Excerpt.joined([message[:index], key, message[index + 2 :]])


def _without_templates(message: Excerpt) -> Excerpt:
    """Hide template code, unless the message is in ICU's syntax, where "{{" and "{#" start a branch."""
    codes = template_code(message.text)
    if not codes or any(token.kind == "branch" for token in _tokens(message.text)):
        return message
    return without_templates(message, codes)


def _elements_without_prose(message: str) -> Iterator[Replacement]:
    """Yield a stand-in for each element that its attributes take out of the prose, as `lang` and `translate` do."""
    offset = 0
    while tag := _START_TAG.search(message, offset):
        offset = tag.end()
        if tag[0].endswith("/>") or Content().inside(tag["name"].lower(), tag[0]).is_prose:
            continue
        offset = _element_end(message, tag)
        yield tag.start(), offset, stand_in("atom")


def _element_end(message: str, start_tag: re.Match[str]) -> int:
    """Return where an element ends. One that is never closed ends with the message."""
    tags = re.compile(rf"<(?P<slash>/?){start_tag['name']}(?![\w-])[^<>]*+>", re.IGNORECASE)
    depth = 1
    for tag in tags.finditer(message, start_tag.end()):
        depth += -1 if tag["slash"] else 1
        if depth == 0:
            return tag.end()
    return len(message)


def _access_key_index(message: str) -> int | None:
    """Return the index of the mark before a message's access key, or None. A message has at most one."""
    if "&" not in message and "_" not in message:
        return None
    words = [word for word in _MARKED_WORD.finditer(message) if _marks_a_key(word, message)]
    return words[0].start("mark") if len(words) == 1 else None


def _marks_a_key(word: re.Match[str], message: str) -> bool:
    """Tell an access key from the "&" of "R&D", and from the "_" of an identifier."""
    front = word["front"]
    if word["mark"] == "&":
        joins_initials = len(front) == 1 and len(word["back"]) == 1
        joins_names = bool(front) and word["back"][0].isupper()
        return not joins_initials and not joins_names
    if message.count("_") > 1:
        return False
    is_capitalised = (front + word["back"]).istitle()
    is_label = not _FULL_STOP.search(message)
    if front:
        return is_capitalised and is_label
    return is_capitalised or is_label


def _read_text(builder: Builder, text: Excerpt) -> None:
    first, *others = text.split(_BLOCK_END)
    builder.text(first)
    for part in others:
        builder.end_passage()
        builder.text(part)


def _tokens(message: str) -> Iterator[_Token]:
    """Yield the tokens of a message. A string that is no ICU message is one text."""
    opens_branch: list[bool] = []  # for each brace that is open
    previous_type = ""
    for token in _icu_tokens(message):
        is_branch = False
        if token["type"] == "syntax" and token["text"] == "{":
            is_branch = previous_type == "selector"
            opens_branch.append(is_branch)
        elif token["type"] == "syntax" and token["text"] == "}" and opens_branch:
            is_branch = opens_branch.pop()
        if token["type"] == "text":
            yield _Token("text", len(token["text"]))
        else:
            yield _Token("branch" if is_branch else "argument", len(token["text"]))
        if token["type"] != "space":
            previous_type = token["type"]


def _icu_tokens(message: str) -> list[dict[str, str]]:
    as_one_text = [{"type": "text", "text": message}]
    if "{" not in message:
        return as_one_text
    tokens: list[dict[str, str]] = []
    try:
        Parser(_ICU_OPTIONS).parse(message, tokens)
    except SyntaxError:
        return as_one_text
    covers_message = "".join(token["text"] for token in tokens) == message
    return tokens if covers_message else as_one_text
