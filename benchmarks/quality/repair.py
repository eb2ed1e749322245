"""Three ways to go on from a paraphrase that the meaning check doubts, at equal time.

    PYTHONPATH=benchmarks python -m quality.repair --data FOLDER [--out runs/repair]

They are edits at the words that the gradient names, the same edits at random words, and sampling again. The first
call writes their texts to sheet.csv in OUT. Fill in its `label` column without looking at the other files, and call
again. The sentences are from the halves that are tuned on, since the result chooses the default.
"""

import gzip
import json
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from statistics import fmean
from typing import Any

import g2lc
from g2lc.data.io.row import Row as FileRow
from g2lc.engine.engine import Engine
from g2lc.recipe import Budget
from g2lc.research.evaluation.statistics import bootstrap, with_ones
from g2lc.research.studies.tables import interval
from g2lc.text.splitting import split_sentences
from quality import sheet
from quality.rows import Data, Row

_TURNS = 4  # at most, within the time
WAYS: dict[str, dict[str, Any]] = {
    "sampling": {"start": ("suggestion", *["samples"] * _TURNS)},
    "gradient": {"start": ("suggestion", *["repair"] * _TURNS)},
    "random": {"start": ("suggestion", *["repair"] * _TURNS), "by_gradient": 0},
}
_BATCH = 32


def _sentences(data: Data) -> Iterator[str]:
    """Yield web sentences and DEMETR's sources in turn, and after them DeFacto's summaries and Quora's questions."""
    first = chain.from_iterable(zip(data.web("repair"), _column(data, "demetr", "source"), strict=False))
    questions = [row["source"] for row in data.rows("quora/search-valid", "source")]
    texts = chain(first, _column(data, "defacto", "output"), questions)
    return (text for text in texts if len(split_sentences(text)[0]) == 1 and len(text.split()) <= 30)


def _column(data: Data, name: str, field: str) -> list[str]:
    with gzip.open(data.folder / f"meaning/{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        return data.half([json.loads(line)[field] for line in file], "repair")


def _run(engine: Engine, sources: Sequence[str], seconds: float | None, **settings: Any) -> list[Row]:
    searcher, recipe = engine.searcher, engine.recipe
    engine.searcher = replace(searcher, **settings)
    engine.recipe = replace(recipe, budget=Budget(seconds=seconds))
    results = engine.in_order([FileRow({"source": source}) for source in sources], {}, trace=True)
    rows = [result.to_row() for result in results]
    engine.searcher, engine.recipe = searcher, recipe
    return rows


def _doubted(engine: Engine, sentences: Iterator[str]) -> Iterator[str]:
    """Yield the sentences whose first draft obeys, and fails the meaning check alone."""
    while batch := list(islice(sentences, _BATCH)):
        for row in _run(engine, batch, None, start="suggestion"):
            if row.get("caveat") and row["trace"] and not row["trace"][0]["violations"]:
                yield row["source"]


def _search(data: Data, count: int, seconds: float) -> dict[str, list[Row]]:
    engine = g2lc.load().session.engine("paraphrase")
    doubted = islice(_doubted(engine, _sentences(data)), count)
    results: dict[str, list[Row]] = {way: [] for way in WAYS}
    while batch := list(islice(doubted, _BATCH)):
        _run(engine, batch, None, start="suggestion")  # so that every way finds the prompts in the cache
        for way, settings in WAYS.items():
            rows = _run(engine, batch, seconds, **settings)
            results[way] += [row | {"output": None} if row.get("caveat") else row for row in rows]
    return results


def _report(results: Mapping[str, list[Row]], labels: Mapping[str, str]) -> None:
    given = {
        way: [labels.get(sheet.item_of(row), "unlabelled") if row["output"] else "none passed" for row in rows]
        for way, rows in results.items()
    }
    good = {way: with_ones(100.0 * (label == "good") for label in own) for way, own in given.items()}
    for way, rows in results.items():
        seconds = fmean(row["seconds"] - row["trace"][0]["seconds"] for row in rows)
        gap = interval("", bootstrap(good[way], good["sampling"]), "+")
        print(f"{way:9}{len(rows)} drafts, {seconds:.2f} s more each, {dict(Counter(given[way]))}; to sampling {gap}")


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, default=Path("runs/repair"))
    parser.add_argument("--drafts", type=int, default=150)
    parser.add_argument("--seconds", type=float, default=1.0, help="for a row, after which no turn is begun")
    given = parser.parse_args()
    path = given.out / "results.json"
    if not path.exists():
        results = _search(Data(given.data, test=False), given.drafts, given.seconds)
        given.out.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(results), encoding="utf-8")
    results = json.loads(path.read_text(encoding="utf-8"))
    _report(results, sheet.update(given.out, {("paraphrase", way): rows for way, rows in results.items()}))


if __name__ == "__main__":
    main()
