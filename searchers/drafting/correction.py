"""The drafter `correction`: the source with those of the writer's changes that fix a plain error.

A change's evidence is how much the writer preferred it to copying, which its own scores tell at no cost.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from g2lc.meaning.rewrite import is_content_word
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.sampling import Sample
from g2lc.searchers.decoding.writing import TEMPERATURE, opening, write_samples
from g2lc.searchers.editing.pool import Pool
from g2lc.text.differences import Difference, differences, with_differences
from g2lc.text.english.articles import article_for
from g2lc.text.english.dialects import regional_usage
from g2lc.text.english.error_kinds import ErrorKind, error_kind, is_respelling
from g2lc.text.sentence import Sentence, folded

# What a nat of the writer's preference counts for. A comma is often a matter of taste, and a verb's number never.
_WEIGHTS: dict[ErrorKind, float] = {
    "agreement": 3.0,
    "spelling": 2.0,
    "form": 1.3,
    "capital": 1.2,
    "function word": 1.0,
    "punctuation": 0.6,
    "rewording": 0.4,
}
_LEAST_MERIT = 5.5
_FOR_AGREEMENT = 3.5  # a writer likes to copy, so where it changes a verb's number at all, it is seldom wrong
_COMPANY = 0.6  # the share of the other changes' evidence that counts for a change, since errors come in company
_LARGEST_MARGIN = 10.0  # nats
# The nats that are assumed where a writer gives no scores. With fewer, a lone missing article would not be added.
_USUAL_MARGIN = 5.5
_SIC = r"[\[(]sic[\])]"
# A quotation or a word before the mark, or a quotation that holds it.
_MARKED_SIC = re.compile(rf"""(?:["“][^"“”]*["”]|['‘][^'‘’]*['’]|\S+)\s*{_SIC}|["“][^"“”]*{_SIC}[^"“”]*["”]""")

Margin = Callable[[Sentence], float]  # by how much the writer preferred its answer to one without some change


class _Change(NamedTuple):
    parts: Sequence[Difference]  # a word that moves makes two
    evidence: float
    is_whole: bool = True  # False for one word of a longer change


async def correct(pool: Pool) -> list[Sentence]:
    """Return the corrected source. Later turns sample other corrections."""
    problem = pool.problem
    if not problem.segment.seeds:
        return []
    start = opening(problem, problem.request.prefix)
    if problem.sampled:
        samples = await write_samples(problem, [start] * (1 + problem.request.n_best), TEMPERATURE)
    else:
        samples = await write_samples(problem, [start])
    source = problem.segment.seeds[0]
    drafts = []
    for answer, sample in samples.items():
        draft = _corrected(problem, source, answer, partial(_margin, problem, sample))
        if not problem.rules.allows(draft):  # a rule may ask for more than a correction
            draft = answer
        if draft != answer:
            problem.cache.forget(answer)  # it holds changes that were refused
        drafts.append(draft)
    return drafts or [source]


def with_plain_corrections(problem: Problem, answer: Sentence) -> Sentence:
    """Return the source with the changes that fix an error, of an answer that comes with no scores."""
    draft = _corrected(problem, problem.segment.seeds[0], answer, lambda without: _USUAL_MARGIN)
    return draft if problem.rules.allows(draft) else answer


def _corrected(problem: Problem, source: Sentence, answer: Sentence, margin: Margin) -> Sentence:
    """Return the source with each change that has enough merit and breaks no rule."""
    choices = _choices(problem, source, answer, margin)
    evidence = [max(change.evidence for change in changes) for changes in choices]
    taken: list[Difference] = []
    for changes, own in zip(choices, evidence, strict=True):
        company = _COMPANY * (sum(evidence) - own)
        for change in changes:
            before = _faults(problem, with_differences(source, answer, taken))
            after = _faults(problem, with_differences(source, answer, [*taken, *change.parts]))
            if after < before or (after == before and change.evidence + company >= _LEAST_MERIT):
                taken += change.parts
                if change.is_whole:
                    break
    return with_differences(source, answer, taken)


def _faults(problem: Problem, draft: Sentence) -> int:
    flaws = list(problem.segment.flaws(problem.request, problem.rules.finish(draft)))
    return len(problem.rules.violations(draft)) + len(flaws)


def _choices(problem: Problem, source: Sentence, answer: Sentence, margin: Margin) -> list[list[_Change]]:
    """Return each of the writer's changes that could fix an error, followed by the respellings inside it."""
    protected = _protected_positions(problem, source)
    every = _smallest_differences(source, answer)
    choices = []
    for parts in _grouped(source, answer, every):
        changes = []
        kind = _kind(source, answer, parts)
        if kind is not None and not _touches(parts, protected):
            without = with_differences(source, answer, [part for part in every if part not in parts])
            evidence = _WEIGHTS[kind] * margin(without)
            if kind == "agreement":
                evidence += _FOR_AGREEMENT
            if _is_certain(source, answer, parts):
                evidence = max(evidence, _LEAST_MERIT)
            changes.append(_Change(parts, evidence))
        for part in _respellings(source, answer, parts):
            if [part] != parts and not _touches([part], protected):
                without = answer.splice(part.new.start, part.new.stop, source.bare[part.old])
                evidence = _WEIGHTS["spelling"] * margin(without)
                changes.append(_Change([part], evidence, is_whole=False))
        if changes:
            choices.append(changes)
    return choices


def _protected_positions(problem: Problem, source: Sentence) -> set[int]:
    """Return the positions of the words that are meant as they stand: marked [sic], regional or informal."""
    spans = [*(match.span() for match in _MARKED_SIC.finditer(source.text)), *regional_usage(source.text)]
    return {at for span in spans for at in problem.rules.positions(source, span)}


def _touches(parts: Sequence[Difference], positions: set[int]) -> bool:
    spans = (range(part.old.start, max(part.old.stop, part.old.start + 1)) for part in parts)
    return any(not positions.isdisjoint(span) for span in spans)


def _is_certain(source: Sentence, answer: Sentence, parts: Sequence[Difference]) -> bool:
    """Return whether a rule confirms the change: "a" or "an" by the next sound, or "I" for "i"."""
    old, new = source.bare[parts[0].old], answer.bare[parts[0].new]
    if len(parts) > 1 or len(old) != 1 or len(new) != 1:
        return False
    at = parts[0].old.start
    if {old[0].lower(), new[0].lower()} == {"a", "an"} and at + 1 < len(source):
        return article_for(source.bare[at + 1]) == new[0].lower()
    is_written_with_capitals = not source.text.islower()
    return (old[0], new[0]) == ("i", "I") and is_written_with_capitals


def _respellings(source: Sentence, answer: Sentence, parts: Sequence[Difference]) -> Iterator[Difference]:
    """Yield the words inside a change whose spelling the writer corrected."""
    for part in parts:
        first = part.new.start
        for old in range(part.old.start, part.old.stop):
            fixes = (new for new in range(first, part.new.stop) if is_respelling(source.bare[old], answer.bare[new]))
            new = next(fixes, None)
            if new is not None:
                yield Difference(slice(old, old + 1), slice(new, new + 1))
                first = new + 1


def _kind(source: Sentence, answer: Sentence, parts: Sequence[Difference]) -> ErrorKind | None:
    old = [word for part in parts for word in source.bare[part.old]]
    new = [word for part in parts for word in answer.bare[part.new]]
    if len(parts) > 1 and sorted(old) == sorted(new):
        return "rewording"
    return error_kind(old, new, source.bare[: parts[0].old.start])


def _smallest_differences(source: Sentence, answer: Sentence) -> list[Difference]:
    """Return the differences. A run that changes word for word is split up, if each word is an error alone."""
    singles = differences(source, answer, singly=True)
    found = []
    for run in differences(source, answer, singly=False):
        parts = [one for one in singles if run.new.start <= one.new.start < run.new.stop]
        kinds = [_kind(source, answer, [part]) for part in parts]
        has_an_error = "spelling" in kinds or "agreement" in kinds
        is_aligned = None not in kinds or all(map(_stands_alone, kinds, (source.bare[part.old] for part in parts)))
        found += parts if len(parts) > 1 and has_an_error and is_aligned else [run]
    return found


def _stands_alone(kind: ErrorKind | None, old: Sequence[str]) -> bool:
    """Return False if a function word is paired with an unrelated word, which shows that the words have shifted."""
    return kind is not None or all(map(is_content_word, old))


def _grouped(source: Sentence, answer: Sentence, every: Sequence[Difference]) -> list[list[Difference]]:
    """Group the differences that stand or fall together, as one takes out a word that another puts in."""
    groups: list[list[Difference]] = []
    for difference in every:
        twin = next((group for group in groups if _moves_a_word(source, answer, group[-1], difference)), None)
        if twin is None and groups and _trim_one_phrase(source, answer, groups[-1][-1], difference):
            twin = groups[-1]
        if twin is None:
            groups.append([difference])
        else:
            twin.append(difference)
    return groups


def _trim_one_phrase(source: Sentence, answer: Sentence, first: Difference, second: Difference) -> bool:
    """Return whether a noun goes with its article, as where "the appropriate way" becomes "appropriate"."""
    are_deletions = not answer.bare[first.new] and not answer.bare[second.new]
    is_an_article = folded(source.bare[first.old.stop - 1]) in ("a", "an", "the")
    return are_deletions and is_an_article and second.old.start - first.old.stop <= 2


def _moves_a_word(source: Sentence, answer: Sentence, first: Difference, second: Difference) -> bool:
    for one, other in ((first, second), (second, first)):
        gone = {folded(word) for word in source.bare[one.old]} - {folded(word) for word in answer.bare[one.new]}
        moved = gone.intersection(map(folded, answer.bare[other.new]))
        is_near = second.old.start - first.old.stop <= 2
        if any(is_content_word(word) or (is_near and word.isalpha()) for word in moved):
            return True
    return False


def _margin(problem: Problem, sample: Sample, without: Sentence) -> float:
    """Return by how many nats the writer preferred its own token, where the text `without` a change has another."""
    model = problem.objective.proposal_term.model
    other_tokens = (*model.encode(problem.rules.finish(without)).ids, model.end)
    for token, other, offers in zip(sample.tokens, other_tokens, sample.offers, strict=False):
        if token != other:
            other_score = offers.get(other, -_LARGEST_MARGIN) if other is not None else -_LARGEST_MARGIN
            return min(max(offers[token] - other_score, 0.0), _LARGEST_MARGIN)
    return 0.0
