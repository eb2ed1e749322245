"""The drafters that every editor can start from. Each gives whole drafts of one kind, which need not obey."""

from dataclasses import dataclass
from typing import Literal, Protocol

from g2lc.objectives.terms.likelihood import Generator
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.beam import BeamSearch
from g2lc.searchers.decoding.writing import new_opening, write
from g2lc.searchers.editing.differences import as_revisions
from g2lc.text.sentence import Sentence

# The first three are here. The others need a chat model, and are in `drafting`.
DrafterName = Literal[
    "beam",
    "bare",
    "suggestion",
    "samples",
    "correction",
    "insertion",
    "extension",
    "phrases",
    "replacement",
    "deletion",
    "repair",
    "focus",
    "extract",
]


def names_of(start: DrafterName | tuple[DrafterName, ...]) -> tuple[DrafterName, ...]:
    """Return the drafters of a searcher's setting `start`, which is one name or several."""
    return (start,) if isinstance(start, str) else start


class Drafter(Protocol):
    """A source of first drafts."""

    async def draft(self, problem: Problem) -> list[Sentence]:
        """Drafts for the problem."""


class Bare:
    """The bare keywords, or the source: the draft that needs no model."""

    async def draft(self, problem: Problem) -> list[Sentence]:
        return [problem.start]


@dataclass(frozen=True)
class Beams:
    """What a constrained beam search writes with each of the objective's writers."""

    beam: BeamSearch

    async def draft(self, problem: Problem) -> list[Sentence]:
        if problem.segment.minimal and not isinstance(problem.objective.proposal_term, Generator):
            return []  # a model that does not see the source would write some other sentence
        drafts = []
        for writer in problem.objective.writers(problem.request):
            written = await self.beam.write(problem, writer)
            drafts += written[:1]
            problem.runners_up += written[1:]
        competes = not (problem.objective.critics or problem.rules.style.free)
        return [*drafts, problem.start] if competes else drafts


@dataclass(frozen=True)
class Suggestion:
    """The writer's own likeliest answer. A model that cannot be told the rules writes it with the `beams`."""

    beams: Beams

    async def draft(self, problem: Problem) -> list[Sentence]:
        term, seeds = problem.objective.proposal_term, list(problem.segment.seeds)
        if not (term.model.chats or problem.segment.minimal):
            return await self.beams.draft(problem)
        if not isinstance(term, Generator) or (problem.request.revises and not all(await problem.violations(seeds))):
            return seeds
        answers = await write(problem, [new_opening(problem)])
        if not problem.segment.minimal:
            return answers
        drafts = as_revisions(problem, answers)
        if problem.request.revises:
            return drafts or seeds
        # The source passes any critic, so it must first beat its correction by the other terms.
        obeying = filter(problem.rules.allows, [*seeds, *drafts])
        return (await problem.roughly_ranked(obeying))[:1] or seeds
