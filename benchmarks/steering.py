"""How often sentences get a classifier's label, with and without its term.

.venv/bin/python benchmarks/steering.py KEYWORDS.jsonl [ROWS]
"""

import json
import sys
from itertools import islice
from pathlib import Path

import transformers

import g2lc
from g2lc.support import settings

RECIPE = "keywords-cheerful"


def main(path: str, count: str = "30") -> None:
    with Path(path).open(encoding="utf-8") as file:
        rows = [json.loads(line) for line in islice(file, int(count))]
    term = settings.read(RECIPE, "search")["terms"]["classifier"]
    classify = transformers.pipeline("text-classification", term["model"])
    for name, change in (("without", {"classifier": None}), ("with", {})):
        texts = [r.output for r in g2lc.load(config={"base": RECIPE, "terms": change}).run("keywords", rows)]
        labels = [found["label"].lower() for found in classify(texts)]
        print("\n".join(f"  {label:9}{text}" for label, text in zip(labels, texts, strict=True)))
        print(f"{name} the term: {labels.count(term['label'])} of {len(rows)} are {term['label']}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
