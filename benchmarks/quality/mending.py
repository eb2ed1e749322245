"""Where the first draft fails: editing it, with and without the gradient, against sampling again for as long."""

import math
from collections.abc import Iterator, Mapping
from itertools import chain, groupby, zip_longest

import g2lc
from g2lc import settings
from g2lc.constraints.fields import FIELDS
from g2lc.searchers.core.problem import Problem
from g2lc.searchers.core.searcher import Searcher
from g2lc.searchers.editing.pool import Pool
from g2lc.searchers.gradient import GradientEditor
from g2lc.text.sentence import Sentence
from quality.rows import SETS, Row

WAYS = ("editing", "gradient-free", "sampling")
_SECONDS = 20  # for a row, its first draft included. The step in which they run out is finished


class _Resampling(Searcher):
    """The editor's first draft, and then samples until one passes."""

    def __init__(self, editor: GradientEditor) -> None:
        self._editor = editor

    async def search(self, problem: Problem) -> Sentence:
        pool = Pool(problem)
        for step in problem.steps(100):
            drafter = self._editor.drafter("samples" if step > 1 else "suggestion")
            if drafts := await pool.better_than(await drafter.draft(problem)):
                pool.add("samples", drafts[0])
            if pool.suffices(0):
                break
        return await pool.outcome()


def _fails_at_first(task: str, row: Row) -> bool:
    if not row.get("trace"):
        return "rejected" in row
    first, terms = row["trace"][0], settings.read(task, "search")["terms"].values()
    return bool(first["violations"]) or first["critic"] < math.prod(term.get("guard", 1) for term in terms)


def first_drafts_failed(results: Mapping[tuple[str, str], list[Row]], count: int) -> list[Row]:
    """The requests of so many such rows, taken from the sets in turn, and listed by set."""
    by_set = []
    for (name, system), rows in results.items():
        if system == "g2lc" and SETS[name].task in ("keywords", "paraphrase", "revise"):
            failed = (row for row in rows if _fails_at_first(SETS[name].task, row))
            by_set.append([{"set": name, **{key: row[key] for key in FIELDS if key in row}} for row in failed])
    taken = list(filter(None, chain.from_iterable(zip_longest(*by_set))))[:count]
    return sorted(taken, key=lambda row: list(SETS).index(row["set"]))


def answers(way: str, rows: list[Row]) -> Iterator[Row]:
    """Each way stops at the first draft that the critic passes."""
    config = {"budget": {"seconds": _SECONDS}, "methods": {"g2lc": {"start": "suggestion", "steps": 100, "enough": 0}}}
    editor = g2lc.load(config=config | ({"base": "gradient-free"} if way == "gradient-free" else {}))
    for task, own in groupby(rows, lambda row: SETS[row["set"]].task):
        engine = editor._engine(task)
        if way == "sampling":
            assert isinstance(engine.searcher, GradientEditor)
            engine.searcher = _Resampling(engine.searcher)
        yield from (result.to_row() for result in editor.run(task, list(own), trace=True))
