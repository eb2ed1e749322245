"""Results to standard output; errors, caveats, changes and traces to standard error."""

import sys
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from g2lc.data.io.json_values import to_json
from g2lc.data.io.layouts import RESULTS

ERRORS_SHOWN = 20  # of those that the output file holds too
_OMISSIONS_SHOWN = 5
_OMISSION_CHARACTERS = 80
REJECTED = "rejected text, not a result"  # stands before one, so that nobody takes it for an output


@dataclass
class Display:
    """Prints result rows as they come."""

    as_json: bool
    single: bool = False  # one request: its alternatives get a line each
    quiet: bool = False  # the results go to a file
    texts_only: bool = False  # that file has no place for errors and caveats
    _rows: int = 0
    _errors: int = 0

    def show(self, row: Mapping[str, Any], texts: bool = True) -> None:
        """Print one result row. Without `texts`, its output is left for the caller to write."""
        self._rows += 1
        if "error" in row:
            self._errors += 1
        self._show_notes(row)
        if self.quiet:
            return
        if row.get("trace"):
            _show_trace(row["trace"])
        if self.as_json:
            print(to_json(row), flush=True)
            return
        _show_changes(row)
        if self.single and row["output"] and row.get("meaning_changes"):
            print(f"  left out: {_omissions(row['meaning_changes'])}", file=sys.stderr)
        if not texts:
            return
        if self.single:
            print("\n".join(alternative["output"] for alternative in row["alternatives"]), flush=True)
        else:
            print(RESULTS.line(row), flush=True)

    def _show_notes(self, row: Mapping[str, Any]) -> None:
        """Print a row's error, and whatever else the user would not find with the results."""
        place = "g2lc" if self.single else f"row {self._rows}"
        has_whole_rows = not self.texts_only if self.quiet else self.as_json
        has_shown_enough = self.quiet and has_whole_rows and self._errors > ERRORS_SHOWN
        if "error" in row and not has_shown_enough:
            print(f"{place}: {row['error']}", file=sys.stderr)
        if row.get("rejected") and not has_whole_rows:
            print(f"{place}: {REJECTED}: {row['rejected']}", file=sys.stderr)
        if row.get("caveat") and not has_whole_rows:
            print(f"{place}: {row['caveat']}", file=sys.stderr)


def _show_changes(row: Mapping[str, Any]) -> None:
    """Print each edit of a correction or a revision, and each term that it left."""
    for change in row.get("changes", ()):
        before = change["before"].strip() or "(nothing)"
        after = change["after"].strip() or "(nothing)"
        rule = f"  ({change['rule']})" if "rule" in change else ""
        print(f"  {before} -> {after}{rule}", file=sys.stderr)
    for skipped in row.get("skipped") or ():
        print(f"  {skipped['text']} stays: {skipped['reason']}  ({skipped['rule']})", file=sys.stderr)


def _omissions(changes: Sequence[Mapping[str, Any]]) -> str:
    """Return the first few spans that a shorter text has left out, on one line."""
    spans = [textwrap.shorten(change["text"], _OMISSION_CHARACTERS, placeholder=" ...") for change in changes]
    shown = ", ".join(f'"{span}"' for span in spans[:_OMISSIONS_SHOWN])
    others = len(spans) - _OMISSIONS_SHOWN
    return f"{shown} and {others} more" if others > 0 else shown


def _show_trace(steps: Sequence[Mapping[str, Any]]) -> None:
    """Print the steps of a search as a table."""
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
