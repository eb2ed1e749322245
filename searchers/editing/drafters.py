"""Drafters: each gives the pool whole drafts of one kind. They need not obey."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Protocol

from g2lc.constraints.request import Request
from g2lc.objectives.terms.likelihood import Generator
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.beam import BeamSearch
from g2lc.searchers.decoding.writing import TEMPERATURE, opening, write
from g2lc.text.english.frequency import unigram_surprisal
from g2lc.text.english.inflection import uncapitalised
from g2lc.text.sentence import Sentence, straightened

_SAMPLES = 2  # beyond the number of results that are wanted
_PHRASES = 4
_EVERYDAY = 9.2  # nats: the surprisal of a word that comes once in 10,000
_GAP = "..."  # stands for the source, where a phrase is asked for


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
        answers = await write(problem, [opening(problem, problem.request.prefix)])
        if not problem.segment.minimal:
            return answers
        drafts = [*(_with_needed_changes(problem, seeds[0], answer) for answer in answers), *answers]
        if problem.request.revises:
            return drafts or seeds
        # The source passes any critic, so it must first beat its correction by the other terms.
        obeying = filter(problem.rules.allows, [*seeds, *drafts])
        return (await problem.roughly_ranked(obeying))[:1] or seeds


def _changes(source: Sentence, answer: Sentence, singly: bool) -> list[tuple[slice, slice]]:
    """The words that differ, in either text, the last first. `singly` parts runs that change word for word."""
    old, new = (list(map(straightened, sentence.bare)) for sentence in (source, answer))
    found = []
    for tag, start, stop, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag != "equal" and singly and stop - start == last - first:
            found += [(slice(at, at + 1), slice(to, to + 1)) for to, at in enumerate(range(start, stop), first)]
        elif tag != "equal":
            found.append((slice(start, stop), slice(first, last)))
    return found[::-1]


def _with_needed_changes(problem: Problem, source: Sentence, answer: Sentence) -> Sentence:
    """The source with some of the answer's changes, since a writer also tidies what nobody asked it to.

    A revision takes those to words, and only those at its violations where these have places. A correction takes
    each that breaks no rule.
    """
    rules, words, revises = problem.rules, list(source.words), problem.request.revises
    spans = [rules.positions(source, one.span) if one.span else range(len(source)) for one in rules.violations(source)]
    for old, new in _changes(source, answer, singly=not revises):
        changed = [*words[: old.start], *answer.words[new], *words[old.stop :]]
        if revises:
            near = not spans or any(old.start <= span.stop and span.start <= old.stop for span in spans)
            needed = near and _joined(changed).wording != _joined(words).wording
        else:
            needed = len(rules.violations(_joined(changed))) <= len(rules.violations(_joined(words)))
        words = changed if needed else words
    return _joined(words)


def _joined(words: Sequence[str]) -> Sentence:
    """A first word that has moved further in needs a space."""
    glued = (at and word[0].isalnum() and words[at - 1][-1].isalnum() for at, word in enumerate(words))
    return Sentence("".join(f" {word}" if apart else word for word, apart in zip(words, glued, strict=True)).strip())


class Samples:
    """Samples of a chat model's answer. They share their faults, unless it is also asked in another way."""

    async def draft(self, problem: Problem) -> list[Sentence]:
        if not problem.objective.proposal_term.model.chats:
            return []
        openings = [opening(problem, problem.request.prefix)] * (_SAMPLES + problem.request.n_best)
        return await write(problem, openings, TEMPERATURE, _varied(problem))


def _varied(problem: Problem) -> Request | None:
    """A writer follows the order of the keywords, so it is told another."""
    request = problem.request
    if request.source or request.ordered or len(request.keywords) < 3:
        return None
    return replace(request, keywords=tuple(problem.random.sample(request.keywords, len(request.keywords))))


class Phrases:
    """The source after a stock phrase that holds its missing keyword, and so adds no fact: "By the way, ...".

    A writer that sees the source jams the word into it, so it is shown none. Only everyday words have such phrases.
    """

    async def draft(self, problem: Problem) -> list[Sentence]:
        rules, chats = problem.rules, problem.objective.proposal_term.model.chats
        source = problem.request.sentence
        missing = [rules.matcher.keywords.items[at].forms for at in rules.missing(source.text)]
        if not (chats and missing and source.words) or unigram_surprisal(missing[0][0]) > _EVERYDAY:
            return []
        told = Request(_GAP, keywords=(tuple(missing[0]),), instruction="Open with a stock phrase.")
        answers = await write(problem, [opening(problem, "")] * _PHRASES, TEMPERATURE, told)
        phrases = [answer.text.partition(_GAP)[0].strip() for answer in answers if _GAP in answer.text]
        return [rules.draft(f"{phrase} {uncapitalised(source).text}") for phrase in phrases if phrase]
