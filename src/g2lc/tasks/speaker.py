"""The exact checks that a paraphrase has the speaker of its source, and is the same kind of utterance."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from g2lc.constraints.constraint import Violation
from g2lc.meaning.spans import word_span
from g2lc.request import Request
from g2lc.result import MeaningChange
from g2lc.text.english.frequency import word_counts
from g2lc.text.english.inflection import is_common
from g2lc.text.english.phrase_forms import verb_of
from g2lc.text.english.questions import question_kind
from g2lc.text.sentence import Sentence, folded, is_mark

_SINGULAR = frozenset("i me my mine myself".split())
_PLURAL = frozenset("we us our ours ourselves".split())
_FIRST_PERSON = _SINGULAR | _PLURAL
_THIRD_PERSON = frozenset("he him his himself she her hers herself".split())
_SECOND_PERSON = frozenset("you your yours yourself".split())
_FIRST_PERSON_SUBJECTS = frozenset(("i", "we"))
_DETERMINERS = frozenset("a an the".split())
_OBJECT_OPENERS = _DETERMINERS | frozenset("me my us our your it them this these those all some up off out".split())
_AUXILIARIES = frozenset("is are was were has have had will would can could may might must should do does did".split())
_SUBORDINATORS = frozenset("that if when what where how why who which whether because until before after i you".split())
_COMMAND_OPENERS = frozenset(("please", "kindly", "don't"))
_REQUESTING = _COMMAND_OPENERS | frozenset("? should must need needs want let's you never not".split())
_FRONTED = frozenset("to from for in on at with by before after if when once".split())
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
    """Return each word without its clitic. "The US" and "a coal mine" hold no pronoun."""
    stems = [folded(word).partition("'")[0] for word in sentence.bare]
    for at, word in enumerate(sentence.bare):
        is_a_noun = stems[at] == "mine" and not _DETERMINERS.isdisjoint(stems[max(0, at - 2) : at])
        if word == "US" or is_a_noun:
            stems[at] = ""
    return stems


def _barred_pronouns(request: Request, old: set[str], new: set[str]) -> list[str]:
    """Return the pronouns that would give the text another speaker. A question may come to say "I" or "you"."""
    had_first, had_second = not old.isdisjoint(_FIRST_PERSON), not old.isdisjoint(_SECOND_PERSON)
    barred: set[str] = set()
    if had_first and new.isdisjoint(_FIRST_PERSON):
        barred |= _others(old, _SECOND_PERSON, _THIRD_PERSON)
    if had_second and new.isdisjoint(_SECOND_PERSON):
        barred |= _others(old, _FIRST_PERSON, _THIRD_PERSON)
    if not request.is_question:
        if not (had_first or had_second):
            barred |= _FIRST_PERSON | (_SECOND_PERSON - {"you"})
        if had_first and old.isdisjoint(new & _FIRST_PERSON):  # "I" for "we", or "we" for "I"
            barred |= _others(old, _SINGULAR, _PLURAL)
        if _is_a_command(request.sentence) and old.isdisjoint(_FIRST_PERSON_SUBJECTS):
            barred |= _FIRST_PERSON_SUBJECTS
    return sorted(barred - {folded(form) for group in request.keywords for form in group})


def _others(old: set[str], *persons: frozenset[str]) -> set[str]:
    """Return the pronouns of those persons of which the source has none."""
    return {pronoun for person in persons if old.isdisjoint(person) for pronoun in person}


def _is_a_command(sentence: Sentence) -> bool:
    """Return whether the sentence opens with "please", or with a bare verb that is not a subject ("Work is hard")."""
    words = sentence.wording
    if not words or words[0] in _COMMAND_OPENERS or words[:2] == ("do", "not"):
        return bool(words)
    if verb_of(words[0]) != words[0] or words[0] in _AUXILIARIES or sentence.bare[1:2] in ((",",), ("of",)):
        return False
    main_clause = takewhile(lambda word: word not in _SUBORDINATORS, words[1:])
    return _AUXILIARIES.isdisjoint(main_clause)


def may_be_a_command(sentence: Sentence) -> bool:
    """Return whether the sentence is a command, or opens with a bare verb and a name, as "Call Maria" does."""
    if _is_a_command(sentence):
        return True
    if len(sentence.wording) < 2:
        return False
    verb, following = sentence.wording[:2]
    has_an_object = following in _OBJECT_OPENERS or sentence.bare[1].istitle()
    return verb_of(verb) == verb and verb not in _AUXILIARIES and has_an_object


def lost_command(request: Request, text: Sentence) -> Iterator[Violation]:
    """Yield a violation if a command has become a report: "50 euros were sent" for "send 50 euros"."""
    words = request.sentence.wording
    if request.is_question or len(words) < 2 or not _is_a_command(request.sentence):
        return
    has_an_object = words[1] in _OBJECT_OPENERS or any(map(str.isdigit, words[1]))  # unlike "People love dogs"
    if (has_an_object or words[0] in _COMMAND_OPENERS) and not _asks_for_something(text):
        yield Violation("source", "it is no longer a command", word_span(text, 0, 1))


def _asks_for_something(text: Sentence) -> bool:
    """Return whether a text has a word of request, or a clause that may open with a bare verb."""
    words = [folded(word) for word in text.bare]
    if not _REQUESTING.isdisjoint(words):
        return True
    if words and words[0] in _FRONTED:  # "to Anna send 50 euros"
        return any(verb_of(word) == word for word in words)
    starts = [word for before, word in pairwise([",", *words]) if _may_precede_a_command(before)]
    return any(verb_of(word) == word or _is_an_unknown_word(word) for word in starts)


def _may_precede_a_command(word: str) -> bool:
    return is_mark(word) or word.endswith("ly") or word in ("just", "now", "then", "first", "also", "and", "always")


def _is_an_unknown_word(word: str) -> bool:
    return word.replace("-", "").isalpha() and not is_common(word) and word not in word_counts()


def other_question(request: Request, text: Sentence) -> Iterator[Violation]:
    """Yield a violation if a question for a yes or a no has become an open one, or the other way round."""
    old, new = question_kind(request.source), question_kind(text.text)
    if not request.is_question or None in (old, new) or old == new:
        return
    closed = text.text if old == "open" else request.source
    if not _QUESTION_WORD.search(closed):  # "Can you tell me what ..." is open too
        yield Violation("source", "it asks another kind of question")
