"""`g2lc revise --check`: it changes nothing, and prints each violation as a linter does."""

from argparse import Namespace
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from g2lc.cli.inputs import input_document, input_name, numbered_rows, scratch_folder
from g2lc.constraints.listing import has_rules
from g2lc.data.io.json_values import to_json
from g2lc.data.io.row import Row
from g2lc.documents.formats import format_of, naming
from g2lc.engine.reading import RequestReader
from g2lc.errors import ConfigError, DataError, RequestError
from g2lc.request import Request
from g2lc.result import Result
from g2lc.session import Session
from g2lc.tasks.revise import REVISE
from g2lc.text.positions import Positions


def revise_check(given: Namespace, session: Session, arguments: Mapping[str, Any]) -> int:
    """Print the violations of each source. Return 1 if there is one, or if a row cannot be read."""
    if given.output:
        raise ConfigError("--check writes no file; leave out --output, and redirect what it prints")
    reader = session.reader(REVISE.name, arguments)
    name = input_name(given)
    failed = False
    found_text = False
    found_rules = False
    with scratch_folder() as scratch:
        for row in _rows(given, reader, scratch):
            try:
                request = _request(given, reader, row)
                with naming(name):
                    violations = [] if row.blank else session.violations(request)
                result = Result(output=request.source, violations=tuple(violations), input=row.fields)
                found_text = found_text or not row.blank
                found_rules = found_rules or has_rules(request)
            except RequestError as error:
                if not given.input:
                    raise
                result = Result(error=str(error), input=row.fields)
            if result.error or result.violations:
                failed = True
            if given.json:
                print(to_json(result.to_row()))
            else:
                _print_violations(name, row.line, result)
    if failed:
        return 1
    if not found_text:
        raise DataError(f"there is nothing to check: {given.input} holds no text")
    if not found_rules:
        raise ConfigError("there is nothing to check: give a rule, such as --avoid, --glossary or --max-chars")
    return 0


def _rows(given: Namespace, reader: RequestReader, scratch: Path) -> Iterator[Row]:
    """Yield the rows to check. A text in the arguments is one row, and so is a document."""
    if not given.input:
        yield Row({"source": reader.defaults.get("source")}, line=1)
    elif given.input_format == "document":
        text = input_document(given, scratch).text
        yield Row({"source": text}, blank=not text.strip(), line=1)
    else:
        yield from numbered_rows(given, reader.columns(), scratch)


def _request(given: Namespace, reader: RequestReader, row: Row) -> Request:
    """Return a row's request. Raises `RequestError` if the row is wrong, or has no source."""
    if row.error:
        raise RequestError(row.error)
    request = reader.read(row.fields)
    if not row.blank and not request.source.strip():
        raise RequestError("the request has no source")
    if given.input and given.input_format == "document":
        return replace(request, format=format_of(given.input).name)
    return request


def _print_violations(name: str, first_line: int, result: Result) -> None:
    """Print a line `FILE:LINE:COLUMN: message` for each. In a table or JSON, columns count from the source's start."""
    if result.error:
        print(f"{name}:{first_line}:1: {result.error}")
    positions = Positions(result.output or "")
    for violation in result.violations or ():
        line, column = positions[violation.start]
        message = violation.rule
        if violation.text:
            words = " ".join(violation.text.split())
            message = f"{words!r} breaks {violation.rule}"
        print(f"{name}:{first_line + line - 1}:{column}: {message}")
