"""From a plan to its result: each segment is searched, and what may be given of it is decided."""

from dataclasses import replace
from functools import partial
from typing import Any

from g2lc.engine.joining import Findings, Option, SegmentChanges, assembled
from g2lc.engine.rejection import Rejection, failed_check
from g2lc.errors import RequestError
from g2lc.meaning.omissions import omissions
from g2lc.objectives.objective import Objective
from g2lc.objectives.rewrites import may_omit
from g2lc.recipe import Recipe
from g2lc.result import Result, Step
from g2lc.searchers.core.batching import in_slices
from g2lc.searchers.core.forking import side_by_side
from g2lc.searchers.core.method import Method
from g2lc.searchers.core.n_best import choose
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.core.stopwatch import SearchProgress, Stopwatch
from g2lc.tasks.plan import Plan, Segment
from g2lc.text.sentence import Sentence, is_mark


async def answer(
    plan: Plan, recipe: Recipe, objective: Objective, searcher: Method, watch: Stopwatch, trace: bool, places: int = 1
) -> Result:
    """Search the segments of a plan, and return its result. Every text of it obeys the whole request.

    The segments share batches, as long as fewer than `places` rows and segments are at work.
    """
    steps: list[Step] = []
    evaluations = 0
    tally = _Tally(len(plan.segments))

    async def search_segment(number: int, own_watch: Stopwatch) -> Findings:
        nonlocal evaluations
        segment = plan.segments[number]
        if objective.chat_writer:
            segment = _with_makeshift_start(segment)
        problem = Problem(segment, objective, recipe.seed, own_watch, recipe.budget, trace)
        tally.begin(problem)
        try:
            return await _search(problem, searcher)
        finally:
            if trace:
                steps.extend(replace(step, segment=number) if number else step for step in problem.trace)
            evaluations += problem.evaluations
            tally.end(problem)

    def spent() -> dict[str, Any]:
        in_order = tuple(sorted(steps, key=lambda step: step.segment))
        return {"seconds": watch.seconds, "evaluations": evaluations, "trace": in_order if trace else None}

    watch.progress = tally.progress
    try:
        searches = [partial(search_segment, number) for number in range(len(plan.segments))]
        findings = await side_by_side(searches, watch, places)
        return replace(await in_slices(partial(assembled, plan, recipe, findings), watch), **spent())
    except RequestError as error:  # or a method that gives up would seem to take no time
        error.spent = spent()
        raise


class _Tally:
    """Counts the sentences and the drafts of a row's search. Another thread may ask for its `progress`."""

    def __init__(self, sentences: int) -> None:
        self._ended = SearchProgress(sentences, sentences_done=0, drafts=0)
        self._running: list[Problem] = []

    def begin(self, problem: Problem) -> None:
        self._running.append(problem)

    def end(self, problem: Problem) -> None:
        self._running.remove(problem)
        sentences, done, drafts = self._ended
        self._ended = SearchProgress(sentences, done + 1, drafts + len(problem.cache.drafts()))

    def progress(self) -> SearchProgress:
        sentences, done, drafts = self._ended
        for problem in self._running.copy():
            drafts += len(problem.cache.drafts())
        return SearchProgress(sentences, done, drafts)


def _with_makeshift_start(segment: Segment) -> Segment:
    """Return the segment with its start barred from the results, unless that is the source.

    Under a writer that gives only text, no model here could tell that a start made of bare keywords reads badly.
    """
    source = segment.rules.draft(segment.rules.request.sentence.text)
    is_the_source = segment.start in (source, *segment.seeds) and not segment.rules.request.writes_freely
    return replace(segment, makeshift=not is_the_source)


async def _search(problem: Problem, searcher: Method) -> Findings:
    best = await searcher.search(problem)
    drafts = await choose(problem, searcher, best)
    return await _findings(problem, drafts) if drafts else await _fallback(problem, best)


async def _findings(problem: Problem, drafts: list[Sentence]) -> Findings:
    options = await _options(problem, drafts)
    request = problem.request
    if may_omit(request):
        best = next(draft for draft in drafts if problem.segment.text(draft) == options[0].text)
        left_out = omissions(request.sentence.text, problem.rules.finish(best).text)
        return Findings(options, changes=SegmentChanges(tuple(left_out), request.sentence.text))
    return Findings(options)


async def _options(problem: Problem, drafts: list[Sentence]) -> list[Option]:
    terms = await problem.cache.terms(drafts)
    options = [Option(problem.segment.text(draft), own) for draft, own in zip(drafts, terms, strict=True)]
    return sorted(options, key=lambda option: option.loss)


async def _fallback(problem: Problem, best: Sentence) -> Findings:
    """Return what is given where no draft passes: the source if it will do, or else the nearest text, rejected."""
    request = problem.request
    source = problem.rules.draft(request.sentence.text)
    if request.source and not (request.writes_freely or request.revises) and problem.rules.allows(source):
        return Findings(await _options(problem, [source]), is_unchanged=True)
    nearest = await _nearest(problem, best)
    if nearest == problem.start and problem.segment.makeshift:
        if problem.objective.chat_writer:
            _refuse_the_best_draft(problem)
        rejection: Rejection | None = Rejection("it obeys only by filler words or a blind cut")
    else:
        rejection = await failed_check(problem, nearest)
    if rejection is None:
        return await _findings(problem, [nearest])
    return Findings([Option(problem.segment.text(nearest), {})], rejection=rejection.reason, changes=rejection.changes)


def _refuse_the_best_draft(problem: Problem) -> None:
    """Raise `RequestError` with the rule that the writer's best draft breaks, if it wrote one."""
    written = [step for step in problem.trace if step.accepted and step.action != "start"]
    if written:
        for broken in problem.rules.violations(problem.rules.draft(written[-1].sentence)):
            message = f"no text was found that obeys: {broken.message}; the best draft was {written[-1].sentence!r}"
            raise RequestError(message, broken.field)


async def _nearest(problem: Problem, best: Sentence) -> Sentence:
    """The draft of least loss that obeys the rules and has the label. Raises `RequestError` if there is none."""
    cache = problem.cache
    drafts = sorted(cache.drafts(), key=lambda draft: (draft not in cache.scored, cache.partial_loss(draft)))
    for draft in filter(problem.rules.allows, [*drafts, problem.start]):
        if problem.request.writes_freely and is_mark(problem.rules.finish(draft).text):  # a start with no keywords
            continue
        if not any(one.field == "toward" for one in (await problem.violations([draft]))[0]):
            return draft
    if problem.request.toward and problem.rules.allows(problem.start):
        kind = "revision" if problem.request.revises else "text"
        raise RequestError(f"no {kind} was found that the classifier calls {problem.request.toward!r}", "toward")
    broken = next((one for draft in (best, *drafts, problem.start) for one in problem.rules.violations(draft)), None)
    if broken is None:
        raise RequestError("the model wrote nothing; reword the instruction", "instruction")
    raise RequestError(f"no text was found that obeys: {broken.message}", broken.field)
