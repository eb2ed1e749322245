"""The names, numbers, rare words and negation of a source, as keywords."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from g2lc.constraints.matcher import Matcher
from g2lc.request import Request
from g2lc.text.english.bounds import without_negative_bounds
from g2lc.text.english.equivalents import with_equivalents
from g2lc.text.english.frequency import unigram_surprisal
from g2lc.text.english.inflection import FUNCTION_WORDS, inflections, is_common
from g2lc.text.english.negation import NEGATIONS, negations
from g2lc.text.english.quantities import quantities
from g2lc.text.english.rake import rake
from g2lc.text.sentence import Sentence, is_mark, straightened

_RARE_WORD, _RARE_NAME = 13.0, 8.5  # nats of information


def _is_name(word: str, doubtful: bool) -> bool:
    """A capital shows a name, unless it sits on a word like "I" or "What", or on a common word where
    any word would have one: at the start, or in a title.
    """
    stem = straightened(word).partition("'")[0]
    if word == word.lower() or stem == "I":
        return False
    if stem[1:] != stem[1:].lower() and not (doubtful and len(stem) > 3 and is_common(stem)):
        return True
    return not is_common(word) if doubtful else stem.lower() not in FUNCTION_WORDS


def _rare(words: Sequence[str], source: str) -> Iterator[tuple[str, ...]]:
    """A seldom used word in any form, and jargon or a name in lower case as it is. A run of those is one phrase."""

    def is_rare(word: str, nats: float) -> bool:
        plain = len(word) > 1 and word[0].isalpha() and "'" not in straightened(word)
        return plain and word.lower() not in FUNCTION_WORDS and unigram_surprisal(word) > nats

    for is_jargon, group in groupby(words, lambda word: is_rare(word, _RARE_NAME) and not is_common(word)):
        run = list(group)
        if is_jargon:
            yield from [(" ".join(run),)] if " ".join(run) in source else ((word,) for word in run)
        else:
            yield from (inflections(word) for word in run if is_rare(word, _RARE_WORD))


def facts(source: str, keep: Collection[str]) -> Iterator[tuple[str, ...]]:
    """Each thing to keep, as a keyword with its alternatives. A name of several words is one phrase."""
    sentence = Sentence(source)
    first = next((index for index, word in enumerate(sentence.bare) if not is_mark(word)), 0)
    titled = sum(word[0].isupper() and word.lower() in FUNCTION_WORDS for word in sentence.bare) > 2
    openers = {first, *(index + 1 for index, word in enumerate(sentence.bare) if word in (".", "!", "?"))}
    marked = [
        ("names" in keep and _is_name(word, i in openers or titled), word) for i, word in enumerate(sentence.bare)
    ]
    for is_name, run in groupby(marked, key=lambda pair: pair[0]):
        words = [word for _, word in run]
        if is_name and (name := " ".join(words)) in source:
            yield (name,)
        else:
            yield from ((w,) for w in words if is_name or ("numbers" in keep and any(map(str.isdigit, w))))
    unnamed = ["" if is_name else word for is_name, word in marked]
    unnamed[first] = unnamed[first].lower() if is_common(unnamed[first]) else unnamed[first]
    if "quantities" in keep:
        yield from quantities(source)
    if "rare" in keep:
        yield from _rare(unnamed, source)
    if "keywords" in keep:
        extracted = {word.lower() for word in rake(source)}
        yield from ((word,) for word in unnamed if word.lower() in extracted)
    found = negations(without_negative_bounds(source) if "equivalents" in keep else source)
    if "negation" in keep and found:
        as_inside = (word.lower() if word.istitle() else word for word in found)  # a first word may move further in
        as_written = (word for word in found if word in sentence.bare[first + 1 :])  # as where it opens a quotation
        yield tuple(dict.fromkeys([*as_inside, *as_written, *NEGATIONS]))


def with_facts(request: Request, keep: Collection[str]) -> Request:
    """The request with the source's facts kept too, but for those that `avoid` lets go or keywords repeat."""
    matcher, typed = Matcher(request), {form for group in request.keywords for form in group}
    found = (group for group in facts(request.source, keep) if not typed & set(group))
    allowed = (tuple(form for form in group if not matcher.avoid.find(form)) for group in found)
    groups = [group for group in dict.fromkeys(allowed) if group]
    # What lies inside a longer phrase that is kept need not be written apart.
    phrases = (
        [group for group in (*groups, *request.kept) if " " in group[0]] if {"quantities", "markup"} & {*keep} else []
    )
    apart = (g for g in groups if not any(g != p and all(f" {g[0]} " in f" {form} " for form in p) for p in phrases))
    new = [group for group in apart if group not in request.kept]
    if "equivalents" in keep:
        widened = (with_equivalents(group, request.source) for group in new)
        new = [tuple(form for form in group if not matcher.avoid.find(form)) for group in widened]
    return replace(request, kept=(*request.kept, *new))
