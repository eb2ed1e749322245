"""A file run whose times can be compared: what is done only once in a process is done before its first row."""

import copy
from dataclasses import replace

from g2lc.data.io.row import Row
from g2lc.engine.engine import Engine
from g2lc.recipe import Budget
from g2lc.request import Request
from g2lc.runs.file_run import FileRun

_SOURCE = "The old man walk his dog to the rivver."
_EVALUATIONS = 20


def warm_up(engine: Engine) -> None:
    """Search a row of no one's, and take a gradient. That compiles kernels, and reads weights, prompts and lexicons."""
    brief = copy.copy(engine)
    brief.recipe = replace(engine.recipe, budget=Budget(_EVALUATIONS))
    fields = {"keywords": ["morning"], **({} if engine.task.main_field == "keywords" else {"source": _SOURCE})}
    list(brief.in_order([Row(fields)], {}, trace=False))
    request = Request(_SOURCE)
    engine.objective.saliency([(request, request.sentence)])


class WarmRun(FileRun):
    """A file run that warms up first. Otherwise the first method of a comparison would pay for all."""

    def start(self) -> None:
        super().start()
        if self.job.engine.is_loaded and not all(self.done):
            warm_up(self.job.engine)
