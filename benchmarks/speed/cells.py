"""Figures as a table's cells. A system that was not run has a dash."""

import math


def cell(value: float | None, places: int = 2) -> str:
    return "-" if value is None else f"{value:.{places}f}"


def ratio(ours: float | None, peers: float | None) -> str:
    """Return our speed over a peer's, from the seconds of each, or a dash unless both are known and finite."""
    if not ours or not peers or math.inf in (ours, peers):
        return cell(None)
    return cell(peers / ours)
