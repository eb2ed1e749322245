"""The command of each task: one request from the arguments, a whole document, or a file of rows."""

import sys
from argparse import Namespace
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from g2lc.cli.display import Display
from g2lc.cli.document_run import answer_document
from g2lc.cli.file_runs import open_rows, run_rows, wants_json
from g2lc.cli.flags import avoided, function_or_text, names_a_file, output_file, run_options
from g2lc.cli.inputs import scratch_folder
from g2lc.cli.overwriting import refuse_overwriting_an_input
from g2lc.cli.revise_check import revise_check
from g2lc.cli.show_rules import show_rules
from g2lc.data.io.glossaries import read_glossaries
from g2lc.data.io.lines import kind_of
from g2lc.documents.formats import TEXT, known_format
from g2lc.errors import ConfigError
from g2lc.request import FIELDS
from g2lc.session import Session
from g2lc.tasks.registry import TASKS
from g2lc.text.cells import split_alternatives

_KINDS_OF_ROWS = ("jsonl", "json", "csv", "tsv", "xlsx", "parquet")


def search(given: Namespace) -> int:
    """Run the command of a task, and return its exit status."""
    session = Session(*run_options(given))
    arguments = _request_arguments(given)
    output = output_file(given)
    refuse_overwriting_an_input(output, given, session.recipe(given.command))
    if _is_document(given, output):
        given.input_format = "document"

    if given.show_rules:
        return show_rules(given, session, arguments)
    if getattr(given, "check", False):
        return revise_check(given, session, arguments)
    if given.input and given.input_format == "document":
        return answer_document(given, session, arguments, output)
    if given.input or output:
        return _answer_rows(given, session, arguments, output)
    result = session.answer(given.command, arguments, given.trace)
    Display(wants_json(given), single=True).show(result.to_row())
    return 0


def _request_arguments(given: Namespace) -> dict[str, Any]:
    """Return the request fields that the command line states."""
    main_field = TASKS[given.command].main_field
    if given.text and given.input:
        advice = "; --instruction gives one for all rows" if main_field == "instruction" else ""
        raise ConfigError(f"give the request as arguments or with --input, not both{advice}")

    fields: dict[str, Any] = {name: getattr(given, name, None) for name in FIELDS}
    keywords = given.keywords
    if main_field == "keywords":
        keywords = [*given.text, *keywords]
    elif given.text:
        fields[main_field] = _main_text(given, main_field)
    # The comma of `g2lc keywords dog, park` is not part of the word.
    fields["keywords"] = [split_alternatives(word.rstrip(",;") or word) for word in keywords]
    fields["avoid"] = avoided(given.avoid)
    if fields["toward"]:
        fields["toward"] = function_or_text(given.toward, "scorer")
    if fields["glossary"]:
        fields["glossary"] = read_glossaries(given.glossary, given.encoding)
    return {name: value for name, value in fields.items() if value not in (None, "", [])}


def _main_text(given: Namespace, main_field: str) -> str:
    """Return the source or the instruction that the positional arguments make up."""
    if all(map(_looks_like_a_file, given.text)):
        raise ConfigError(f"{given.text[0]} is the name of a file, not a text; pass it with --input")
    if getattr(given, main_field, None):
        raise ConfigError(f"give the {main_field} as an argument or with --{main_field}, not both")
    return " ".join(given.text)


def _looks_like_a_file(argument: str) -> bool:
    """Return whether an argument names a file that exists, or is one word with a document's extension."""
    return names_a_file(argument) or (" " not in argument and known_format(argument) is not None)


def _is_document(given: Namespace, output: Path | None) -> bool:
    """Return whether the input's name says that it is one source with markup, and not a file of rows."""
    if not given.input or given.input_format or not TASKS[given.command].rewrites:
        return False
    if output is not None and kind_of(output) in _KINDS_OF_ROWS:
        return False
    format = known_format(given.input)
    return format is not None and format is not TEXT and not format.is_data


def _answer_rows(given: Namespace, session: Session, arguments: Mapping[str, Any], output: Path | None) -> int:
    """Answer each row of the input, or else the arguments as one row. Return 1 if a row failed."""
    task = TASKS[given.command]
    reader = session.reader(task.name, arguments)
    # A row can name neither a file nor a function.
    as_one_row = {name: value for name, value in arguments.items() if name != "glossary" and not callable(value)}
    texts_only = output is not None and kind_of(output) == "txt"
    display = Display(wants_json(given), quiet=output is not None, texts_only=texts_only)
    with scratch_folder() as scratch:
        rows = open_rows(given, task.main_field, as_one_row, session.hardware, scratch)
        rows = replace(rows, columns=reader.columns(own_columns=_columns_so_far(output, given.overwrite)))
        if not rows.pipe:
            next(iter(rows), None)  # a file that cannot be read shows before the models are loaded
            session = session.on_cpu()
        from g2lc.runs.job import Job

        job = Job(session.options, session.engine(task.name, lazy=session.is_lazy), reader.defaults, given.trace)
        counts = run_rows(given, rows, job, session.hardware, scratch, display.show)
    if counts["failed"]:
        print(f"g2lc: {counts['failed']} of {counts['rows']} rows failed", file=sys.stderr)
        return 1
    return 0


def _columns_so_far(output: Path | None, overwrite: bool) -> list[str]:
    """Return the columns that the finished rows of a run to be resumed have passed through."""
    if output is None or overwrite:
        return []
    from g2lc.runs.journal import Journal

    return Journal.beside(output).columns()
