"""The tasks, by name, and the request fields that each takes."""

from g2lc.constraints.columns import Columns
from g2lc.request import FIELDS
from g2lc.tasks.correct import CORRECT
from g2lc.tasks.generate import GENERATE
from g2lc.tasks.keywords import KEYWORDS
from g2lc.tasks.paraphrase import PARAPHRASE
from g2lc.tasks.revise import REVISE
from g2lc.tasks.task import Task

TASKS = {task.name: task for task in (KEYWORDS, PARAPHRASE, CORRECT, REVISE, GENERATE)}


def fields_of(task: Task) -> list[str]:
    """Return the request fields that a task takes: its own, and those that all tasks share."""
    not_shared = {"source"}
    for other in TASKS.values():
        not_shared.update(other.own_fields)
    own = {task.main_field, *task.own_fields}
    return [name for name in FIELDS if name in own or name not in not_shared]


def columns_of(task: Task) -> Columns:
    """Return how a task reads its rows. Any row may have a `source`, and that of a revision may be a document."""
    return Columns(fields={"source", *fields_of(task)}, long_source=task is REVISE, task=task.name)
