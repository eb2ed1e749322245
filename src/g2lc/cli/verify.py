"""The command `g2lc verify`: one pair from the arguments, or a file of them."""

import sys
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from g2lc.cli.display import ERRORS_SHOWN
from g2lc.cli.file_runs import open_rows, run_rows, wants_json
from g2lc.cli.flags import names_a_file, output_file, run_options
from g2lc.cli.inputs import scratch_folder
from g2lc.cli.overwriting import refuse_overwriting_an_input
from g2lc.data.io.json_values import to_json
from g2lc.data.io.layouts import VERDICTS, in_words
from g2lc.data.io.lines import kind_of
from g2lc.data.io.requests import RowFile
from g2lc.engine.pairs import PairColumns, VerifiedRow, plain_name, read_pair
from g2lc.errors import ConfigError, DataError
from g2lc.session import Session
from g2lc.support import limits


def verify(given: Namespace) -> int:
    """The command `g2lc verify`. Return 1 if a text is not faithful, or a row could not be checked."""
    session = Session(*run_options(given))
    _check_arguments(given)
    if given.input or output_file(given):
        return _verify_rows(given, session)
    return _verify_pair(given, session)


def _check_arguments(given: Namespace) -> None:
    if given.input and given.texts:
        raise ConfigError("give a pair as arguments or pairs with --input, not both")
    if given.input:
        return
    for name in filter(names_a_file, given.texts):
        raise ConfigError(f"{name} is the name of a file, not a text; pass a file of pairs with --input")
    if len(given.texts) != 2:
        raise ConfigError(f"verify takes a source and a text, each in quotes, and got {len(given.texts)} argument(s)")
    read_pair({"source": given.texts[0], "text": given.texts[1]}, text_field="text")


def _fields(given: Namespace) -> dict[str, str]:
    """Return the pair of the arguments as a row, which is empty if there is an input file."""
    return dict(zip(("source", "output"), given.texts, strict=False))


def _verify_pair(given: Namespace, session: Session) -> int:
    source, text = given.texts
    verdict = session.verify(source, text, given.allow_omissions)
    row = VerifiedRow.of(_fields(given), verdict).to_row()
    if wants_json(given):
        print(to_json(row))
    else:
        for change in row["meaning_changes"]:
            print(in_words([change]), flush=True)
        summary = "faithful" if verdict.faithful else "not faithful"
        print(f"g2lc: {summary} (confidence {verdict.confidence:.2f})", file=sys.stderr)
    return 0 if verdict.faithful else 1


def _verify_rows(given: Namespace, session: Session) -> int:
    output = output_file(given)
    refuse_overwriting_an_input(output, given, session.options.verify_recipe())
    with scratch_folder() as scratch:
        rows = open_rows(given, "source", _fields(given), session.hardware, scratch)
        rows = replace(rows, columns=PairColumns(), limit=limits.LONG_LINE_CHARACTERS)  # a result may hold a trace
        if not rows.pipe:
            _require_columns(rows)
            session = session.on_cpu()
        from g2lc.runs.job import Job

        verifier = session.verifier(lazy=session.is_lazy)
        job = Job(session.options, verifier, {"allow_omissions": given.allow_omissions}, trace=False)
        keeps_errors = output is not None and kind_of(output) != "txt"
        display = _VerdictDisplay(wants_json(given), quiet=output is not None, keeps_errors=keeps_errors)
        counts = run_rows(given, rows, job, session.hardware, scratch, display.show)
    if counts["failed"]:
        print(f"g2lc: {counts['failed']} of {counts['rows']} rows did not pass", file=sys.stderr)
    return 1 if counts["failed"] else 0


def _require_columns(rows: RowFile) -> None:
    """Refuse a file in which no row has a `source`, or none an `output`, before the model is loaded."""
    missing = {"source", "output"}
    first_names: list[str] = []
    for row in rows:
        missing.difference_update(map(plain_name, row.fields))
        if not missing:
            return
        first_names = first_names or list(map(str, row.as_written()))
    if first_names:
        found = ", ".join(map(repr, first_names[:10]))
        raise DataError(f"{rows.name} has no {min(missing)!r} column; its first row has {found}")


@dataclass
class _VerdictDisplay:
    """Prints verdicts as they come, and on standard error why a row could not be checked."""

    as_json: bool
    quiet: bool  # the verdicts go to a file
    keeps_errors: bool  # that file holds the errors too
    _rows: int = 0
    _errors: int = 0

    def show(self, row: Mapping[str, Any]) -> None:
        self._rows += 1
        if row["faithful"] is None:
            self._errors += 1
            if self._errors <= ERRORS_SHOWN or not self.keeps_errors:
                print(f"row {self._rows}: {_printable(row['error'])}", file=sys.stderr)
        if not self.quiet:
            print(to_json(row) if self.as_json else VERDICTS.line(row), flush=True)


def _printable(error: str) -> str:
    """Return an error, which another system may have written, in a form that cannot steer a terminal."""
    return error if error.isprintable() else repr(error)
