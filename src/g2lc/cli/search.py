"""The command of each task: one request from the arguments, or a file of them."""

import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from g2lc.cli.display import Display
from g2lc.cli.file_runs import loader_for, open_rows, output_file, run_rows, wants_json
from g2lc.cli.flags import avoided, names_a_file, run_options
from g2lc.cli.inputs import input_rows, scratch_folder
from g2lc.cli.row_checks import check, show_rules
from g2lc.constraints.fields import FIELDS
from g2lc.data.io.glossaries import read_glossaries
from g2lc.data.io.lines import StoredText, kind_of, read_document
from g2lc.documents.formats import TEXT, format_of, known_format, naming
from g2lc.engine.reading import RequestReader
from g2lc.errors import ConfigError, DataError, UnmendedError
from g2lc.result import Result
from g2lc.session import Session, stated
from g2lc.support.files import replacing
from g2lc.tasks.registry import TASKS
from g2lc.text.cells import split_alternatives


def search(given: Namespace) -> int:
    """The command of any task."""
    task, (options, hardware) = given.command, run_options(given)
    if given.text and given.input:
        advice = "; --instruction gives one for all rows" if TASKS[task].main_field == "instruction" else ""
        raise ConfigError(f"give the request as arguments or with --input, not both{advice}")
    fields = _fields(given)
    output = output_file(given)
    as_json = wants_json(given)
    if _is_document(given, output):
        given.input_format = "document"
    if given.show_rules:
        return show_rules(given, options.recipe(task), fields)
    if getattr(given, "check", False):
        return check(given, Session(options, hardware), fields)
    if given.input and given.input_format == "document":
        return _document(given, Session(options, hardware), fields, output)
    if not given.input and not output:
        result = Session(options, hardware).answer(task, fields, given.trace)
        Display(as_json, single=True).show(result.to_row())
        return 0
    recipe, defaults = options.recipe(task), stated(TASKS[task], fields)
    with scratch_folder() as scratch:
        request = {name: value for name, value in fields.items() if name != "glossary"}  # a row cannot name a file
        rows = open_rows(given, TASKS[task].main_field, request, hardware, scratch)
        columns = RequestReader(recipe, defaults).columns(own_columns=_columns_so_far(output, given.overwrite))
        rows = replace(rows, columns=columns)
        if not rows.pipe:
            next(iter(rows), None)  # a file that cannot be read shows before the models are loaded
        from g2lc.engine.engine import Engine
        from g2lc.runs.job import Job

        show = Display(
            as_json, quiet=output is not None, texts_only=output is not None and kind_of(output) == "txt"
        ).show
        engine = Engine(recipe, loader_for(rows, hardware), lazy=options.has_only_defaults())
        counts = run_rows(given, rows, Job(options, engine, defaults, given.trace), hardware, scratch, show)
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


def _document(given: Namespace, session: Session, fields: dict[str, Any], output: Path | None) -> int:
    """The whole file is one source, and the result is written as the file was."""
    format = format_of(given.input) if TASKS[given.command].rewrites else TEXT
    with scratch_folder() as scratch:
        file = input_rows(given.input, "source", None, scratch)
        document = read_document(file.path, file.name, given.encoding)
    if output and output.exists() and not given.overwrite:
        raise DataError(f"{output} exists; pass --overwrite to replace it, or name another output")
    try:
        with naming(file.name):
            result = session.answer(given.command, fields | {"source": document.text}, given.trace, format.name)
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


def _columns_so_far(output: Path | None, overwrite: bool) -> list[str]:
    """The columns that the finished rows of a run to be resumed have passed through."""
    if output is None or overwrite:
        return []
    from g2lc.runs.journal import Journal

    return Journal.beside(output).columns()
