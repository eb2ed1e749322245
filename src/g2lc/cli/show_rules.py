"""`--show-rules` of a task's command: the rules as they were understood. It loads no model."""

import sys
from argparse import Namespace
from collections.abc import Mapping
from typing import Any

from g2lc.cli.inputs import input_name, numbered_rows, scratch_folder
from g2lc.constraints.listing import listed
from g2lc.constraints.references import referenced_names
from g2lc.engine.reading import RequestReader
from g2lc.errors import RequestError
from g2lc.session import Session

_LISTS = ("keywords", "avoid")


def show_rules(given: Namespace, session: Session, arguments: Mapping[str, Any]) -> int:
    """Print the rules of the command line, and then what each row adds or changes. Return 1 if a row is wrong."""
    reader = session.reader(given.command, arguments)
    if not given.input or given.input_format == "document":
        for rule in dict.fromkeys(listed(reader.read({}))):
            print(rule)
        return 0

    recipe = session.recipe(given.command)
    for_all_rows, for_each_row = _split_by_references(reader.defaults)
    shared = dict.fromkeys(listed(RequestReader(recipe, for_all_rows).read({})))
    for rule in shared:
        print(rule)

    row_reader = RequestReader(recipe, for_each_row)
    failed = False
    with scratch_folder() as scratch:
        for row in numbered_rows(given, reader.columns(), scratch):
            place = f"{input_name(given)}:{row.line}"
            try:
                if row.error:
                    raise RequestError(row.error)
                reader.read(row.fields)  # the row's rules may conflict with the run's
                for rule in listed(row_reader.read(row.fields)):
                    if rule not in shared:
                        print(f"{place}: {rule}")
            except RequestError as error:
                print(f"{place}: {error}", file=sys.stderr)
                failed = True
    return 1 if failed else 0


def _split_by_references(defaults: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the run's fields to show once, and those to show for each row since they may name its columns.

    An instruction is in both. A keyword or a ban is in one, so that none is shown that does not hold as written.
    """
    for_all_rows = dict(defaults)
    for_each_row = {}
    if "instruction" in defaults:
        for_each_row["instruction"] = defaults["instruction"]
    for name in _LISTS:
        items = defaults.get(name, ())
        for_all_rows[name] = tuple(item for item in items if not referenced_names(item))
        for_each_row[name] = tuple(item for item in items if referenced_names(item))
    return for_all_rows, for_each_row
