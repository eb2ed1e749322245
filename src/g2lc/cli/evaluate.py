"""`g2lc evaluate`."""

import json
from argparse import Namespace

from g2lc.cli.inputs import input_rows, scratch_folder
from g2lc.data.rows import main_field


def evaluate(given: Namespace) -> int:
    with scratch_folder() as scratch:
        rows = input_rows(given.input, main_field(given.task), None, scratch)
        from g2lc.evaluation.scores import METHODS, score

        scores = score(given.task, rows, {"inflect": True} if given.inflect else {})
    if given.json:
        print(json.dumps({**scores, "methods": {name: METHODS[name] for name in scores}}))
    else:
        print("\n".join(f"{name:17}{round(value, 2):>9}  {METHODS[name]}" for name, value in scores.items()))
    return 0
