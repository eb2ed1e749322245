"""What an editor saw before a step, for the trace."""

from collections.abc import Sequence
from typing import NamedTuple

from g2lc.text.sentence import Sentence


class Sight(NamedTuple):
    """The places that an editor picked, and each word's signals.

    The `origin` is the draft that it edited, if that is not the one that it held.
    """

    places: Sequence[int] = ()
    gradient: Sequence[float] = ()
    surprisal: Sequence[float] = ()
    origin: Sentence | None = None


def as_traced(signals: Sequence[float]) -> tuple[float, ...] | None:
    """Return a signal of each word as a trace holds it: rounded, or None if it was not computed."""
    if not any(signals):
        return None
    return tuple(round(value, 2) for value in signals)
