"""A file run's output, with the journal beside it, and the rule that nothing is overwritten unasked."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from g2lc.data.writers import write_rows
from g2lc.errors import DataError
from g2lc.files import sha256
from g2lc.runs.journal import Journal, read_stamp, write_stamp

_ADVICE = "pass --overwrite to replace it, or name another output"


@dataclass(frozen=True)
class Destination:
    """While the run lasts its rows are in `OUTPUT.partial`. Afterwards `.OUTPUT.g2lc` says what made the output."""

    path: Path
    fingerprint: Mapping[str, str]
    overwrite: bool

    @property
    def journal_folder(self) -> Path:
        return self.path.with_name(f"{self.path.name}.partial")

    @property
    def _receipt(self) -> Path:
        return self.path.with_name(f".{self.path.name}.g2lc")

    def _difference(self, other: Mapping[str, str] | None) -> str:
        return " and ".join(key for key, value in self.fingerprint.items() if (other or {}).get(key) != value)

    def finished(self) -> dict[str, int] | None:
        """The counts of this very run if it has ended already. Raises if other work is in the way."""
        if self.overwrite:
            return None
        journal = Journal(self.journal_folder)
        difference = self._difference(journal.fingerprint())
        if difference and journal.has_rows():
            raise DataError(f"{journal.folder} holds an unfinished run with other {difference}; {_ADVICE}")
        if not self.path.exists() or not self.path.stat().st_size:
            return None
        receipt = read_stamp(self._receipt)
        if receipt.get("sha256") == sha256(self.path) and not self._difference(receipt["fingerprint"]):
            return dict(receipt["counts"])
        if not difference:  # the run was allowed to start, and was cut off before it could say that it had ended
            return None
        if receipt.get("sha256") != sha256(self.path):
            raise DataError(f"{self.path} exists, and is not as g2lc wrote it; {_ADVICE}")
        raise DataError(f"{self.path} was written with other {self._difference(receipt['fingerprint'])}; {_ADVICE}")

    def finish(self, journal: Journal, counts: Mapping[str, int]) -> None:
        write_rows(self.path, journal.rows)
        write_stamp(self._receipt, fingerprint=self.fingerprint, sha256=sha256(self.path), counts=counts)
