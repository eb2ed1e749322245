"""A row's own drafts: what bars each as a whole text, and how they enter a search if none passes."""

from collections.abc import Iterator
from dataclasses import replace

from rapidfuzz.fuzz import token_set_ratio

from g2lc.constraints.matcher import Matcher
from g2lc.errors import LimitError
from g2lc.request import Request
from g2lc.support import limits
from g2lc.tasks.checking import violations
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.plan import Plan, Segment
from g2lc.tasks.task import Task
from g2lc.text.sentence import Sentence, count_words


def refuse_drafts_of_a_document(request: Request) -> None:
    """Raise `LimitError` if the request has drafts, and its source is a file or is too long to check them against."""
    if request.drafts and (request.format != "text" or count_words(request.source) > limits.SOURCE_WORDS):
        raise LimitError(
            f"drafts are for a source of up to {limits.SOURCE_WORDS:,} words, and not a document", "drafts"
        )


def judged_request(task: Task, plan: Plan) -> Request:
    """Return the request under which the terms judge a whole draft."""
    assert plan.request is not None
    if task.rewrites:
        return replace(plan.request, revises=task.revises)
    return plan.matcher.request


def faults_of(task: Task, keeping: Keeping, plan: Plan, text: str) -> Iterator[str]:
    """Yield each way in which a whole draft breaks a rule, or fails one of its task's exact checks."""
    request = judged_request(task, plan)
    if not Sentence(text).wording:
        yield "it has no words"
    elif task.rewrites:
        yield from (one.rule for one in violations(keeping, replace(request, source=text)))
        yield from _lost_from_the_source(task, keeping, request, text)
        yield from (one.message for one in task.flaws(request, Sentence(text)))
        yield from (one.message for one in task.draft_flaws(request, Sentence(text)))
    else:
        yield from (one.message for one in plan.matcher.violations(text))
        yield from (one.message for one in plan.segments[0].flaws(request, Sentence(text)))


def _lost_from_the_source(task: Task, keeping: Keeping, request: Request, text: str) -> Iterator[str]:
    """Yield a message for lost markup, and for each name, number or negation that a rewrite must keep and does not."""
    if not keeping.has_same_markup(request.source, text):
        yield "it loses the markup of its source"
    source = keeping.prose(request.source).strip()
    if not source or Matcher(request).too_long(request.source):  # a cut may take any of them
        return
    kinds = [kind for kind in keeping.keep if not (kind == "negation" and request.turns_to_a_label)]
    stated = Request(source, request.keywords, request.avoid, prefix=request.prefix, suffix=request.suffix)
    kept = Matcher(task.keeping(stated, kinds), prose=keeping.prose)
    yield from (one.message for one in kept.violations(text))


def with_drafts(plan: Plan, keeping: Keeping) -> Plan:
    """Return the plan with the row's drafts handed to its segments, each as the models read it."""
    if plan.request is None:
        return plan
    drafts = plan.request.drafts
    is_whole = len(plan.segments) == 1 and not "".join(plan.spaces).strip()
    segments = []
    for segment in plan.segments:
        texts = drafts if is_whole else [_counterpart(segment, draft, keeping) for draft in drafts]
        segments.append(replace(segment, drafts=tuple(segment.read(text) for text in texts)))
    return replace(plan, segments=segments)


def _counterpart(segment: Segment, draft: str, keeping: Keeping) -> str:
    """Return the sentence of a draft that is most like the segment's source."""
    sentences, _ = keeping.split(draft)
    source = segment.rules.request.source
    return max(sentences, key=lambda sentence: token_set_ratio(source, sentence), default=draft)
