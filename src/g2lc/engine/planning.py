"""From a request to its plan. Planning needs no model, and finds every conflict."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from g2lc.constraints.matcher import Matcher
from g2lc.errors import RequestError
from g2lc.request import Request
from g2lc.support import limits
from g2lc.tasks.drafts import refuse_drafts_of_a_document
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.on_prose import plan_on_prose
from g2lc.tasks.plan import Plan, check_length, plan_new_text
from g2lc.tasks.segments import as_one, make_segment, sentences_of, shares_of, whole_matcher
from g2lc.tasks.task import Task
from g2lc.text.sentence import count_words


def plan(task: Task, keeping: Keeping, request: Request) -> Plan:
    """Return the plan for a request. Raises `RequestError` if it lacks what the task needs, or no text can obey it."""
    needed = [getattr(request, name) for name in task.needs]
    if not any(value and str(value).strip() for value in needed):
        raise RequestError(f"the request has no {', and no '.join(task.needs)}")
    refuse_drafts_of_a_document(request)
    planned = _plan(task, keeping.of_format(request.format), request)
    return replace(planned, request=request)


def _plan(task: Task, keeping: Keeping, request: Request) -> Plan:
    """Plan by the task's own planner if it has one, and otherwise as a new text or as a rewrite."""
    if task.planner:
        return task.planner(task, keeping, request)
    if not task.rewrites:
        check_length("min_words", request.min_words)
        return plan_new_text(task.keeping(request, keeping.keep), task.style(request, keeping.keep))
    if request.format == "text":
        return _plan_rewrite(task, keeping, request)
    return plan_on_prose(keeping.parse(request.source), request, partial(_plan_rewrite, task, keeping))


def _plan_rewrite(task: Task, keeping: Keeping, request: Request) -> Plan:
    """Plan a rewrite sentence by sentence, or as one segment if its rules cannot be shared out among the sentences."""
    sentences, spaces = sentences_of(keeping, request)
    matcher = whole_matcher(keeping, request)
    if not sentences:  # the source is all markup
        return Plan(matcher, [], spaces)

    if len(sentences) > 1 and not request.rules:
        try:
            by_sentence = _plan_by_sentence(task, keeping, matcher, sentences, spaces)
        except RequestError:
            is_too_long = count_words(request.source) > limits.SENTENCE_WORDS
            has_markup_between = any(space.strip() for space in spaces[1:-1])
            if is_too_long or has_markup_between:  # for one segment
                raise
        else:
            first_drafts = [segment.text(segment.start) for segment in by_sentence.segments]
            if matcher.allows(by_sentence.joined(first_drafts)):
                return by_sentence

    whole, edges = as_one(keeping, matcher)
    return Plan(matcher, [make_segment(task, keeping, whole)], edges)


def _plan_by_sentence(
    task: Task, keeping: Keeping, matcher: Matcher, sentences: Sequence[str], spaces: Sequence[str]
) -> Plan:
    """Return a plan with one segment for each sentence, which has its share of the rules."""
    shares = shares_of(matcher, sentences, spaces)
    segments = [make_segment(task, keeping, share, opens_text=index == 0) for index, share in enumerate(shares)]
    return Plan(matcher, segments, spaces)
