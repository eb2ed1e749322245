"""Whether a glossary's term is replaced just where its replacement fits, on our own sentences. These are for tuning.

    .venv/bin/python benchmarks/senses.py [RECIPE]

Each row of senses.jsonl has one occurrence of its term in brackets, and says whether the replacement `fits` there.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import g2lc


def main() -> None:
    rows = [json.loads(line) for line in Path(__file__).with_suffix(".jsonl").read_text().splitlines()]
    requests = [
        {"source": row["sentence"].replace("[", "").replace("]", ""), "glossary": {row["term"]: row["replacement"]}}
        for row in rows
    ]
    results, counts = (
        g2lc.load(config=next(iter(sys.argv[1:]), None)).run("revise", requests),
        Counter[tuple[bool, bool]](),
    )
    for row, result in zip(rows, results, strict=True):
        is_replaced = any(change.start == row["sentence"].index("[") for change in result.changes or ())
        counts[row["fits"], is_replaced] += 1
        if is_replaced != row["fits"]:
            print(f"{row['sentence']}  ->  {result.output or result.error}")
    for fits, where in ((True, "fits"), (False, "does not")):
        print(f"where it {where}: {counts[fits, True]} replaced, {counts[fits, False]} left")


if __name__ == "__main__":
    main()
