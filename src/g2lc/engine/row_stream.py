"""The rows of a file as one batch, so that a Trainer can run them without holding them in memory."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from g2lc.data.io.row import Row
from g2lc.engine.engine import Engine
from g2lc.engine.verifier import Verifier
from g2lc.result import Result


@dataclass(frozen=True)
class RowStream:
    """A batch of any length, whose rows are read as places come free, and whose results are handed on as they end."""

    rows: Iterable[tuple[int, Row]]
    on_result: Callable[[int, dict[str, Any], bool], None]  # is given a row's index, its result, and if it is retryable

    def answer(self, engine: Engine | Verifier, defaults: Mapping[str, Any], trace: bool) -> None:
        """Answer all the rows."""
        for index, result in engine.as_they_end(self.rows, defaults, trace):
            self.on_result(index, result.to_row(), isinstance(result, Result) and result.retryable)
