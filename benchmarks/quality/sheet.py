"""The sheet for blind labels: every system's texts, shuffled, with no sign of who wrote which.

A text that several systems wrote is labelled once, and a label stays when the sheet is written again. The labels are
`good`; `bad`, for broken grammar or no sense; `false`, for a changed, added or lost fact; and for a paraphrase `close`,
if it is right but hardly differs. A cut may lose details, but not its main point.
"""

import csv
import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from quality.rows import SETS, Row

LABELS = ("good", "close", "bad", "false")
_SHOWN = ("instruction", "source", "keywords", "avoid", "max_chars")


def _request(row: Row) -> str:
    return json.dumps({name: row[name] for name in _SHOWN if name in row}, ensure_ascii=False)


def item_of(row: Row, field: str = "output") -> str:
    """The name of a row's text on the sheet. Sorting by it shuffles a request's texts."""
    return "t" + hashlib.sha256(f"{_request(row)} {row[field]}".encode()).hexdigest()[:7]


def update(out: Path, results: Mapping[tuple[str, str], list[Row]]) -> dict[str, str]:
    """Add the results' texts to the sheet, the rejected ones too. Gives the labels that it has so far."""
    path, lines = out / "sheet.csv", {}
    if path.exists():
        with path.open(encoding="utf-8-sig", newline="") as file:
            lines = {line["item"]: line for line in csv.DictReader(file)}
    for (name, _), rows in results.items():
        for row in rows if name not in SETS or SETS[name].labelled else ():
            for field in filter(row.get, ("output", "rejected")):
                # The space keeps a spreadsheet from running a text that starts like a formula.
                line = {"set": name, "request": _request(row), "text": f" {row[field]}", "label": ""}
                lines.setdefault(item_of(row, field), {"item": item_of(row, field), **line})
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ("item", "set", "request", "text", "label"))
        writer.writeheader()
        writer.writerows(sorted(lines.values(), key=lambda line: (line["set"], line["request"], line["item"])))
    labels = {item: line["label"].strip().lower() for item, line in lines.items() if line["label"].strip()}
    if unknown := set(labels.values()) - set(LABELS):
        raise SystemExit(f"{path} has the label {min(unknown)!r}; choose from: {', '.join(LABELS)}")
    return labels
