"""The kinds of work that are timed, on the rows of `make quality` or on our own."""

from dataclasses import dataclass

from quality.rows import SETS, Data, Row, in_turn

from speed.own_rows import own_rows
from speed.timing import Job

_WARM_UP_ROWS = 2


@dataclass(frozen=True)
class Work:
    """Sets of one task, whose rows are taken in turn. A file of them has `share` of the usual number of rows."""

    sets: tuple[str, ...]
    share: float = 1

    @property
    def task(self) -> str:
        return SETS[self.sets[0]].task

    def rows(self, data: Data | None) -> list[Row]:
        return in_turn(*(SETS[name].rows(data) if data else own_rows(name) for name in self.sets))

    def job(self, data: Data | None, count: int, lone: bool = False) -> Job:
        """The first rows, after a warm-up on the last. None comes twice, so no cache holds its answer."""
        rows = self.rows(data)
        return Job(self.task, rows[-_WARM_UP_ROWS:], rows[:-_WARM_UP_ROWS][:count], lone)


WORKS = {
    "keywords": Work(("keywords",)),
    "repairs": Work(("bans", "placed", "cuts")),
    "paraphrases": Work(("paraphrase",)),
    "corrections": Work(("jfleg", "clean")),
    "briefs": Work(("e2e",), share=0.25),
}
