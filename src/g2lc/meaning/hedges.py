"""The single words that weaken, limit, attribute or deny a claim, and whether a shorter text has lost one."""

from collections.abc import Iterator
from typing import NamedTuple

from g2lc.meaning.clauses import Clauses
from g2lc.text.english.equivalents import NEGATIVE_WORDS
from g2lc.text.english.negation import NEGATIONS

_POSSIBLE = "may might could possibly perhaps maybe potentially likely probably"
_SEEMING = "seem seems seemed appear appears appeared apparently seemingly suggest suggests suggested"
_PLANNED = "expected expects expect plan plans planned planning aim aims hope hopes intend intends proposed proposes"
_UNSURE = f"{_POSSIBLE} {_SEEMING} {_PLANNED} can potential possible probable chance risk should would due set"
_ALLEGED = "allegedly alleged alleges allege reportedly supposedly accused suspected rumoured rumored"
_ASSERTING = "claim claims claimed argue argues argued insist insists insisted believe believes believed"
_SAYING = "say says said according warn warns warned"
_REPORTED = f"{_ALLEGED} {_ASSERTING} {_SAYING} report reports reported call calls called think thought per charged"
_USUAL = "most mostly mainly primarily largely generally usually typically normally commonly often frequently tends"
_PARTLY = "sometimes occasionally partly partially"
_PARTIAL = f"{_PARTLY} some many several few certain can may"
_ALMOST = "almost nearly virtually"
_ONLY = "only solely exclusively"
_RARELY = "rarely seldom hardly barely scarcely unlikely"
_DENYING = " ".join([*NEGATIONS, "without", "unable"])
NEGATIVE = frozenset(
    [*NEGATIONS, *NEGATIVE_WORDS, *"never stop prevent prevents deny denies denied free zero except unless".split()]
)


class _Hedge(NamedTuple):
    what: str
    equivalents: frozenset[str]


_HEDGES = {
    word: _Hedge(what, frozenset(equivalents.split()))
    for what, words, equivalents in (
        ("hedge", f"{_POSSIBLE} {_SEEMING} {_PLANNED}", f"{_UNSURE} {_REPORTED}"),
        ("hedge", f"{_ALLEGED} {_ASSERTING} {_SAYING}", f"{_REPORTED} {_POSSIBLE}"),
        ("hedge", _USUAL, f"{_USUAL} {_PARTIAL} tend majority usual typical common average"),
        ("hedge", f"{_PARTLY} some few", f"{_PARTIAL} part"),
        ("hedge", _ALMOST, f"{_ALMOST} most about around roughly close under"),
        ("hedge", _RARELY, f"{_RARELY} rare few little"),
        ("condition", _ONLY, f"{_ONLY} just alone limited restricted exclusive reserved must unless"),
        ("negation", _DENYING, " ".join(NEGATIVE)),
    )
    for word in words.split()
}
_VERBS = frozenset(f"{_PLANNED} {_SEEMING} {_ASSERTING}".split())
_ATTRIBUTIONS = frozenset(f"{_ASSERTING} {_SAYING}".split())
_BEFORE_A_NOUN = frozenset("a an the your our their his her its my this each every".split())
_NEED_AN_INFINITIVE = frozenset(f"{_PLANNED} appear appears appeared".split())
# A summary may state as a fact what the police said, but not what one of these did.
_INTERESTED = frozenset(
    """activists advocates analysts campaigners company critic critics detractors experts fans firm maker makers
    manufacturer opponents proponents prosecutors rivals rumours rumors sceptics seller skeptics some sources supporters
    union unions vendor""".split()
)
_SCOPE = 4  # content words after a hedge, that are taken for its claim


def lost_hedges(old: Clauses, new: Clauses) -> Iterator[tuple[tuple[int, int], str]]:
    """Yield the span and the kind of each hedge of the old sentence whose claim the new one has without it."""
    old_uses = {_use(old, at) for at in range(len(old.words))}
    new_uses: dict[str, set[tuple[str, str]]] = {}
    for at, word in enumerate(new.words):
        new_uses.setdefault(word, set()).add(_use(new, at))
    for at, word in enumerate(old.words):
        if word not in _HEDGES or not _qualifies(old, at):
            continue
        hedge = _HEDGES[word]
        # A word that the source has before another claim still belongs to that one.
        uses = (use for other in hedge.equivalents for use in new_uses.get(other, ()))
        is_kept = any(use == _use(old, at) or use not in old_uses for use in uses)
        if not is_kept and _keeps_the_claim(old, at, new):
            yield old.span(at, at + 1), hedge.what


def _use(clauses: Clauses, at: int) -> tuple[str, str]:
    """Return a word with the next content word, by which one of its uses is told from another."""
    following = clauses.content_words(at + 1, at + 5)
    return clauses.words[at], following[0] if following else ""


def _qualifies(old: Clauses, at: int) -> bool:
    """Return False where the word has another use, as in "5 May", "the most", "a claim" and "not only"."""
    word = old.words[at]
    before = old.word(at - 1)
    after = old.word(at + 1)
    if at > 0 and old.sentence.bare[at].istitle() and before.isalnum():
        return False
    if word in _VERBS and before in _BEFORE_A_NOUN:
        return word == "proposed"
    if word in _NEED_AN_INFINITIVE:
        return after in ("to", "that")
    if word in _SAYING.split():
        return not _INTERESTED.isdisjoint(old.words[max(0, at - 3) : at + 4])
    if word in ("some", "few"):
        return at == old.clause_start(at)
    if word == "most":
        return before not in (*_BEFORE_A_NOUN, "at") and not before.endswith("'s")
    if word == "only":
        is_before_a_number = any(map(str.isdigit, after))
        return before not in ("not", "if") and not is_before_a_number
    if _HEDGES[word].what == "negation":
        is_a_bound = old.word(at + 2) == "than"
        is_a_delay = "until" in old.words[at : old.clause_end(at)]  # "not open until 9" is "opens at 9"
        return after not in ("only", "just", "matter", "doubt", ",") and not is_a_bound and not is_a_delay
    return not after[:1].isdigit()  # a number's hedge is checked with the number


def _scope(old: Clauses, at: int) -> list[str]:
    """Return the first content words of the claim that a hedge qualifies, which is before it if none follows."""
    end = old.clause_end(at, at_commas=True)
    if old.words[at] == "according":  # its own phrase names the speaker
        following = old.content_words(end, old.clause_end(end))
    else:
        following = old.content_words(at + 1, end)
    following = [word for word in following if not word.endswith("ly")] or following
    preceding = old.content_words(old.clause_start(at), at)[::-1]
    if old.words[at] in _ATTRIBUTIONS:
        preceding = [word for word in preceding if word not in _INTERESTED]
    return (following or preceding)[:_SCOPE]


def _keeps_the_claim(old: Clauses, at: int, new: Clauses) -> bool:
    """Return whether the new sentence has the words of a hedge's claim. One that the source repeats shows little."""
    word, scope = old.words[at], _scope(old, at)
    if not scope:
        return False
    head, others = scope[0], scope[1:]
    kept_others = [other for other in others if other in new.forms and old.forms[other] == 1]
    if word == "may" and old.word(at - 1) == "you" and new.word(0) == head:
        return False  # a permission has become a command
    is_loose = sum(new.words[other] in old.forms for other in new.content) <= len(new.content) / 2
    if is_loose:  # a sentence that is mostly in other words may share one by chance
        return head in new.forms and bool(kept_others)
    if word in _ATTRIBUTIONS or word in ("most", "some", "few"):  # the head is a subject, which other claims share
        return bool(kept_others) or (not others and head in new.forms)
    if head in new.forms:
        return old.forms[head] == 1 or bool(kept_others)
    has_a_new_verb = any(new.words[other] not in old.forms for other in new.content)
    return word in _POSSIBLE.split() and has_a_new_verb and bool(others) and kept_others == others
