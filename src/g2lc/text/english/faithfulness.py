"""Faults of a rewording that show in its words, and that entailment models overlook."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from g2lc.text.english.inflection import FUNCTION_WORDS, inflections, is_function_word
from g2lc.text.english.questions import question_kind
from g2lc.text.sentence import Sentence, closing, is_mark

_ARTICLES = ("a", "an", "the", "my", "your", "our", "their", "his", "its")
_UNFINISHED = frozenset(
    [*_ARTICLES, *"and or but because than if whether very of to with for from that as i we".split()]
)
_AUXILIARIES = frozenset(
    "am is are was were has have had do does did can could will would should must may might".split()
)
_JOINERS = ("and", "or", ",", "&", "/", "nor")
_ASKING = ("please", "can", "could", "would", "will", "kindly", "i'd", "let's", "you", "don't", "do", "never")
_ABOUT_THE_LISTENER = re.compile(
    r"^you|\b(?:for|show|tell|find|get|give) you\b"
    r"|\byou(?:'\w+| (?:would )?(?:like|want|need|ever|looking|thinking|interested|planning|have|going))\b"
)
_DANGLING = frozenset("in at on out by of to for with within about is are be it".split())
_HARDLY = ("few", "little", "hardly", "barely", "scarcely", "rarely", "seldom")


def is_cut_short(text: Sentence, others: Sequence[Sentence] = ()) -> bool:
    """Whether a text stops where another goes on, or on a word that wants more after it."""
    words = text.wording
    if not words or any(other.wording[-1:] == words[-1:] for other in others[:1]):
        return False
    return words[-1] in _UNFINISHED or any(other.wording[: len(words)] == words != other.wording for other in others)


def wants_more(word: str, following: str) -> bool:
    """Whether a sentence cannot be ended at this word: a verb before its object, or a word before its noun."""
    import lemminflect

    if word.lower() in _AUXILIARIES:
        return True
    opens_phrase = following.lower() in (*_ARTICLES, "that", "to", "more")
    kinds = set(lemminflect.getAllLemmas(word.lower())) if word.islower() else set()
    is_verb = "VERB" in kinds and (word.endswith(("ed", "ing")) or "NOUN" not in kinds or word in ("says", "say"))
    return not is_mark(following) and (not is_function_word(following) or (is_verb and opens_phrase))


def _is_order(text: Sentence) -> bool:
    """Whether it opens with a verb in its plain form, and then with that verb's object."""
    import lemminflect

    first, second = (*text.wording, "", "")[:2]
    verb = first in lemminflect.getAllLemmas(first, "VERB").get("VERB", ()) and first not in FUNCTION_WORDS
    return first == "please" or (verb and second in (*_ARTICLES, "me", "us", "this", "these", "all", "some", "it"))


def _may_be_order(text: Sentence) -> bool:
    import lemminflect

    openers = [word.lower() for before, word in zip((",", *text.bare), text.bare, strict=False) if before == ","]
    wish = " ".join(text.wording[:2]) in ("i want", "i need", "i would", "i'm looking", "where can", "may i")
    return wish or any(
        word in _ASKING or word in lemminflect.getAllLemmas(word, "VERB").get("VERB", ()) for word in openers
    )


def _shared(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """The places, in either text, of each content word that both have once."""
    once = (word for word in old if old.count(word) == new.count(word) == 1)
    return [(old.index(word), new.index(word)) for word in once if not is_function_word(word) and not is_mark(word)]


def swaps_roles(source: Sentence, text: Sentence) -> bool:
    """Whether two words have changed places, each into the other's surroundings, and are not just listed together."""
    old, new = ([word.lower() for word in s.bare if word.lower() not in _ARTICLES] for s in (source, text))

    def beside(words: Sequence[str], at: int, step: int) -> str:
        return words[at + step] if 0 <= at + step < len(words) else ""

    for (a, a_new), (b, b_new) in combinations(_shared(old, new), 2):
        if a_new < b_new or b - a < 2 or a_new - b_new < 2:
            continue
        between, between_now = old[a + 1 : b], new[b_new + 1 : a_new]
        listed = all(
            any(w in _JOINERS for w in part)
            and all(w in _JOINERS or not is_function_word(w) for w in part)
            and len(part) < 6
            for part in (between, between_now)
        )
        taken = [
            any(beside(old, was, step) == beside(new, now, step) for step in (-1, 1))
            for was, now in ((a, b_new), (b, a_new))
        ]
        pivot = set(between) & set(between_now) - set(_JOINERS)
        passive = ("by" in between) != ("by" in between_now)
        if all(taken) and pivot and not listed and not passive and not pivot <= {"is", "are"}:
            return True
    return False


def _is_past(text: Sentence, other: Sentence) -> bool:
    """Whether the text has, with no auxiliary, the past of a verb that the other has only in another form."""
    if not {"is", "are", "was", "were", "be", "been", "being", "get", "have", "has", "had"}.isdisjoint(text.wording):
        return False
    own = set(text.wording) - set(other.wording)
    return any(
        (word.endswith("ed") and not set(inflections(word, "VERB")).isdisjoint(other.wording)) or word == "couldn't"
        for word in own
    )


def _is_about_the_listener(text: Sentence) -> bool:
    """Whether it has a "you" beside that of "can you"."""
    return bool(re.search(r"(?<!can )(?<!could )(?<!will )\byou", " ".join(text.wording)))


def _repeats(source: Sentence, text: Sentence) -> bool:
    """Whether a content word, or any word at once, comes again more often than in the source."""
    old, new = (Counter(word.removesuffix("'s") for word in s.wording) for s in (source, text))
    doubled = {pair for pair in pairwise(text.wording) if pair[0] == pair[1]} - set(pairwise(source.wording))
    return bool(doubled) or any(count > max(1, old[word]) and not is_function_word(word) for word, count in new.items())


def _relations(text: Sentence, names: set[str]) -> list[str]:
    return [word for word in text.bare if word in names]


def rewording_flaws(source: Sentence, text: Sentence) -> Iterator[str]:
    """Each way in which the text is plainly no rewording of the source."""
    yield from _flaws_of_form(source, text)
    yield from _flaws_of_content(source, text)


def _flaws_of_form(source: Sentence, text: Sentence) -> Iterator[str]:
    if is_cut_short(text, [source]):
        yield "it is cut short"
    if question_kind(source.text) and source.text.endswith("?") and not question_kind(text.text):
        yield "it is no longer a question"
    if _is_order(source) and not _may_be_order(text):
        yield "it is no longer a request"
    if (
        not closing(source.text)
        and question_kind(source.text)
        and not (question_kind(text.text) or _may_be_order(text))
    ):
        yield "it is no longer a question"
    if _ABOUT_THE_LISTENER.search(" ".join(text.wording)) and not _is_about_the_listener(source):
        yield "the listener has taken the speaker's place"
    if _repeats(source, text):
        yield "it says a word again"
    if text.wording[-2:-1] == source.wording[-1:] and text.wording[-1] in _DANGLING:
        yield "a word dangles at its end"


def _flaws_of_content(source: Sentence, text: Sentence) -> Iterator[str]:
    if swaps_roles(source, text):
        yield "two words have changed roles"
    names = [word for word in source.bare if word.istitle() and word.lower() not in FUNCTION_WORDS]
    compound = any(a in names and b in names for a, b in pairwise(source.bare))  # may be turned round: "River Ducin"
    if (
        len(set(names)) < len(names)
        and not compound
        and " of " not in source.text
        and _relations(text, set(names)) != names
    ):
        yield "its names are in another order"
    old, new = (f" {' '.join(s.wording)} ".replace(" a few ", " ").replace(" a little ", " ") for s in (source, text))
    if sum(f" {word} " in old for word in _HARDLY) > sum(f" {word} " in new for word in _HARDLY):
        yield "a word of denial is gone"
    if any(
        word not in source.text
        and (word.istitle() or word[0].isdigit())
        and not is_function_word(word)
        and word.lower() not in source.wording
        for word in text.bare[1:]
    ):
        yield "it brings in a name or a number"
    if _is_past(text, source) != _is_past(source, text):
        yield "its tense has changed"
    remaining = iter(text.wording)
    added = (word for word in text.wording if word not in source.wording)
    says_more = any(not is_function_word(word) or word in ("now", "then", "here", "too") for word in added)
    if (
        says_more
        and all(word in remaining for word in source.wording)
        and not (_is_order(source) and text.wording[-1] == source.wording[-1])
    ):
        yield "it only adds words"
    changed = [(a, b) for a, b in zip(source.wording, text.wording, strict=False) if a != b]
    if len(source) == len(text) and len(changed) == 1 and changed[0][1] in inflections(changed[0][0]):
        yield "it only changes a word's form"
    content = [[word for word in s.wording if not is_function_word(word)] for s in (source, text)]
    lost = [word for word in content[0] if set(content[1]).isdisjoint(inflections(word))]
    if len(lost) > 2 and len(content[1]) < 0.7 * len(content[0]):
        yield "a clause is gone"


def has_finite_verb(text: Sentence) -> bool:
    """Whether some word can be an auxiliary, or a verb in the past or with a subject before it."""
    import lemminflect

    pairs = ((before, word) for before, word in pairwise(text.wording) if before not in (*_ARTICLES, "to", "of", "in"))
    return any(
        "'" in word
        or word in _AUXILIARIES
        or (
            word not in FUNCTION_WORDS
            and not word.endswith("ing")
            and "VERB" in lemminflect.getAllLemmas(word)
            and (word.endswith(("ed", "s")) or "NOUN" not in lemminflect.getAllLemmas(word))
        )
        for _, word in pairs
    )
