"""What a request does to its source, as those who judge a rewrite need to know it."""

import re
from collections.abc import Sequence
from typing import Literal

from g2lc.constraints.matcher import Matcher
from g2lc.request import Request

# A text says all of its source, cuts it, summarises it, turns it toward a label, or has none.
Case = Literal["whole", "cut", "summary", "toward", "sourceless"]


def case_of(request: Request) -> Case:
    """Return what a request does to its source."""
    if not request.source.strip():
        return "sourceless"
    if request.turns_to_a_label:
        return "toward"
    if request.summarises:
        return "summary"
    return "cut" if Matcher(request).too_long(request.source) else "whole"


def may_omit(request: Request) -> bool:
    """Return whether a request's text is a summary or a cut of its source, and so reports what it leaves out."""
    case = case_of(request)
    return case == "summary" or (case == "cut" and not request.writes_freely)


def brought_in(request: Request) -> list[tuple[str, ...]]:
    """The keywords, prefix and suffix that the source lacks, each in all its forms."""
    if not (source := request.source.strip()):
        return []
    keywords = Matcher(request).keywords.items[: len(request.keywords)]
    edges = [(text,) for text in (request.prefix, request.suffix) if text not in source]
    return [tuple(keyword.forms) for keyword in keywords if not keyword.find(source)] + edges


def without_phrases(text: str, phrases: Sequence[Sequence[str]]) -> str:
    """Return the text without any form of these phrases."""
    forms = sorted((form for forms in phrases for form in forms), key=len, reverse=True)
    if not forms:
        return text
    pattern = rf"\s*(?<!\w)(?:{'|'.join(map(re.escape, forms))})(?!\w)"
    return re.sub(pattern, "", text, flags=re.IGNORECASE).lstrip(" ,:")
