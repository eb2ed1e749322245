"""Measure whether a glossary's term is replaced just where its replacement fits, on our own sentences.

    .venv/bin/python benchmarks/senses.py [RECIPE] [--server URL --generator NAME] [--every N]

Each row of senses.jsonl has one occurrence of its term in brackets, and says whether the replacement `fits` there.
A row may give its entry a `pos`. The recipe was tuned on these rows.
"""

import json
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

import g2lc
from g2lc.glossary.entries import Entry
from g2lc.glossary.glossary import Glossary


def request_for(row: dict[str, Any]) -> dict[str, Any]:
    """Return the request to revise a row's sentence under its one entry."""
    entry = Entry(row["term"], (row["replacement"],), "senses.jsonl", pos=row.get("pos"))
    source = row["sentence"].replace("[", "").replace("]", "")
    return {"source": source, "glossary": Glossary([entry])}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("recipe", nargs="?")
    parser.add_argument("--server", metavar="URL")
    parser.add_argument("--generator", metavar="NAME")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth row")
    given = parser.parse_args()
    lines = Path(__file__).with_suffix(".jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines[:: given.every]]
    editor = g2lc.load(config=given.recipe, server=given.server, generator=given.generator)
    results = editor.run("revise", [request_for(row) for row in rows])
    counts: Counter[tuple[bool, bool]] = Counter()
    for row, result in zip(rows, results, strict=True):
        start = row["sentence"].index("[")
        is_replaced = any(change.start <= start < change.end for change in result.changes or ())
        counts[row["fits"], is_replaced] += 1
        if is_replaced != row["fits"]:
            print(f"{row['sentence']}  ->  {result.output or result.error}")
    for fits, where in ((True, "fits"), (False, "does not")):
        print(f"where it {where}: {counts[fits, True]} replaced, {counts[fits, False]} left")


if __name__ == "__main__":
    main()
