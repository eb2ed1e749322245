"""Results to standard output; errors, changes and traces to standard error."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from g2lc.data.io.json_values import to_json
from g2lc.data.io.results import to_line

_ERRORS_SHOWN = 20  # of those that the output file holds too


@dataclass
class Display:
    """Prints result rows as they come."""

    as_json: bool
    single: bool = False  # one request: its alternatives get a line each
    quiet: bool = False  # the results go to a file
    _rows: int = 0
    _errors: int = 0

    def show(self, row: Mapping[str, Any], texts: bool = True) -> None:
        self._rows += 1
        if "error" in row:
            self._errors += 1
            if not self.quiet or self._errors <= _ERRORS_SHOWN:
                print(f"row {self._rows}: {row['error']}", file=sys.stderr)
        if self.quiet:
            return
        if row.get("caveat") and not self.as_json:
            print(f"{'g2lc' if self.single else f'row {self._rows}'}: {row['caveat']}", file=sys.stderr)
        if row.get("trace"):
            _show_trace(row["trace"])
        if self.as_json:
            print(to_json(row), flush=True)
            return
        for change in row.get("changes", ()):
            rule = f"  ({change['rule']})" if "rule" in change else ""
            print(f"  {change['before'] or '(nothing)'} -> {change['after'] or '(nothing)'}{rule}", file=sys.stderr)
        if texts:
            print("\n".join(one["output"] for one in row["alternatives"]) if self.single else to_line(row), flush=True)


def _show_trace(steps: Sequence[Mapping[str, Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table("step", "action", "position", "accepted", "loss", "sentence", box=box.SIMPLE_HEAD, pad_edge=False)
    for step in steps:
        position = "" if step["position"] is None else str(step["position"])
        accepted = "yes" if step["accepted"] else "no"
        # Text, or rich would read a keyword in square brackets as markup.
        table.add_row(
            str(step["step"]), step["action"], position, accepted, f"{step['loss']:.2f}", Text(step["sentence"])
        )
    Console(stderr=True, width=None if sys.stderr.isatty() else 200).print(table)
