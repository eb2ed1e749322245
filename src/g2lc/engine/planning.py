"""From a request to its plan. Planning needs no model, and finds every conflict."""

from dataclasses import replace
from functools import partial

from g2lc.errors import RequestError
from g2lc.request import Request
from g2lc.support import limits
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.on_prose import plan_on_prose
from g2lc.tasks.plan import (
    Plan,
    as_one,
    check_length,
    make_segment,
    plan_new_text,
    sentences_of,
    shares_of,
    whole_matcher,
)
from g2lc.tasks.task import Task
from g2lc.text.sentence import count_words


def plan(task: Task, keeping: Keeping, request: Request) -> Plan:
    """The plan for a request. Raises `RequestError` if it lacks what the task needs, or no text can obey it."""
    if not any(str(getattr(request, name) or "").strip() for name in task.needs):
        raise RequestError(f"the request has no {', and no '.join(task.needs)}")
    return replace(_plan(task, keeping.of_format(request.format), request), source=request.source)


def _plan(task: Task, keeping: Keeping, request: Request) -> Plan:
    if task.planner:
        return task.planner(task, keeping, request)
    if task.rewrites and request.format != "text":
        return plan_on_prose(keeping.parse(request.source), request, partial(_plan_rewrite, task, keeping))
    if task.rewrites:
        return _plan_rewrite(task, keeping, request)
    check_length("min_words", request.min_words)
    return plan_new_text(task.keeping(request, keeping.keep), task.style(request, keeping.keep))


def _plan_rewrite(task: Task, keeping: Keeping, request: Request) -> Plan:
    """Sentence by sentence, or as one segment where the constraints cannot be shared out."""
    (sentences, spaces), matcher = sentences_of(keeping, request), whole_matcher(keeping, request)
    if not sentences:  # nothing but markup
        return Plan(matcher, [], spaces)
    if len(sentences) > 1 and not request.rules:
        try:
            shares = shares_of(matcher, sentences, spaces)
            split = Plan(matcher, [make_segment(task, keeping, s, i == 0) for i, s in enumerate(shares)], spaces)
            if matcher.allows(split.joined([segment.text(segment.start) for segment in split.segments])):
                return split
        except RequestError:
            if count_words(request.source) > limits.SENTENCE_WORDS or any(map(str.strip, spaces[1:-1])):
                raise
    whole, edges = as_one(keeping, matcher)
    return Plan(matcher, [make_segment(task, keeping, whole)], edges)
