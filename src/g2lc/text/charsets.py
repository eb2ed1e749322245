"""The charset that a page of HTML or a PO file declares for itself."""

import codecs
import re

HEAD_LENGTH = 16_384  # of a file's start, in which a declaration counts

_LABEL = r"""\s*=\s*["']?\s*([\w.:-]+)"""
_XML_DECLARATION = re.compile(rf"\s*<\?xml\s[^<>]*?\bencoding{_LABEL}")
_HEAD_MARKUP = re.compile(r"<!--.*?(?:-->|\Z)|<body\b.*|(?P<meta><meta\s[^<>]*)", re.IGNORECASE | re.DOTALL)
_CHARSET = re.compile(rf"\bcharset{_LABEL}", re.IGNORECASE)
_CONTENT = re.compile(r"""\bcontent\s*=\s*(?:"[^"]*"|'[^']*')""", re.IGNORECASE)
_PO_CONTENT_TYPE = re.compile(r'(?:^"|msgstr "|\\n)Content-Type:[^"\n]*', re.IGNORECASE | re.MULTILINE)
_ASCII_SAMPLE = "<meta charset=a+b> \\u0041"


def html_charset(head: str) -> str | None:
    """Return the codec that a page's XML declaration or `meta` element names, or None if it names none."""
    head = head[:HEAD_LENGTH]
    declaration = _XML_DECLARATION.match(head) or _meta_charset(head)
    codec = _codec(declaration[1]) if declaration else None
    if codec in ("ascii", "iso8859-1"):  # browsers read both as Windows-1252
        return "cp1252"
    return codec


def _meta_charset(head: str) -> re.Match[str] | None:
    for markup in _HEAD_MARKUP.finditer(head):
        meta = markup["meta"] or ""
        if "http-equiv" not in meta.lower():
            meta = _CONTENT.sub("", meta)
        declaration = _CHARSET.search(meta)
        if declaration:
            return declaration
    return None


def po_charset(head: str) -> str | None:
    """Return the codec that a PO file's header names, or None if it names none."""
    content_type = _PO_CONTENT_TYPE.search(head, 0, HEAD_LENGTH)
    declaration = _CHARSET.search(content_type[0]) if content_type else None
    return _codec(declaration[1]) if declaration else None


def _codec(label: str) -> str | None:
    """Return Python's name for a charset, or None if the label cannot be true of the file.

    A template's placeholder names no charset. Nor is a file in UTF-16 if its declaration could be read as ASCII.
    """
    try:
        reads_ascii = _ASCII_SAMPLE.encode().decode(label) == _ASCII_SAMPLE
    except (LookupError, UnicodeError):
        return None
    return codecs.lookup(label).name if reads_ascii else None
