"""The tasks, by name."""

from g2lc.constraints.fields import FIELDS, LATER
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


def later_fields(task: Task, use_columns: bool) -> list[str]:
    """Those of the fields that release 1 lacked which are read from a task's rows."""
    return [name for name in fields_of(task) if name in LATER and (use_columns or not task.released)]
