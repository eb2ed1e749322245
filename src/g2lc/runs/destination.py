"""A file run's output, with the journal beside it, and the rule that nothing is overwritten unasked."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from g2lc.data.io.results import write_rows
from g2lc.data.io.row import Row
from g2lc.errors import DataError
from g2lc.runs.fingerprint import Fingerprint
from g2lc.runs.journal import Journal, read_stamp, write_stamp
from g2lc.support.files import replacing, sha256

_ADVICE = "pass --overwrite to replace it, or name another output"


def holds_a_run(output: Path) -> bool:
    """Return whether a run into this file is stored, finished or not."""
    is_finished = output.exists() and _receipt_of(output).exists()
    return is_finished or Journal.beside(output).has_rows()


def _receipt_of(output: Path) -> Path:
    return output.with_name(f".{output.name}.g2lc")


@dataclass(frozen=True)
class Destination:
    """Where a file run writes.

    While the run lasts its rows are in `OUTPUT.partial`. Afterwards `.OUTPUT.g2lc` says what made the output.
    If the writer failed on some rows, the output is written and the journal stays, so that the run can go on.
    """

    path: Path
    fingerprint: Fingerprint
    overwrite: bool

    def finished(self) -> dict[str, int] | None:
        """The counts of this very run if it has ended already. Raises if other work is in the way."""
        if self.overwrite:
            return None
        journal = Journal.beside(self.path)
        difference = " and ".join(self.fingerprint.match(journal.stamp()).differences)
        if difference and journal.has_rows():
            raise DataError(f"{journal.folder} holds an unfinished run with other {difference}; {_ADVICE}")
        if not self.path.exists() or not self.path.stat().st_size:
            return None
        receipt = read_stamp(_receipt_of(self.path))
        if receipt.get("sha256") != sha256(self.path):
            raise DataError(f"{self.path} exists, and is not as g2lc wrote it; {_ADVICE}")
        if difference := " and ".join(self.fingerprint.match(receipt).differences):
            raise DataError(f"{self.path} was written with other {difference}; {_ADVICE}")
        return None if receipt.get("retryable") else dict(receipt["counts"])

    def finish(self, journal: Journal, inputs: Iterable[Row], counts: Mapping[str, int]) -> None:
        """The receipt comes first, so that there is never an output of ours that we would take for another's."""
        with replacing(self.path) as draft:
            write_rows(draft, journal.rows, self.path, inputs, journal.layout)
            receipt = _receipt_of(self.path)
            facts = {"sha256": sha256(draft), "counts": counts, "retryable": journal.count_retryable()}
            write_stamp(receipt, fingerprint=self.fingerprint.digests, **facts)
