"""The roles that models play in a run. This module loads nothing heavy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Models:
    """A folder or a Hugging Face name for each role."""

    lm: str | None = None
    backward_lm: str | None = None
    generator: str | None = None
    recognizer: str | None = None
