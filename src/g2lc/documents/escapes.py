"""The backslash escapes of strings in JSON, YAML and PO."""

import json
import re

from g2lc.documents.excerpt import Excerpt

_ESCAPE = re.compile(
    r"\\u[dD][89abAB][\da-fA-F]{2}\\u[\da-fA-F]{4}|\\(?:u[\da-fA-F]{4}|U000[\da-fA-F]{5}|x[\da-fA-F]{2}|[\s\S])"
)
_SHORT_ESCAPES = {"n": "\n", "r": "\n", "t": "\t", "\n": "", "_": "\xa0", **dict.fromkeys("abefv0", " ")}


def unescaped(written: Excerpt) -> Excerpt:
    """Return the content of a string with each escape read as its character."""
    if "\\" not in written.text:
        return written
    return written.sub(_ESCAPE, _character)


def _character(escape: re.Match[str]) -> str:
    body = escape[0][1:]
    if len(body) == 1:
        return _SHORT_ESCAPES.get(body, body)
    text = json.loads(f'"{escape[0]}"') if body[0] == "u" else chr(int(body[1:], 16))
    return text.encode(errors="replace").decode()  # half a surrogate pair is no character


def in_double_quotes(text: str, only_ascii: bool = False) -> str:
    """Write a text as the content of a string in double quotes."""
    return json.dumps(text, ensure_ascii=only_ascii)[1:-1]
