"""`g2lc compare` and `g2lc reproduce`."""

import sys
from argparse import Namespace
from dataclasses import replace
from importlib import resources
from itertools import islice

from g2lc.cli.inputs import input_rows, scratch_folder
from g2lc.data.training.fetching import FOLDER, fetch
from g2lc.models.hardware import Hardware
from g2lc.models.roles import Models
from g2lc.recipe import COMPARED_EVALUATIONS, COMPARED_SECONDS, Budget
from g2lc.support import settings
from g2lc.support.files import expanded
from g2lc.tasks.registry import TASKS, columns_of


def compare(given: Namespace) -> int:
    """The command `g2lc compare`."""
    models = Models(given.lm, given.backward_lm, given.generator, given.recognizer)
    on_default_models = models == Models()
    amounts = {name: getattr(given, name) for name in ("evaluations", "seconds") if getattr(given, name) is not None}
    if not (amounts or given.steps is not None or given.own_budgets):
        amounts = {"seconds": COMPARED_SECONDS} if on_default_models else {"evaluations": COMPARED_EVALUATIONS}
    budget = settings.build(Budget, amounts) if amounts else None
    hardware = settings.build(Hardware, {"accelerator": given.accelerator or "auto"})
    default_methods = ["g2lc", "cgmh"] if on_default_models else ["g2lc", "g2lc-paper", "cgmh"]
    with scratch_folder() as scratch:
        name = given.input or str(resources.files("g2lc.configs") / "comparisons" / f"{given.task}.jsonl")
        task = TASKS[given.task]
        file = replace(input_rows(name, task.main_field, None, scratch, given.encoding), columns=columns_of(task))
        rows = list(islice((row for row in file if not row.blank), given.rows))
    from g2lc.research.evaluation.registry import open_judge
    from g2lc.research.studies import run_comparison as study
    from g2lc.research.studies.comparison import Comparison
    from g2lc.research.studies.entries import read_entries
    from g2lc.research.studies.tables import tables
    from g2lc.research.studies.verdict import verdict

    entries = read_entries(given.methods or default_methods)
    comparison = Comparison(
        given.task, entries, "", models, given.config, given.steps, budget, seed=given.seed, precision=given.precision
    )
    out = expanded(given.out)
    judge = open_judge(given.judge, hardware, out / study.JUDGED) if given.judge else None
    summary = study.compare(comparison, rows, out, hardware, judge, given.overwrite, given.upload_text)
    print(
        "\n".join([*(f"{line}\n" for line in verdict(summary)), *(table.markdown() for table in tables(summary))]),
        end="",
    )
    print(f"the report is {out / study.REPORT}", file=sys.stderr)
    return 1 if any(system.scores["failed"] for system in summary.systems) else 0


def reproduce(given: Namespace) -> int:
    """The command `g2lc reproduce`."""
    hardware = settings.build(Hardware, {"accelerator": given.accelerator or "auto"})
    from g2lc.research.studies.reproduce import reproduce

    if given.data is None:
        fetch(FOLDER)
    data, out = expanded(given.data or FOLDER), expanded(given.out)
    page = reproduce(given.study, data, out, hardware, given.only, given.judge, given.overwrite)
    print(page.read_text(encoding="utf-8"), end="")
    print(f"these tables are in {page}", file=sys.stderr)
    return 0
