"""Deleting a banned word where it stands, with the space, the commas and the capital that go with it."""

import re

from g2lc.style.setting import Setting
from g2lc.text.changes import Change
from g2lc.text.english.articles import article_before
from g2lc.text.english.fillers import may_simply_go
from g2lc.text.sentence import capitalised

_GAP_BEFORE = re.compile(r"(,?)\s+$")
_GAP_AFTER = re.compile(r"(,?)\s+(?=\S)")


def deletion_of(setting: Setting) -> list[Change]:
    """Return the changes of the sentence that delete the phrase, or none if it cannot simply go."""
    if setting.is_compounded or not may_simply_go(setting.written, setting.before):
        return []
    span = _span_with_gap(setting)
    if span is None:
        return []
    start, stop = span
    sentence = setting.sentence
    changes = [Change(start, sentence[start:stop], "")]
    following = re.split(r"\s", sentence[stop:], maxsplit=1)[0]
    if setting.opens and setting.written[0].isupper() and capitalised(following) != following:
        changes.append(Change(stop, following[0], following[0].upper()))
    if following[:1].isalnum():
        changes.extend(article_before(sentence, start, following))
    return changes


def _span_with_gap(setting: Setting) -> tuple[int, int] | None:
    """Return the phrase's span with the space on one side and the commas that set it off, or None if it is alone."""
    before = _GAP_BEFORE.search(setting.before)
    after = _GAP_AFTER.match(setting.after)
    if after and (setting.opens or not after[1]):
        return setting.start, setting.stop + after.end()
    if not before or setting.opens:
        return None
    is_between_commas = bool(before[1] and after)
    return before.start(), setting.stop + 1 if is_between_commas else setting.stop
