"""Reads from a labelled run of `make quality` how many of each system's rows got a good output."""

import csv
import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from quality.rows import SETS
from quality.sheet import LABELS, item_of

from g2lc.errors import DataError
from speed.works import WORKS

GoodShares = Mapping[tuple[str, str], float]  # by work and system, from 0 to 1


def _read_labels(folder: Path) -> dict[str, str]:
    """Return the label of each item on the sheet that has one."""
    path = folder / "sheet.csv"
    if not path.is_file():
        raise DataError(f"there is no {path}; --quality takes a folder of `make quality`, such as runs/quality/test")
    labels = {}
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        lines = csv.DictReader(file, restval="")
        if not {"item", "label"} <= set(lines.fieldnames or ()):
            raise DataError(f"{path} needs the columns item and label")
        for line in lines:
            label = line["label"].strip().lower()
            if label and label not in LABELS:
                raise DataError(f"{path}:{lines.line_num} has the label {label!r}; choose from: {', '.join(LABELS)}")
            if label:
                labels[line["item"]] = label
    return labels


def _read_items(path: Path) -> list[str | None]:
    """Return the name on the sheet of each row's output, or None for a row that has no output."""
    items = []
    for number, line in enumerate(path.read_bytes().splitlines(), start=1):
        try:
            row = json.loads(line)
            items.append(item_of(row) if row["output"] else None)
        except (ValueError, KeyError, TypeError) as error:
            raise DataError(f"{path}:{number} is not a result of `make quality`") from error
    return items


def _good_share(path: Path, labels: Mapping[str, str]) -> float | None:
    """Return the share of the file's rows that have a good output, or None unless all outputs have a label."""
    items = _read_items(path) if path.exists() else []
    if not items:
        return None
    unlabelled = sum(item is not None and item not in labels for item in items)
    if unlabelled:
        print(f"{path} is left out, since {unlabelled} of its outputs have no label", file=sys.stderr)
        return None
    return sum(item is not None and labels[item] == "good" for item in items) / len(items)


def read_good_shares(folder: Path, works: Sequence[str], systems: Sequence[str]) -> GoodShares:
    """Return each system's share of good rows, for the works whose sets are all labelled.

    A work's sets count alike, since its timed rows are taken from them in turn. The server has the peer's share.
    """
    labels = _read_labels(folder)
    shares = {}
    for work in works:
        sets = WORKS[work].sets
        if not all(SETS[name].labelled for name in sets):
            continue
        for system in systems:
            writer = "peer" if system == "server" else system
            by_set = [_good_share(folder / f"{name}.{writer}.jsonl", labels) for name in sets]
            if None not in by_set:
                shares[work, system] = fmean(by_set)
    return shares
