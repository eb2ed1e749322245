"""The exact checks that a paraphrase has the speaker of its source, and is the same kind of utterance."""

import re
from collections.abc import Iterator

from g2lc.constraints.constraint import Violation
from g2lc.constraints.request import Request
from g2lc.meaning.spans import word_span
from g2lc.result import MeaningChange
from g2lc.text.english.agreement import verb_of
from g2lc.text.english.questions import question_kind
from g2lc.text.sentence import Sentence, folded

_FIRST_PERSON = frozenset("i me my mine myself we us our ours ourselves".split())
_SECOND_PERSON = frozenset("you your yours yourself".split())
_FIRST_PERSON_SUBJECTS = frozenset(("i", "we"))
_ATTRIBUTION = re.compile(r"\baccording to\b", re.IGNORECASE)
_REPORTING = re.compile(
    r"\b(?:according|sa(?:y|id)|t(?:ell|old)|report|claim|stat|show|believ|think|found|per\b)", re.I
)
_QUESTION_WORD = re.compile(r"\b(?:wh(?:at|y|o|om|ose|ich|en|ere)|how)\b", re.IGNORECASE)


def other_speaker(request: Request, text: Sentence) -> Iterator[Violation]:
    """Yield a violation if the text speaks for someone else. A chat model tends to answer: "my" becomes "your"."""
    old, new = _stems(request.sentence), _stems(text)
    for word in _barred_pronouns(request, set(old), set(new)):
        if word in new:
            start, stop = word_span(text, new.index(word), new.index(word) + 1)
            change = MeaningChange("added", text.text[start:stop], start)
            yield Violation("source", f"it has another speaker ({change.text!r})", (start, stop), change=change)
            return
    if (attribution := _ATTRIBUTION.search(text.text)) and not _REPORTING.search(request.source):
        change = MeaningChange("added", attribution[0], attribution.start())
        yield Violation("source", f"it has another speaker ({change.text!r})", attribution.span(), change=change)


def _stems(sentence: Sentence) -> list[str]:
    return [folded(word).partition("'")[0] for word in sentence.bare]


def _barred_pronouns(request: Request, old: set[str], new: set[str]) -> list[str]:
    """Return the pronouns that would give the text another speaker. A question may come to say "I" or "you"."""
    had_first, had_second = not old.isdisjoint(_FIRST_PERSON), not old.isdisjoint(_SECOND_PERSON)
    barred: set[str] = set()
    if had_first and not had_second and new.isdisjoint(_FIRST_PERSON):
        barred |= _SECOND_PERSON
    if had_second and not had_first and new.isdisjoint(_SECOND_PERSON):
        barred |= _FIRST_PERSON
    if not request.is_question:
        if not (had_first or had_second):
            barred |= _FIRST_PERSON | (_SECOND_PERSON - {"you"})
        if _is_a_command(request.sentence) and old.isdisjoint(_FIRST_PERSON_SUBJECTS):
            barred |= _FIRST_PERSON_SUBJECTS
    return sorted(barred - {folded(form) for group in request.keywords for form in group})


def _is_a_command(sentence: Sentence) -> bool:
    """Return whether the sentence opens with "please" or with a bare verb."""
    first = sentence.wording[0] if sentence.wording else ""
    return first == "please" or verb_of(first) == first


def other_question(request: Request, text: Sentence) -> Iterator[Violation]:
    """Yield a violation if a question for a yes or a no has become an open one, or the other way round."""
    old, new = question_kind(request.source), question_kind(text.text)
    if not request.is_question or None in (old, new) or old == new:
        return
    closed = text.text if old == "open" else request.source
    if not _QUESTION_WORD.search(closed):  # "Can you tell me what ..." is open too
        yield Violation("source", "it asks another kind of question")
