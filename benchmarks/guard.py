"""How well the default paraphrase recipe's guard tells paraphrases from look-alikes.

    .venv/bin/python benchmarks/guard.py PAIRS.jsonl

Each row has a `source`, an `other` sentence and whether that is a `paraphrase`. The first half is for tuning.
"""

import json
import sys
from pathlib import Path
from statistics import fmean

from g2lc import settings
from g2lc.constraints.request import Request
from g2lc.models.loader import ModelLoader
from g2lc.objectives.terms.classifiers import Recognizer
from g2lc.text.english.faithfulness import rewording_flaws
from g2lc.text.sentence import Sentence

if __name__ == "__main__":
    rows = [json.loads(line) for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()]
    rows, recipe = rows[len(rows) // 2 :], settings.read("paraphrase", "search")
    term = Recognizer(ModelLoader(), recipe["models"]["recognizer"], guard=recipe["terms"]["recognizer"]["guard"])
    losses = term.losses([Request(row["source"]) for row in rows], [Sentence(row["other"]) for row in rows])
    for row, loss in zip(rows, losses, strict=True):
        row["passes"] = loss <= term.most and not any(rewording_flaws(Sentence(row["source"]), Sentence(row["other"])))
    for same, name in ((True, "paraphrases"), (False, "others")):
        print(f"{100 * fmean(row['passes'] for row in rows if row['paraphrase'] == same):.0f}% of the {name} pass")
