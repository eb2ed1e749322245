"""Figures as a table's cells. A system that was not run has a dash."""


def cell(value: float | None, places: int = 2) -> str:
    return "-" if value is None else f"{value:.{places}f}"


def ratio(ours: float | None, peers: float | None) -> str:
    """Our speed over the peer's, from the seconds of each."""
    return cell(peers / ours if ours and peers else None)
