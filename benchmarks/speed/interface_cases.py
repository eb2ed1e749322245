"""What is timed through each interface: for every task, single rows, a long text and many rows."""

import gzip
import json
from collections.abc import Sequence
from dataclasses import dataclass

from quality.rows import SETS, Data, Row

from g2lc.research.evaluation.judge import ordinary
from g2lc.research.studies.repair_rows import banning, content_words
from speed.own_rows import own_pairs
from speed.works import WORKS

TASKS = ("keywords", "paraphrase", "correct", "revise", "generate", "verify")
_SINGLE_ROWS = 3
_PAIRS_FOR_A_ROW = 4  # `verify` is quick, so it gets more rows than the other tasks
_SENTENCES_FOR_A_BAN = 2
_SUMMARY = {"instruction": "Summarise this.", "max_words": 60}


@dataclass(frozen=True)
class Cases:
    """The inputs of one task. No two share a row, so no cache holds an answer."""

    task: str
    warm_up: Row
    single_rows: Sequence[Row]
    long_text: Row | None
    many_rows: Sequence[Row]


def cases_of(task: str, data: Data | None, count: int) -> Cases:
    """Return a task's inputs, with `count` rows or sentences in the large ones.

    They come from the end of each set, since `make quality` reads the start.
    """
    rows, many = _rows_and_count(task, data, count)
    rows = [{name: value for name, value in row.items() if name != "references"} for row in reversed(rows)]
    warm_up, *others = rows
    single_rows = others[:_SINGLE_ROWS]
    many_rows = others[_SINGLE_ROWS : _SINGLE_ROWS + many]
    unused = others[_SINGLE_ROWS + many :]
    return Cases(task, warm_up, single_rows, _long_text(task, data, unused, count), many_rows)


def _rows_and_count(task: str, data: Data | None, count: int) -> tuple[list[Row], int]:
    """Return all rows of a task, and how many of them make a large input."""
    if task == "verify":
        return _pairs(data), _PAIRS_FOR_A_ROW * count
    work = next(work for work in WORKS.values() if work.task == task)
    return work.rows(data), max(1, round(work.share * count))


def _pairs(data: Data | None) -> list[Row]:
    """Return pairs to verify, of which half are faulty."""
    if data is None:
        return own_pairs()
    with gzip.open(data.folder / "meaning/demetr.jsonl.gz", "rt", encoding="utf-8") as file:
        rows = data.half([json.loads(line) for line in file], "pairs")
    faithful = [{"source": row["source"], "output": row["faithful"]} for row in rows]
    faulty = [{"source": row["source"], "output": text} for row in rows for text in list(row["faulty"].values())[:1]]
    return [pair for both in zip(faithful, reversed(faulty), strict=False) for pair in both]


def _long_text(task: str, data: Data | None, unused: Sequence[Row], sentences: int) -> Row | None:
    """Return one row with a text of many sentences, or None if the task takes no text or no rows are left."""
    if task == "generate" and data is not None:
        passages = SETS["summaries"].rows(data)[-max(1, sentences // 8) :]
        return {"source": _joined(passages, "source"), **_SUMMARY}
    rows = [row for row in unused if "source" in row][:sentences]
    if not rows:
        return None
    text = {"source": _joined(rows, "source")}
    if task == "verify":
        text["output"] = _joined(rows, "output")
    if task == "revise":
        sources = [row["source"] for row in rows[::_SENTENCES_FOR_A_BAN] if content_words(row["source"])]
        return {**text, "avoid": [banning(source)["avoid"][0] for source in sources]}
    return text


def _joined(rows: Sequence[Row], field: str) -> str:
    return " ".join(ordinary(row[field]) for row in rows)
