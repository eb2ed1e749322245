"""A string of a locale file as prose. In an ICU message, each branch is a passage, and each argument an atom."""

import re
from itertools import groupby

from pyicumessageformat import Parser

from g2lc.documents.builder import Builder
from g2lc.documents.excerpt import Excerpt
from g2lc.text.markup import BLOCK_TAGS

_BLOCK_END = re.compile(rf"\n\s*\n|</?(?:{'|'.join(sorted(BLOCK_TAGS))})(?:\s[^<>]{{0,2000}})?/?>", re.IGNORECASE)


def read_message(builder: Builder, message: Excerpt) -> None:
    at = 0
    for kind, tokens in groupby(_tokens(message.text), key=lambda token: token[0]):
        size = sum(size for _, size in tokens)
        part, at = message[at : at + size], at + size
        if kind == "text":
            _read_text(builder, part)
            continue
        builder.outline.append(part.text)
        if kind == "branch":
            builder.end_passage()
        else:
            builder.atom(part)
    builder.end_passage()


def _read_text(builder: Builder, text: Excerpt) -> None:
    for number, part in enumerate(text.split(_BLOCK_END)):
        if number:
            builder.end_passage()
        builder.text(part)


def _tokens(message: str) -> list[tuple[str, int]]:
    """The length of each token, and whether it is text, a branch's brace or part of an argument.

    A string that is no ICU message is one text.
    """
    tokens: list[dict[str, str]] = []
    try:
        if "{" in message:
            Parser({"require_other": False, "loose_submessages": True}).parse(message, tokens)
    except SyntaxError:
        tokens = []
    if "".join(token["text"] for token in tokens) != message:
        return [("text", len(message))]
    found, nesting, last = [], list[bool](), ""  # for each open brace, whether it opens a branch
    for token in tokens:
        kind = token["type"]
        if kind == "syntax" and token["text"] == "{":
            nesting.append(last == "selector")
        if kind == "syntax" and token["text"] in ("{", "}") and nesting:
            kind = "branch" if (nesting[-1] if token["text"] == "{" else nesting.pop()) else kind
        found.append((kind if kind in ("text", "branch") else "argument", len(token["text"])))
        last = last if kind == "space" else kind
    return found
