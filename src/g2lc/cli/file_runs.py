"""What the commands that answer a file of rows share: opening the input, guarding the output, and the run."""

import os
from argparse import Namespace
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from g2lc.cli.flags import output_file
from g2lc.cli.inputs import input_rows, piped_rows
from g2lc.constraints.columns import Columns
from g2lc.data.io.json_values import to_json
from g2lc.data.io.requests import ARGUMENTS, RowFile
from g2lc.data.io.results import check_output_name
from g2lc.errors import ConfigError, DataError
from g2lc.models.hardware import Hardware
from g2lc.support.files import is_stream

if TYPE_CHECKING:
    from g2lc.runs.job import Job

_LONGEST_NAME = 240  # file systems take 255, and the journal's name is longer than the output's


def wants_json(given: Namespace) -> bool:
    """Return whether whole rows are to be printed. `--output -` asks for that too."""
    return given.json or (given.output is not None and output_file(given) is None)


def open_rows(given: Namespace, main: str, request: Mapping[str, Any], hardware: Hardware, scratch: Path) -> RowFile:
    """Return the rows of `--input`, or else the one `request` of the arguments. Raises if the output cannot be used."""
    output = output_file(given)
    if output:
        _check_output(output)
    if hardware.nodes > 1 and (output is None or is_stream(output)):
        raise ConfigError("a run on several nodes needs --output, in a folder that they share")
    is_live = given.input == "-" and not output and (hardware.devices, hardware.nodes) == (1, 1)
    rows = piped_rows(main, given.input_format, scratch, given.encoding) if is_live else None
    if rows is None and given.input:
        rows = input_rows(given.input, main, given.input_format, scratch, given.encoding)
    if rows is None:
        rows = RowFile(scratch / "arguments", ARGUMENTS, main, "jsonl", columns=Columns())
        if not rows.path.exists():
            rows.path.write_text(to_json(request), encoding="utf-8")
    return rows


def _check_output(output: Path) -> None:
    """Raise DataError if rows cannot be written under this name."""
    if len(os.fsencode(output.name)) > _LONGEST_NAME:
        raise DataError(f"the output's name is longer than the limit of {_LONGEST_NAME} bytes")
    if output.exists() and not output.is_file() and not is_stream(output):
        raise DataError(f"the output {output} is not a plain file")
    check_output_name(output)


def run_rows(
    given: Namespace,
    rows: RowFile,
    job: "Job[Any]",
    hardware: Hardware,
    scratch: Path,
    show: Callable[[Mapping[str, Any]], None],
) -> dict[str, int]:
    """Answer the rows. Return how many there were, and how many failed."""
    if rows.pipe:
        from g2lc.runs.pipe_run import answer_pipe

        return answer_pipe(rows, job, show)
    from g2lc.runs.file_run import FileRun

    return FileRun(rows, job, output_file(given), scratch, show, given.overwrite).run(hardware)
