"""Searches or verifies every row of a file.

Each rank takes every n-th row and appends its results to the journal. No results are held in memory, and
the ranks meet only at the start and at the end, when rank 0 merges the journal into the output.
"""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from tqdm import tqdm

from g2lc.data.io.requests import RowFile
from g2lc.data.io.results import write_rows
from g2lc.data.io.row import Row
from g2lc.engine.in_order import InOrder
from g2lc.engine.row_stream import RowStream
from g2lc.errors import DataError, ModelError, WriterDownError, first_line
from g2lc.models.hardware import Hardware
from g2lc.runs.destination import Destination
from g2lc.runs.fingerprint import Fingerprint, digest_rows
from g2lc.runs.job import Job
from g2lc.runs.journal import Journal
from g2lc.runs.processes import OneCpuProcess, Processes
from g2lc.support.files import exclusive, is_stream, replacing

Show = Callable[[Mapping[str, Any]], None]


def _processes_for(hardware: Hardware) -> Processes:
    """Return Lightning's processes, or just this one for a plain run on the CPU.

    Lightning takes two seconds to import, which is longer than many a small file needs.
    """
    is_alone = hardware.devices == 1 and hardware.nodes == 1 and "SLURM_NTASKS" not in os.environ
    if is_alone and hardware.device() == "cpu":
        return OneCpuProcess()
    from g2lc.runs.lightning_processes import LightningProcesses

    return LightningProcesses(hardware)


@dataclass(eq=False)
class FileRun:
    """One run over a file of rows. In each of the run's processes, it is that one's `Share`.

    Only a run into a plain file can be resumed. Without an `output`, or with one such as a FIFO, the journal lies in
    `scratch`.
    """

    rows: RowFile
    job: Job
    output: Path | None
    scratch: Path
    show: Show  # is given each result once, in input order
    overwrite: bool = False
    _counts: dict[str, int] = field(default_factory=lambda: {"rows": 0, "failed": 0})

    def run(self, hardware: Hardware) -> dict[str, int]:
        """Answer the rows. Return how many there were, and how many failed; on ranks above 0, none."""
        digest, self._total = digest_rows(self.rows)
        self._destination: Destination | None = None
        self._journal = Journal(self.scratch / "journal", self.job.layout)
        if self.output and not is_stream(self.output):
            self._destination = Destination(self.output, Fingerprint(self.job, self.rows, digest), self.overwrite)
            self._journal = Journal.beside(self.output, self.job.layout)
        self._processes = _processes_for(replace(hardware, accelerator=self._chosen_hardware().accelerator))
        try:
            finished = self._destination.finished() if self._destination else None
            if finished:
                print(f"{self.output} is complete already", file=sys.stderr)
                return finished
            self._answer_rows()
        except BrokenPipeError:
            raise
        except OSError as error:
            message = f"cannot write {self.output or 'the results'}: {error.strerror or first_line(error)}"
            raise DataError(self._with_advice(message)) from None
        except WriterDownError as error:
            self._bar.close()
            raise WriterDownError(self._with_advice(str(error))) from None
        return self._counts

    def _with_advice(self, message: str) -> str:
        """Return the message of an error that ends the run, and say if the run can go on."""
        if self._destination and self._journal.has_rows():
            return f"{message}; finished rows are kept, and the same command goes on"
        return message

    def _chosen_hardware(self) -> Hardware:
        """Return the hardware that the models run on, which is the CPU if they do not fit the GPU."""
        engine = self.job.engine
        if not engine.is_loaded:
            with suppress(ModelError):  # their size is unknown, which matters only if a row needs them
                engine.choose_device()
        return engine.library.hardware

    def _answer_rows(self) -> None:
        """Answer this rank's rows. Rank 0 holds the output's lock meanwhile, and writes the output at the end."""
        processes = self._processes
        self._order = InOrder[dict[str, Any]]()
        self._live = processes.count == 1 and self.output is None
        with ExitStack() as stack:
            if processes.rank == 0 and self._destination:
                stack.enter_context(exclusive(self._destination.path))
                stack.callback(self._journal.remove_if_empty)  # as when a default model could not be loaded
            stack.enter_context(processes.failing_together())
            processes.run(self)
            if processes.rank == 0:
                self._finish()

    def start(self) -> None:
        """Find out which rows are done already, and show the progress bar."""
        if self._processes.rank == 0:
            self._begin()
        self._processes.barrier()
        self.done = self._journal.done(self._total)
        self._show_progress()

    def _begin(self) -> None:
        """Stamp the journal. It keeps its rows if they are those of this very run."""
        if self._destination is None:
            self._journal.begin({}, keep_rows=False)
            return
        fingerprint = self._destination.fingerprint
        match = fingerprint.match(self._journal.stamp())
        starts_afresh = self.overwrite and (match.outdated or self._journal.is_damaged(self._total))
        resumes = not match.differences and not starts_afresh
        if resumes and match.outdated and self._journal.has_rows():
            message = f"{self.output}: its finished rows are kept, and the rest is written by a newer default"
            print(message, file=sys.stderr)
        self._journal.begin(fingerprint.digests, keep_rows=resumes)

    def _show_progress(self) -> None:
        rank = self._processes.rank
        count = self._processes.count
        mine = self.done[rank::count]
        self._bar = tqdm(
            desc="rows" if count == 1 else f"rows of device 1 of {count}",
            total=len(mine),
            initial=sum(mine),
            unit="row",
            disable=rank != 0,
            leave=not self._live,
            smoothing=0,
        )

    def stream(self) -> RowStream:
        """Return this rank's unfinished rows. None is read before `start`."""
        return RowStream(self._unfinished_rows(), self._save)

    def _unfinished_rows(self) -> Iterator[tuple[int, Row]]:
        for index, row in islice(enumerate(self.rows), self._processes.rank, None, self._processes.count):
            if not self.done[index]:
                yield index, replace(row, own_columns=self.rows.columns.own)

    def _save(self, index: int, row: dict[str, Any], retryable: bool) -> None:
        if self._live:
            with tqdm.external_write_mode():
                for due in self._order.release(index, row):
                    self._report(due)
        else:
            self._journal.append(index, row, retryable)
        self._bar.update()

    def end(self) -> None:
        """Put this rank's results on the disk, and wait for the other ranks."""
        self._bar.close()
        self._journal.sync()
        self._processes.barrier()

    def _report(self, row: Mapping[str, Any]) -> None:
        self._counts["rows"] += 1
        self._counts["failed"] += self.job.layout.has_failed(row)
        self.show(row)

    def _finish(self) -> None:
        """Show the journal's rows, write them to the output, and delete the journal unless rows are to be retried."""
        for row in self._journal.rows():
            self._report(row)
        missing = self._total - self._counts["rows"]
        if missing:
            raise DataError(f"{missing} rows are not in {self._journal.folder}: do all nodes share that folder?")
        if self._destination:
            self._destination.finish(self._journal, self.rows, self._counts)
        elif self.output:
            with replacing(self.output) as draft:
                write_rows(draft, self._journal.rows, self.output, self.rows, self.job.layout)
        retryable = self._journal.count_retryable()
        if self._destination and retryable:
            rows = "1 row" if retryable == 1 else f"{retryable} rows"
            print(f"g2lc: the writer failed on {rows}, which the same command will try again", file=sys.stderr)
        else:
            self._journal.remove()
