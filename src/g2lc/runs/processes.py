"""The processes among which the rows of a file are shared out."""

from contextlib import AbstractContextManager, nullcontext
from typing import Protocol

from g2lc.engine.row_stream import RowStream
from g2lc.runs.job import Job


class Share(Protocol):
    """One process's part of a run."""

    job: Job

    def start(self) -> None:
        """Get ready for the rows. The processes can meet at a barrier from here on."""

    def stream(self) -> RowStream:
        """Return this process's rows."""

    def end(self) -> None:
        """Save what is left, once this process's rows are answered."""


class Processes(Protocol):
    """The processes of a run, as one of them sees them."""

    @property
    def rank(self) -> int:
        """This process's number, from 0."""

    @property
    def count(self) -> int:
        """How many processes the run has."""

    def barrier(self) -> None:
        """Wait until every process has come here."""

    def failing_together(self) -> AbstractContextManager[None]:
        """Return a context that ends the other processes if its block fails."""

    def run(self, share: Share) -> None:
        """Start the other processes, put the models on this one's device, and do its share."""


class OneCpuProcess:
    """A run in this process alone. It has nothing to launch and no model to move."""

    rank = 0
    count = 1

    def barrier(self) -> None:
        """Return at once, since there is no other process."""

    def failing_together(self) -> AbstractContextManager[None]:
        return nullcontext()

    def run(self, share: Share) -> None:
        share.start()
        share.stream().answer(share.job.engine, share.job.defaults, share.job.trace)
        share.end()
