"""`revise --toward` with and without the gradient: how many rows turn, how much stays, and how long it takes.

    .venv/bin/python benchmarks/turning.py ROWS.jsonl FIRST COUNT OUT_FOLDER [SYSTEM...]

The ablation's two sides run on the small models and without the generator's own revision, which both would share.
The judge is an entailment model, asked whether the text is positive or negative. The search never asks it.
"""

import json
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

import transformers

import g2lc
from g2lc import settings
from g2lc.text.sentence import Sentence

JUDGE = "facebook/bart-large-mnli"
EDITS = {"base": "revise-fast", "methods": {"g2lc": {"rewrite": False}}}
FREE = settings.merge(EDITS, settings.read("gradient-free", "search"))
SYSTEMS = {"default": None, "gradient": EDITS, "gradient-free": FREE}


def main(path: str, first: str, count: str, out: str, *systems: str) -> None:
    rows = [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]
    rows = [{name: row[name] for name in ("source", "toward")} for row in rows[int(first) :][: int(count)]]
    judge = transformers.pipeline("zero-shot-classification", JUDGE, hypothesis_template="This review is {}.")
    for config in systems or SYSTEMS:
        editor = g2lc.load(config=SYSTEMS[config], precision="auto")
        editor.revise("The soup was cold.", toward="positive")  # loading is left out
        began = time.perf_counter()
        texts = [result.output or "" for result in editor.run("revise", rows)]
        seconds = (time.perf_counter() - began) / len(rows)
        pairs = list(zip(rows, texts, strict=True))
        turned = [
            bool(text) and judge(text, ["positive", "negative"])["labels"][0] == row["toward"] for row, text in pairs
        ]
        words = [[Counter(Sentence(one).wording) for one in (row["source"], text)] for row, text in pairs if text]
        kept = fmean((old & new).total() / old.total() for old, new in words)
        print(
            f"{config}: {100 * fmean(turned):.0f}% turned, {100 * kept:.0f}% of the words kept, {seconds:.2f} s a row"
        )
        lines = (json.dumps({**row, "output": text}) + "\n" for row, text in pairs)
        Path(out, f"{Path(path).stem}-{config}.jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
