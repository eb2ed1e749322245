"""Searches or verifies every row of a file, through `Trainer.predict`.

Each rank takes every n-th row and appends its results to the journal. No results are held in memory, and
the ranks meet only at the start and at the end, when rank 0 merges the journal into the output.
"""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

from pytorch_lightning import Callback, LightningModule, Trainer
from tqdm import tqdm

from g2lc.data.io.requests import RowFile
from g2lc.data.io.row import Row
from g2lc.engine.in_order import InOrder
from g2lc.errors import ConfigError, DataError, ModelError, first_line
from g2lc.lightning_modules.launch import interruptible, make_trainer
from g2lc.lightning_modules.search import RowStream, SearchModule
from g2lc.models.hardware import Hardware
from g2lc.runs.destination import Destination
from g2lc.runs.fingerprint import Fingerprint, digest_rows
from g2lc.runs.job import Job
from g2lc.runs.journal import Journal
from g2lc.support.files import exclusive

Show = Callable[[Mapping[str, Any]], None]


@dataclass(eq=False)
class FileRun(Callback):
    """One run over a file of rows.

    Without an `output`, the journal lies in `scratch`, and the results only go to `show`.
    """

    rows: RowFile
    job: Job
    output: Path | None
    scratch: Path
    show: Show  # is given each result once, in input order
    overwrite: bool = False
    _counts: dict[str, int] = field(default_factory=lambda: {"rows": 0, "failed": 0})

    def run(self, hardware: Hardware) -> dict[str, int]:
        """How many rows there were, and how many failed. On ranks above 0, none."""
        digest, self._total = digest_rows(self.rows)
        self._fingerprint = Fingerprint(self.job, self.rows, digest)
        destination = Destination(self.output, self._fingerprint, self.overwrite) if self.output else None
        layout = self.job.layout
        self._journal = (
            Journal.beside(self.output, layout) if self.output else Journal(self.scratch / "journal", layout)
        )
        # The CPU, if the models did not fit the GPU.
        hardware = replace(hardware, accelerator=self.job.engine.library.hardware.accelerator)
        trainer = make_trainer(
            hardware, inference_mode=False, logger=False, enable_checkpointing=False, enable_progress_bar=False,
            callbacks=[self],
        )  # fmt: skip
        try:
            if destination and (counts := destination.finished()):
                print(f"{self.output} is complete already", file=sys.stderr)
                return counts
            lock = exclusive(self.output) if self.output and trainer.is_global_zero else nullcontext()
            with lock, interruptible(trainer):
                self._order = InOrder[dict[str, Any]]()
                self._live = trainer.world_size == 1 and destination is None
                module = SearchModule(self.job.engine, self.job.defaults, self.job.trace)
                trainer.predict(module, self._stream(trainer), return_predictions=False)
                if trainer.is_global_zero:
                    self._finish(destination)
        except (ConfigError, ModelError):  # the default models are loaded when a row first needs them
            if trainer.is_global_zero and not self._journal.has_rows():
                self._journal.remove()
            raise
        except BrokenPipeError:
            raise
        except OSError as error:
            cause = error.strerror or first_line(error)
            kept = "; finished rows are kept, and the same command goes on" if self._journal.has_rows() else ""
            raise DataError(f"cannot write {self.output or 'the results'}: {cause}{kept}") from None
        return self._counts

    def _rows(self) -> Iterator[Row]:
        return (replace(row, own_columns=self.rows.columns.own) for row in self.rows)

    def setup(self, trainer: Trainer, pl_module: LightningModule, stage: str) -> None:
        if trainer.is_global_zero:
            self._begin()
        trainer.strategy.barrier()
        self.done = self._journal.done(self._total)

    def _begin(self) -> None:
        if not self.output:
            self._journal.begin({}, keep_rows=False)
            return
        match = self._fingerprint.match(self._journal.stamp())
        resumes = not match.differences and not (
            self.overwrite and (match.outdated or self._journal.is_damaged(self._total))
        )
        if resumes and match.outdated and self._journal.has_rows():
            print(
                f"{self.output}: its finished rows are kept, and the rest is written by a newer default",
                file=sys.stderr,
            )
        self._journal.begin(self._fingerprint.digests, keep_rows=resumes)

    def on_predict_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        mine = self.done[trainer.global_rank :: trainer.world_size]
        label = "rows" if trainer.world_size == 1 else f"rows of device 1 of {trainer.world_size}"
        hidden = not trainer.is_global_zero
        self._bar = tqdm(
            desc=label,
            total=len(mine),
            initial=sum(mine),
            unit="row",
            disable=hidden,
            leave=not self._live,
            smoothing=0,
        )

    def _stream(self, trainer: Trainer) -> Iterator[RowStream]:
        """This rank's unfinished rows, as one batch. Lightning does not shard an iterable."""

        def rows() -> Iterator[tuple[int, Row]]:
            share = islice(enumerate(self._rows()), trainer.global_rank, None, trainer.world_size)
            for index, row in share:
                if not self.done[index]:
                    yield index, row

        yield RowStream(rows(), self._save)

    def _save(self, index: int, row: dict[str, Any]) -> None:
        if self._live:
            with tqdm.external_write_mode():
                for due in self._order.release(index, row):
                    self._report(due)
        else:
            self._journal.append(index, row)
        self._bar.update()

    def on_predict_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        self._bar.close()
        self._journal.sync()
        trainer.strategy.barrier()

    def _report(self, row: Mapping[str, Any]) -> None:
        self._counts["rows"] += 1
        self._counts["failed"] += self.job.layout.has_failed(row)
        self.show(row)

    def _finish(self, destination: Destination | None) -> None:
        for row in self._journal.rows():
            self._report(row)
        if missing := self._total - self._counts["rows"]:
            raise DataError(f"{missing} rows are not in {self._journal.folder}: do all nodes share that folder?")
        if destination:
            destination.finish(self._journal, self.rows, self._counts)
        self._journal.remove()
