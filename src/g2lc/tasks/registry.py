"""The tasks, by name."""

from g2lc.constraints.columns import Columns
from g2lc.constraints.fields import FIELDS, DocumentFields, RequestFields
from g2lc.tasks.correct import CORRECT
from g2lc.tasks.generate import GENERATE
from g2lc.tasks.keywords import KEYWORDS
from g2lc.tasks.paraphrase import PARAPHRASE
from g2lc.tasks.revise import REVISE
from g2lc.tasks.task import Task

TASKS = {task.name: task for task in (KEYWORDS, PARAPHRASE, CORRECT, REVISE, GENERATE)}


def fields_of(task: Task) -> list[str]:
    """The request fields that mean something to a task: its own, and those that belong to no task in particular."""
    particular = {"source", *(name for other in TASKS.values() for name in other.own_fields)}
    return [name for name in FIELDS if name not in particular or name in (task.main_field, *task.own_fields)]


def columns_of(task: Task) -> Columns:
    """How a task reads its rows. Any row may have a `source`, and that of a revision may be a whole document."""
    return Columns({"source", *fields_of(task)}, (), DocumentFields if task is REVISE else RequestFields, task.name)
