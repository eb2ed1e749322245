"""The task `revise`: a person's own text, made to obey with the fewest edits. What obeys stays byte for byte."""

from collections.abc import Collection

from g2lc.constraints.draft_rules import Style
from g2lc.request import Request
from g2lc.tasks.facts import with_facts
from g2lc.tasks.flaws import changed_facts
from g2lc.tasks.keeping import Keeping
from g2lc.tasks.plan import Plan
from g2lc.tasks.revision import Revision, refuse_conflicts
from g2lc.tasks.task import Task
from g2lc.text.sentence import closing


def _style(request: Request, keep: Collection[str]) -> Style:
    """Return the style of a revised sentence, which starts and ends as its source does."""
    ending = closing(request.source)
    endings = [ending, ".", ""] if ending else [""]
    return Style(request.source[:1].isupper(), tuple(dict.fromkeys(endings)), free=True)


def _plan(task: Task, keeping: Keeping, request: Request) -> Plan:
    """Return the plan of a revision. Raises `RequestError` if the rules contradict each other."""
    document = keeping.parse(request.source)
    refuse_conflicts(keeping, document, request)
    return Revision(task, keeping, document, request).plan()


REVISE = Task(
    name="revise",
    summary="make a text obey the rules, with the fewest edits",
    main_field="source",
    metrics=("good", "loss", "constraints_kept", "self_bleu", "unchanged", "nll", "unknown"),
    own_fields=("glossary", "toward"),
    reports_changes=True,
    revises=True,
    planner=_plan,
    style=_style,
    keeping=with_facts,
    flaws=changed_facts,
)
