"""What a correction keeps of its source, and the variants that it tries for a word."""

from collections.abc import Collection
from dataclasses import replace

from g2lc.constraints.draft_rules import Style
from g2lc.constraints.request import Request
from g2lc.tasks.facts import with_facts
from g2lc.text.english.confusions import correction_candidates
from g2lc.text.english.spelling import is_slip
from g2lc.text.sentence import Sentence, closing


def style(request: Request, keep: Collection[str], opens_text: bool) -> Style:
    """The first capital and the last mark may be wrong too, so nothing is imposed."""
    return Style(
        capital=False, endings=tuple(dict.fromkeys([closing(request.source) or ".", ""])), opens_text=opens_text
    )


def keeping(request: Request, keep: Collection[str]) -> Request:
    kept, first = with_facts(request, keep), Sentence(request.source).bare[0]
    return replace(kept, kept=tuple(group for group in kept.kept if group != (first,) or not is_slip(first)))


variants = correction_candidates
