"""The phrases that say when or for whom a claim holds, and whether a shorter text has lost one."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from g2lc.meaning.clauses import Clauses
from g2lc.meaning.hedges import NEGATIVE
from g2lc.text.english.bounds import bounded_numbers
from g2lc.text.sentence import folded

_NO_CONDITION = r"(?<!even )(?<!as )(?<!ask )(?<!asked )(?<!know )(?<!see )(?<!check )(?<!sure )"  # "ask if"
_CONJUNCTION = (
    rf"{_NO_CONDITION}(?:if|when)|unless|whenever|until|except|(?:provided|providing)(?= that| you| the| it| they)"
    r"|(?:as|so) long as(?! \d)|subject to|depending on|in case|assuming|on condition|in the event|excluding"
    r"|apart from|other than|while(?= \w+ lasts?\b)|once(?= you)"
)
_LIMITED_GROUP = (
    r"participating|selected|select|eligible|qualifying|(?:new|existing|first-time) (?:customers|users|members|clients)"
    r"|members|subscribers|your first|the first (?:\w+ )?(?:days?|weeks?|months?|years?|orders?|customers)"
    r"|(?:an?y? |a valid )?(?:purchase|subscription|receipt|coupon)|mice|rats|(?:lab|laboratory) tests|average"
)
_RESTRICTION = rf"(?:at|in|on|for|to|with)(?= (?:{_LIMITED_GROUP})\b|(?: [\w-]+){{1,3}} only\b(?! \w))"
_CONDITION = re.compile(rf"\b(?:{_CONJUNCTION}|{_RESTRICTION})\b")
# A state in which a figure holds: "with the light off", "with sync enabled", "without a case".
_STATE = re.compile(r"\b(?:without\b|with(?=(?: [\w-]+){1,4}? (?:off|on|\w+ed) *(?:[,;.)]|and\b|$)))")
_BEFORE_A_BOUND = re.compile(r"\b(?:on|for|to|with)(?=(?: [\w-]+){1,2}(?: of)? $)")  # "on orders over $50"
_REACH = 60  # characters before a bound, in which its preposition is looked for
_POLAR_WORDS = frozenset(("off", "no", "not", "without", "unless", "except", "excluding"))  # a condition turns on these
_NEGATIVE = NEGATIVE | _POLAR_WORDS | {"disabled", "until", "but", "excludes", "excluded", "only", "otherwise"}
_LIGHT_WORDS = frozenset(("switched", "turned", "made", "placed"))
_PAST = frozenset(("was", "were", "had"))
_CLAIM_WORDS = 4  # content words beside a condition, that are taken for its claim


class _Condition(NamedTuple):
    """The positions of a condition's first word, of the first after its conjunction, and of its end."""

    start: int
    body: int
    stop: int


def lost_conditions(old: Clauses, new: Clauses, whole_text: Clauses) -> Iterator[tuple[tuple[int, int], str]]:
    """Yield each condition of the old sentence that is gone or cut short, though the new one has its claim.

    A condition may have moved to another sentence of the `whole_text`.
    """
    with_kept_claims = [condition for condition in _conditions(old) if _keeps_the_claim(old, condition, new)]
    has_as_many = len(_conditions(new)) >= len(with_kept_claims)
    has_new_words = any(new.words[at] not in old.forms for at in new.content)
    is_negative = not _NEGATIVE.isdisjoint(whole_text.forms)
    for condition in with_kept_claims:
        words = old.words[condition.start : condition.stop]
        content = [word for word in old.content_words(condition.body, condition.stop) if word not in _LIGHT_WORDS]
        gone = [word for word in content if word not in whole_text.forms]
        has_turned = not is_negative and not _POLAR_WORDS.isdisjoint(words)
        is_reworded = has_new_words and (has_as_many or len(gone) <= len(content) / 2)
        has_several_parts = "and" in words or any(map(_is_a_figure, gone))
        is_trimmed = has_as_many and len(gone) < len(content) / 2 and not has_several_parts
        if has_turned or (gone and not is_reworded and not is_trimmed):
            yield old.span(condition.start, condition.stop), "condition"


def _is_a_figure(word: str) -> bool:
    return any(map(str.isdigit, word))


@lru_cache(maxsize=256)
def _conditions(clauses: Clauses) -> list[_Condition]:
    """Return each condition, from its conjunction or preposition to the end of its clause or the next condition."""
    ends = [clauses.span(at, at + 1)[1] for at in range(len(clauses.words))]
    bodies = {}
    for match in _openings(clauses.text):
        bodies[bisect_right(ends, match.start())] = bisect_right(ends, match.end())
    conditions = []
    for start, body in sorted(bodies.items()):
        end = clauses.clause_end(start, at_commas=True)
        stop = next((at for at in range(body + 1, end) if at in bodies), end)
        is_narrative = clauses.words[start] == "when" and not _PAST.isdisjoint(clauses.words[max(0, start - 8) : end])
        if not is_narrative:
            conditions.append(_Condition(start, body, stop))
    return conditions


def _openings(sentence: str) -> Iterator[re.Match[str]]:
    text = folded(sentence)
    yield from _CONDITION.finditer(text)
    numbers = list(bounded_numbers(sentence))
    if numbers:
        yield from _STATE.finditer(text)
    for number in numbers:
        if number.bound:
            yield from _BEFORE_A_BOUND.finditer(text, max(0, number.span[0] - _REACH), number.span[0])


def _keeps_the_claim(old: Clauses, condition: _Condition, new: Clauses) -> bool:
    """Return whether the new sentence has the figure next to a condition, or most of the words next to it."""
    start = condition.start
    if old.word(start - 1) in ("(", "—", "-", "–"):
        start -= 1
    while old.word(start - 1) in ("only", "but", ","):
        start -= 1
    claim = old.content_words(old.clause_start(start), start)[::-1]
    if len(claim) < 2:  # the condition comes first
        claim += old.content_words(condition.stop, old.clause_end(condition.stop))
    claim = claim[:_CLAIM_WORDS]
    kept = [word for word in claim if word in new.forms]
    has_the_figure = any(_is_a_figure(word) and word in new.forms for word in claim[:-1])
    return has_the_figure or len(kept) > len(claim) / 2
