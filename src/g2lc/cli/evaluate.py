"""`g2lc evaluate`, `g2lc judge` and `g2lc human`."""

import json
import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

from g2lc.cli.inputs import input_rows, scratch_folder
from g2lc.constraints.columns import Columns
from g2lc.data.io.requests import RowFile
from g2lc.errors import ConfigError, DataError
from g2lc.support.files import expanded
from g2lc.tasks.registry import TASKS


def evaluate(given: Namespace) -> int:
    """The command `g2lc evaluate`."""
    with scratch_folder() as scratch:
        rows = input_rows(given.input, TASKS[given.task].main_field, None, scratch, given.encoding)
        from g2lc.research.evaluation.registry import open_judge
        from g2lc.research.evaluation.scores import score

        judge = open_judge(given.judge) if given.judge else None
        scorer = score(given.task, rows, {"inflect": True} if given.inflect else {}, judge)
    scores, methods = scorer.totals(), scorer.methods()
    if given.json:
        print(json.dumps({**scores, "methods": {name: methods[name] for name in scores}}))
    else:
        print("\n".join(f"{name:17}{round(value, 2):>9}  {methods[name]}" for name, value in scores.items()))
    return 0


def judge(given: Namespace) -> int:
    """The command `g2lc judge`."""
    from g2lc.research.evaluation.judge import build_judge

    words = build_judge(expanded(given.data), expanded(given.out), given.overwrite)
    print(f"built a trigram judge from {words:,} words; use it with --judge {given.out}")
    return 0


def human(given: Namespace) -> int:
    """The command `g2lc human`."""
    return _export(given) if given.action == "export" else _score(given)


def _export(given: Namespace) -> int:
    from g2lc.research.evaluation.human import GUIDE, KEY, SHEET, export
    from g2lc.research.evaluation.scores import read_outputs

    paths: list[Path] = given.files
    if len(set(paths)) < len(paths):
        raise ConfigError("a file is named twice")
    names = [path.stem for path in paths] if len({path.stem for path in paths}) == len(paths) else map(str, paths)
    systems = {
        name: list(read_outputs(RowFile(path, str(path), "source", columns=Columns())))
        for name, path in zip(names, paths, strict=True)
    }
    try:
        count = export(systems, given.out, given.rows, given.seed)
    except OSError as error:
        raise DataError(f"cannot write to {given.out}: {error.strerror}") from None
    print(f"{count} sentences to rate. Give each rater {SHEET} and {GUIDE}, and keep {KEY} back.", file=sys.stderr)
    return 0


def _score(given: Namespace) -> int:
    from g2lc.research.evaluation.human import summarise

    summary = summarise(given.key, given.sheets)
    if given.json:
        print(json.dumps(summary))
        return 0
    for scale, found in summary.items():
        alpha = "undefined" if found["alpha"] is None else f"{found['alpha']:.2f}"
        print(f"{scale}: {found['raters']} sheet(s), Krippendorff's alpha {alpha}")
        for name, system in found["systems"].items():
            test = f"; {_shown(system['difference'], '+')} from the first, p {system['p']:.3g}" if "p" in system else ""
            print(f"  {name}: {_shown(system['mean'])} on {system['rows']} rows{test}")
    return 0


def _shown(estimate: dict[str, Any], sign: str = "") -> str:
    return "{value:{0}.2f} ({low:{0}.2f} to {high:{0}.2f})".format(sign, **estimate)
