"""The drafter `correction`: the source with those of the writer's changes that fix a plain error.

A change's evidence is how much the writer preferred it to copying, which its own scores tell at no cost.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from g2lc.meaning.rewrite import is_content_word
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.sampling import Sample
from g2lc.searchers.decoding.writing import TEMPERATURE, opening, write_samples
from g2lc.searchers.editing.differences import Difference, differences, with_differences
from g2lc.searchers.editing.pool import Pool
from g2lc.text.english.error_kinds import ErrorKind, error_kind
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
_COMPANY = 0.6  # the share of the other changes' evidence that counts for a change, since errors come in company
_LARGEST_MARGIN = 10.0  # nats
_SIC = r"[\[(]sic[\])]"
# A quotation or a word before the mark, or a quotation that holds it.
_MARKED_SIC = re.compile(rf"""(?:["“][^"“”]*["”]|['‘][^'‘’]*['’]|\S+)\s*{_SIC}|["“][^"“”]*{_SIC}[^"“”]*["”]""")


class _Change(NamedTuple):
    parts: Sequence[Difference]  # a word that moves makes two
    evidence: float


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
        draft = _corrected(problem, source, answer, sample)
        drafts.append(draft if problem.rules.allows(draft) else answer)  # a rule may ask for more than a correction
    return drafts or [source]


def _corrected(problem: Problem, source: Sentence, answer: Sentence, sample: Sample) -> Sentence:
    """Return the source with each change that has enough merit and breaks no rule."""
    changes = _changes(problem, source, answer, sample)
    total = sum(change.evidence for change in changes)
    taken: list[Difference] = []
    for change in changes:
        before = _faults(problem, with_differences(source, answer, taken))
        after = _faults(problem, with_differences(source, answer, [*taken, *change.parts]))
        merit = change.evidence + _COMPANY * (total - change.evidence)
        if after < before or (after == before and merit >= _LEAST_MERIT):
            taken += change.parts
    return with_differences(source, answer, taken)


def _faults(problem: Problem, draft: Sentence) -> int:
    flaws = list(problem.segment.flaws(problem.request, problem.rules.finish(draft)))
    return len(problem.rules.violations(draft)) + len(flaws)


def _changes(problem: Problem, source: Sentence, answer: Sentence, sample: Sample) -> list[_Change]:
    """Return the writer's changes that could fix an error, each with its evidence."""
    quoted = {at for match in _MARKED_SIC.finditer(source.text) for at in problem.rules.positions(source, match.span())}
    every = _smallest_differences(source, answer)
    changes = []
    for parts in _grouped(source, answer, every):
        kind = _kind(source, answer, parts)
        touches_a_quotation = any(at in quoted for part in parts for at in _positions_touched(part.old))
        if kind is not None and not touches_a_quotation:
            without = with_differences(source, answer, [part for part in every if part not in parts])
            changes.append(_Change(parts, _WEIGHTS[kind] * _margin(problem, sample, without)))
    return changes


def _positions_touched(span: slice) -> range:
    return range(span.start, max(span.stop, span.start + 1))


def _kind(source: Sentence, answer: Sentence, parts: Sequence[Difference]) -> ErrorKind | None:
    old = [word for part in parts for word in source.bare[part.old]]
    new = [word for part in parts for word in answer.bare[part.new]]
    if len(parts) > 1 and sorted(old) == sorted(new):
        return "rewording"
    return error_kind(old, new, source.bare[: parts[0].old.start])


def _smallest_differences(source: Sentence, answer: Sentence) -> list[Difference]:
    """Return the differences. A run that changes word for word is split up, if one of its words is an error alone."""
    singles = differences(source, answer, singly=True)
    found = []
    for run in differences(source, answer, singly=False):
        parts = [one for one in singles if run.new.start <= one.new.start < run.new.stop]
        has_an_error = any(_kind(source, answer, [part]) in ("spelling", "agreement") for part in parts)
        found += parts if len(parts) > 1 and has_an_error else [run]
    return found


def _grouped(source: Sentence, answer: Sentence, every: Sequence[Difference]) -> list[list[Difference]]:
    """Group the differences that stand or fall together, as one takes out a word that another puts in."""
    groups: list[list[Difference]] = []
    for difference in every:
        twin = next((group for group in groups if _moves_a_word(source, answer, group[-1], difference)), None)
        if twin is None:
            groups.append([difference])
        else:
            twin.append(difference)
    return groups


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
