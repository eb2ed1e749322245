"""The command of each task: one request from the arguments, or a file of them."""

import os
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from g2lc.api import Editor, stated
from g2lc.cli.check import check, show_rules
from g2lc.cli.display import Display
from g2lc.cli.flags import avoided, names_a_file, run_options
from g2lc.cli.inputs import input_rows, piped_rows, scratch_folder
from g2lc.constraints.cells import split_alternatives
from g2lc.constraints.fields import FIELDS
from g2lc.data.io.glossaries import read_glossaries
from g2lc.data.io.json_values import to_json
from g2lc.data.io.lines import StoredText, kind_of, read_document
from g2lc.data.io.requests import ARGUMENTS, RowFile
from g2lc.data.io.results import check_output_name
from g2lc.documents.formats import TEXT, format_of, known_format, naming
from g2lc.engine.reading import RequestReader
from g2lc.errors import ConfigError, DataError, UnmendedError
from g2lc.files import replacing
from g2lc.result import Result
from g2lc.tasks.registry import TASKS

_LONGEST_NAME = 240  # file systems take 255, and the journal's name is longer than the output's


def search(given: Namespace) -> int:
    """The command of any task."""
    task, (options, hardware) = given.command, run_options(given)
    if given.text and given.input:
        advice = "; --instruction gives one for all rows" if TASKS[task].main_field == "instruction" else ""
        raise ConfigError(f"give the request as arguments or with --input, not both{advice}")
    fields = _fields(given)
    output = None if given.output in (None, "-", "/dev/stdout") else Path(given.output).expanduser()
    as_json = given.json or (given.output is not None and output is None)
    if _is_document(given, output):
        given.input_format = "document"
    if given.show_rules:
        return show_rules(given, options.recipe(task), fields)
    if getattr(given, "check", False):
        return check(given, Editor(options, hardware), fields)
    if given.input and given.input_format == "document":
        return _document(given, Editor(options, hardware), fields, output)
    if not given.input and not output:
        result = Editor(options, hardware)._one(task, fields, given.trace)
        Display(as_json, single=True).show(result.to_row())
        return 0
    if hardware.nodes > 1 and not output:
        raise ConfigError("a run on several nodes needs --output, in a folder that they share")
    recipe, defaults = options.recipe(task), stated(TASKS[task], fields)
    with scratch_folder() as scratch:
        live = given.input == "-" and not output and (hardware.devices, hardware.nodes) == (1, 1)
        piped = piped_rows(TASKS[task].main_field, given.input_format, scratch, given.encoding) if live else None
        rows = piped or _rows(given, fields, scratch)
        if output:
            _check_output(output, Path(given.input or rows.path).expanduser())
        columns = RequestReader(recipe, defaults).columns(own_columns=_columns_so_far(output, given.overwrite))
        rows = replace(rows, columns=columns)
        if not rows.pipe:
            next(iter(rows), None)  # a file that cannot be read shows before the models are loaded
        from g2lc.engine.engine import Engine
        from g2lc.models.loader import ModelLoader
        from g2lc.runs.job import Job

        show = Display(
            as_json, quiet=output is not None, texts_only=output is not None and kind_of(output) == "txt"
        ).show
        loader = ModelLoader(hardware.device() if rows.pipe else "cpu", hardware)  # or else Lightning moves the models
        job = Job(options, Engine(recipe, loader, lazy=options.has_only_defaults()), defaults, given.trace)
        if rows.pipe:
            from g2lc.runs.pipe_run import answer_pipe

            counts = answer_pipe(rows, job, show)
        else:
            from g2lc.runs.file_run import FileRun

            counts = FileRun(rows, job, output, scratch, show, given.overwrite).run(hardware)
    if counts["failed"]:
        print(f"g2lc: {counts['failed']} of {counts['rows']} rows failed", file=sys.stderr)
    return 1 if counts["failed"] else 0


def _is_document(given: Namespace, output: Path | None) -> bool:
    """A file whose name says that it is prose with markup is one source, unless its results are to be rows."""
    format = known_format(given.input) if given.input and not given.input_format else None
    gives_rows = output is not None and kind_of(output) in ("jsonl", "json", "csv", "tsv", "xlsx", "parquet")
    return bool(
        format and format is not TEXT and not format.is_data and TASKS[given.command].rewrites and not gives_rows
    )


def _document(given: Namespace, editor: Editor, fields: dict[str, Any], output: Path | None) -> int:
    """The whole file is one source, and the result is written as the file was."""
    format = format_of(given.input) if TASKS[given.command].rewrites else TEXT
    with scratch_folder() as scratch:
        file = input_rows(given.input, "source", None, scratch)
        document = read_document(file.path, file.name, given.encoding)
    if output and output.exists() and not given.overwrite:
        raise DataError(f"{output} exists; pass --overwrite to replace it, or name another output")
    try:
        with naming(file.name):
            result = editor._one(given.command, fields | {"source": document.text}, given.trace, format.name)
    except UnmendedError as error:  # as `fix` does, it gives all that it could mend
        result = Result.of_error(error)
    if given.json:
        Display(as_json=True).show(result.to_row())
    else:
        Display(as_json=False, single=True).show(replace(result, rejected=None).to_row(), texts=False)
    text = result.output or result.rejected or ""
    if character := document.lacks(text):  # the mark overrules what the file itself says of its encoding
        print(f"g2lc: the result is in UTF-8, since {document.encoding} has no {character!r}", file=sys.stderr)
        document = StoredText(text, "utf-8", "\ufeff")
    content = document.encoded(text)
    if output:
        try:
            with replacing(output) as draft:
                draft.write_bytes(content)
        except OSError as error:
            raise DataError(f"cannot write {output}: {error.strerror}") from None
    elif not given.json:
        sys.stdout.buffer.write(content)
    return int(result.error is not None)


def _fields(given: Namespace) -> dict[str, Any]:
    fields, main = {name: getattr(given, name, None) for name in FIELDS}, TASKS[given.command].main_field
    keywords = [*(given.text if main == "keywords" else ()), *given.keywords]
    # The comma of `g2lc keywords dog, park` is not part of the word.
    fields["keywords"] = [split_alternatives(word.rstrip(",;") or word) for word in keywords]
    fields["avoid"] = avoided(given.avoid)
    fields["glossary"] = read_glossaries(given.glossary, given.encoding) if fields["glossary"] else None
    if main != "keywords" and given.text:
        if all(names_a_file(name) or (" " not in name and known_format(name)) for name in given.text):
            raise ConfigError(f"{given.text[0]} is the name of a file, not a text; pass it with --input")
        if fields[main]:
            raise ConfigError(f"give the {main} as an argument or with --{main}, not both")
        fields[main] = " ".join(given.text)
    return {name: value for name, value in fields.items() if value not in (None, "", [])}


def _rows(given: Namespace, fields: dict[str, Any], scratch: Path) -> RowFile:
    main = TASKS[given.command].main_field
    if given.input:
        return input_rows(given.input, main, given.input_format, scratch, given.encoding)
    path = scratch / "arguments"
    if not path.exists():
        own = {name: value for name, value in fields.items() if name != "glossary"}  # a row cannot name a file
        path.write_text(to_json(own), encoding="utf-8")
    return RowFile(path, ARGUMENTS, main, "jsonl")


def _columns_so_far(output: Path | None, overwrite: bool) -> list[str]:
    """The columns that the finished rows of a run to be resumed have passed through."""
    if output is None or overwrite:
        return []
    from g2lc.runs.journal import Journal

    return Journal.beside(output).columns()


def _check_output(output: Path, source: Path) -> None:
    if len(os.fsencode(output.name)) > _LONGEST_NAME:
        raise DataError(f"the output's name is longer than the limit of {_LONGEST_NAME} bytes")
    if output.exists() and not output.is_file():
        raise DataError(f"the output {output} is not a plain file")
    if output.exists() and source.exists() and output.samefile(source):
        raise DataError(f"the output {output} is the input; name another")
    check_output_name(output)
