"""From a text as a writer gave it to a draft in the task's style."""

import re
from collections.abc import Sequence

from g2lc.constraints.draft_rules import DraftRules
from g2lc.text.english.inflection import uncapitalised
from g2lc.text.sentence import STOPS, Sentence

_STOPS_AT_A_QUOTATION = (('."', '".'), (".”", "”."))  # inside its closing mark, and outside
_QUOTED = re.compile(r'["“]([^"“”]+)["”]')


def _with_ending(text: str, endings: Sequence[str]) -> str:
    """A stop is added, dropped or swapped as the source has it. A statement is never made a question."""
    ending = endings[0]
    for inside, outside in _STOPS_AT_A_QUOTATION:
        if text.endswith((inside, outside)) and ending in (".", inside):
            return text[:-2] + (outside if ending == "." else inside)
    loose = STOPS if not ending else ".!" if ending in (".", "!") else ""
    is_due = list(endings) == [""] or not text.endswith(tuple(endings))
    return text.rstrip(loose) + ending if is_due and loose and text.rstrip(loose)[-1:].isalnum() else text


def as_draft(rules: DraftRules, text: str) -> Sentence:
    """Return a model's text with no quotes round it, and with the case and the ending that are due."""
    if (quoted := _QUOTED.fullmatch(text)) and not _QUOTED.fullmatch(rules.request.sentence.text):
        text = quoted[1]
    text = _with_ending(text, rules.endings)
    for form in rules.forms:  # a name is spelt as it was given, whatever case the model prefers
        if not form.islower() and form not in text:
            text = form.join(re.split(rf"(?<!\S){re.escape(form)}(?!\w)", text, maxsplit=1, flags=re.IGNORECASE))
    draft = rules.draft(text)
    in_lower_case = rules.request.source[:1].islower() and not rules.capital and rules.style.keeps_case
    return uncapitalised(draft) if in_lower_case and not text.startswith(rules.forms) else draft
