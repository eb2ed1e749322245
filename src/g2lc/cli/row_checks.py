"""What a task's command does without writing: `--show-rules`, and `revise --check`, which prints as a linter does."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from g2lc.cli.inputs import input_rows, scratch_folder
from g2lc.constraints.columns import Columns
from g2lc.constraints.listing import has_rules, listed
from g2lc.data.io.json_values import to_json
from g2lc.data.io.lines import read_document
from g2lc.data.io.row import Row
from g2lc.documents.formats import format_of, naming
from g2lc.engine.reading import RequestReader
from g2lc.errors import ConfigError, DataError, RequestError
from g2lc.recipe import Recipe
from g2lc.request import Request
from g2lc.result import ReportedViolation, Result
from g2lc.session import Session, stated
from g2lc.tasks.checking import violations
from g2lc.tasks.registry import TASKS
from g2lc.tasks.revise import REVISE
from g2lc.text.positions import Positions
from g2lc.text.sentence import Sentence


def check(given: Namespace, session: Session, fields: dict[str, Any]) -> int:
    """The exit status is 1 if there is a violation, or a row that cannot be read."""
    if given.output:
        raise ConfigError("--check writes no file; leave out --output, and redirect what it prints")
    recipe, failed, has_text, has_checked = session.options.recipe(REVISE.name), False, False, False
    reader = RequestReader(recipe, stated(REVISE, fields))
    format = format_of(given.input).name if given.input and given.input_format == "document" else "text"
    with scratch_folder() as scratch:
        for name, row in _rows(given, fields, reader.columns(), scratch):
            try:
                if row.error:
                    raise RequestError(row.error)
                request = replace(reader.read(row.fields), format=format)
                if not (row.blank or request.source.strip()):
                    raise RequestError("the request has no source")
                has_text, has_checked = has_text or not row.blank, has_checked or has_rules(request)
                with naming(name):
                    found = [] if row.blank else [*violations(recipe.keeping, request), *_label(session, request)]
                result = Result(output=request.source, violations=tuple(found), input=row.fields)
            except RequestError as error:
                if not given.input:
                    raise
                result = Result(error=str(error), input=row.fields)
            failed = failed or bool(result.error or result.violations)
            print(to_json(result.to_row()) + "\n" if given.json else "".join(_lines(name, row.line, result)), end="")
    if not (failed or has_text):
        raise DataError(f"there is nothing to check: {given.input} holds no text")
    if not (failed or has_checked):
        raise ConfigError("there is nothing to check: give a rule, such as --avoid, --glossary or --max-chars")
    return int(failed)


def show_rules(given: Namespace, recipe: Recipe, fields: dict[str, Any]) -> int:
    """Print the rules of the command line, and then what each row adds or changes. It loads no model."""
    reader, failed = RequestReader(recipe, stated(TASKS[recipe.task], fields)), False
    own = RequestReader(recipe, {name: value for name, value in fields.items() if name == "instruction"})
    shared = dict.fromkeys(listed(reader.read({})))
    sys.stdout.writelines(f"{rule}\n" for rule in shared)
    with scratch_folder() as scratch:
        has_rows = given.input and given.input_format != "document"
        for name, row in _rows(given, fields, reader.columns(), scratch) if has_rows else ():
            try:
                if row.error:
                    raise RequestError(row.error)
                reader.read(row.fields)  # its rules may conflict with the run's
                rules = (rule for rule in listed(own.read(row.fields)) if rule not in shared)
                sys.stdout.writelines(f"{name}:{row.line}: {rule}\n" for rule in rules)
            except RequestError as error:
                print(f"{name}:{row.line}: {error}", file=sys.stderr)
                failed = True
    return int(failed)


def _rows(given: Namespace, fields: dict[str, Any], columns: Columns, scratch: Path) -> Iterator[tuple[str, Row]]:
    if not given.input:
        yield "<text>", Row({"source": fields.get("source")}, line=1)
        return
    main = TASKS[given.command].main_field
    file = replace(input_rows(given.input, main, given.input_format, scratch, given.encoding), columns=columns)
    name = "<stdin>" if given.input == "-" else given.input
    if given.input_format == "document":
        text = read_document(file.path, file.name, given.encoding).text
        yield name, Row({"source": text}, blank=not text.strip(), line=1)
    else:
        yield from ((name, row if row.line else replace(row, line=number)) for number, row in enumerate(file, 1))


def _label(session: Session, request: Request) -> list[ReportedViolation]:
    if not request.toward:
        return []
    from g2lc.objectives.terms.toward import Toward

    recipe = session.options.recipe(REVISE.name)
    term = Toward(session.loader().at(recipe.precision_of), recipe.terms["toward"]["classifier"])
    ((_, labelled),) = term.label.verdicts([(request, Sentence(recipe.keeping.prose(request.source).strip()))])
    return [] if labelled else [ReportedViolation(0, "", f"toward: {request.toward}")]


def _lines(name: str, first: int, result: Result) -> Iterator[str]:
    """In a table or JSON, the column counts from the start of the source."""
    if result.error:
        yield f"{name}:{first}:1: {result.error}\n"
    positions = Positions(result.output or "")
    for one in result.violations or ():
        line, column = positions[one.start]
        what = f"{' '.join(one.text.split())!r} breaks " if one.text else ""
        yield f"{name}:{first + line - 1}:{column}: {what}{one.rule}\n"
