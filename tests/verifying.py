"""A stand-in for the meaning check's verdicts, so that the tests of `verify` do not depend on a model's judgement."""

import re

from g2lc.errors import RequestError
from g2lc.meaning.check import MeaningCheck
from g2lc.result import MeaningChange, Verification

SOURCE = "Most dogs bark."
KEPT = "Most dogs bark!"
CUT = "dogs bark."
LOST = {"kind": "lost", "text": "Most", "start": 0}


def _missing(kind, text, other):
    words = re.finditer(r"\w+", text)
    return [MeaningChange(kind, word[0], word.start()) for word in words if word[0] not in re.findall(r"\w+", other)]


def compare_words(monkeypatch):
    """Make a text faithful if it has its source's words. One with "unreadable" fails. Return the batches' list."""
    batches = []

    def verify(check, pairs):
        if any("unreadable" in pair.text for pair in pairs):
            raise RequestError("the model cannot read this")
        batches.append(pairs)
        verdicts = []
        for source, text, allow_omissions, _ in pairs:
            lost = _missing("lost", source, text)
            added = _missing("added", text, source)
            faithful = not added and (allow_omissions or not lost)
            verdicts.append(Verification(faithful, 0.75 if faithful else 0.25, (*lost, *added)))
        return verdicts

    monkeypatch.setattr(MeaningCheck, "verify", verify)
    return batches
