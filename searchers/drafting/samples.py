"""The drafter `samples`: more answers of the writer, which is told how the draft in hand went wrong."""

from dataclasses import replace
from typing import Any

from g2lc.constraints.target import Target
from g2lc.request import Request
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.decoding.writing import TEMPERATURE, opening, write
from g2lc.searchers.editing.differences import as_revisions
from g2lc.searchers.editing.pool import Pool
from g2lc.tasks.speaker import may_be_a_command
from g2lc.text.sentence import Sentence
from g2lc.text.splitting import split_sentences

_PHRASES_TRIED = 4  # one at a time
_PHRASES_OFFERED = 5  # together


async def sample_answers(pool: Pool) -> list[Sentence]:
    """Return one sample more than results are wanted. Each shuns the words that earlier ones took.

    A lone paraphrase gets just one, which may start as its source does. A further sample would have to find yet
    another start, and those are mostly clumsy.
    """
    problem, request = pool.problem, pool.problem.request
    is_a_paraphrase = problem.objective.proposal_term.copy_penalties(request).first_word > 0
    count = 1 if is_a_paraphrase and request.n_best == 1 else request.n_best + 1
    openings = [opening(problem, request.prefix)] * count
    told = request_to_tell(problem, pool.best)
    return as_revisions(problem, await write(problem, openings, TEMPERATURE, told))


def request_to_tell(problem: Problem, held: Sentence | None) -> Request:
    """Return the request as the writer is asked it this time. Samples of one prompt share their faults."""
    request = problem.request
    if held is not None:
        request = replace(request, **_tighter_limits(problem, held))
    if len(request.keywords) >= 3 and not (request.source or request.ordered):  # a writer follows their order
        request = replace(request, keywords=tuple(problem.random.sample(request.keywords, len(request.keywords))))
    if request.wish and held is not None:
        request = replace(request, wish=f"{request.wish} {_hint(problem, held)}".strip())
    return request


def _hint(problem: Problem, held: Sentence) -> str:
    """Return the advice to use a phrase that the function `toward` rewards. Each turn takes the next best.

    Where one phrase was not enough for the draft in hand, the writer is to choose two.
    """
    request = problem.request
    targets = [rule for rule in (*request.rules, *problem.rules.own) if isinstance(rule, Target)]
    sentences = [Sentence(text) for text in split_sentences(request.source)[0]]
    asks = request.is_question or any(map(may_be_a_command, sentences))
    favourites = [phrase for target in targets[:1] for phrase in target.scorer.favourites]
    suitable = [phrase for phrase in favourites if phrase.is_for_a_request == asks]
    if not suitable:
        return ""
    turn = max(0, len(problem.trace) - 1)
    if turn and len(suitable) > 1 and targets[0].violations(problem.rules.finish(held).text):
        choices = ", ".join(f'"{phrase.words}"' for phrase in suitable[:_PHRASES_OFFERED])
        return f"Use two of these: {choices}."
    phrase = suitable[turn % min(len(suitable), _PHRASES_TRIED)]
    return f'Use the words "{phrase.words}".'


def _tighter_limits(problem: Problem, draft: Sentence) -> dict[str, Any]:
    """Return limits on length that allow for how far the writer overshot."""
    limits = {}
    for bounds in problem.rules.matcher.lengths:
        if bounds.most and bounds.rules_out(draft.text):
            overshoot = bounds.count(draft.text) / bounds.most
            limits[f"max_{bounds.unit}"] = max(1, bounds.least, int(bounds.most / overshoot))
    return limits
