"""What a search gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from g2lc.errors import G2LCError, RejectedError
from g2lc.text.changes import Change

# rules:      every edit that it could make there breaks a rule
# no_place:   the action has no word to act on there, or the step does nothing on purpose
# no_reverse: no move leads back from the proposal, so Metropolis-Hastings must reject it
# same_word:  the word that was drawn is the one that stands there
# chance:     the draw that decides on acceptance went against the proposal
# worse:      the proposal fails a fixed test, such as the floor or the factors of `cgmh-authors`
Refusal = Literal["rules", "no_place", "no_reverse", "same_word", "chance", "worse"]


@dataclass(frozen=True)
class Step:
    """One step of a search. `loss` and `sentence` are those after it; `position` counts words and marks from 0.

    A text of several sentences is several searches, told apart by `segment`. `evaluations` and `seconds` count from the
    start of each. A step edits the sentence that the one before left, or else its `origin`. `gradient` and `surprisal`
    have a value for each word of that, and `places` are the words that were picked. `proposal` is the sentence that
    was taken, or that came nearest. It has no loss if it was given up half scored.
    """

    step: int
    action: str
    position: int | None
    accepted: bool
    loss: float
    sentence: str
    evaluations: int = 0
    seconds: float = field(default=0.0, compare=False)
    gradient: tuple[float, ...] | None = field(default=None, compare=False)
    proposal: str | None = field(default=None, compare=False)
    proposal_loss: float | None = field(default=None, compare=False)
    surprisal: tuple[float, ...] | None = field(default=None, compare=False)
    critic: float | None = field(default=None, compare=False)  # its probability that the sentence is good, if asked
    violations: tuple[str, ...] = ()  # what bars the sentence. It is then not judged, so its loss lacks that term
    places: tuple[int, ...] = field(default=(), compare=False)
    origin: str | None = None
    segment: int = 0
    refusal: Refusal | None = None  # why a chain editor kept its sentence in this step


@dataclass(frozen=True)
class Alternative:
    """One of the `n_best` results."""

    output: str
    loss: float


@dataclass(frozen=True)
class ReportedViolation:
    """The `text` at character `start` of the source breaks a rule. It is "" if the text as a whole does."""

    start: int
    text: str
    rule: str


@dataclass(frozen=True)
class Skipped(ReportedViolation):
    """A glossary's term that a revision left in the source, and why."""

    reason: str


@dataclass(frozen=True)
class MeaningChange:
    """Words that a text has "lost", at character `start` of the source, or has "added", at that of the text."""

    kind: Literal["lost", "added"]
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Verification:
    """The meaning check's verdict on a text. Its `meaning_changes` are listed with the most suspect first."""

    faithful: bool
    confidence: float  # the probability that the meaning is kept
    meaning_changes: tuple[MeaningChange, ...] = ()


@dataclass(frozen=True)
class Result:
    """The answer to one request. `output` obeys every constraint, or is None, and then `error` says why."""

    output: str | None = None
    loss: float | None = None
    terms: Mapping[str, float] = field(default_factory=dict)
    method: str = ""
    seconds: float = 0.0
    evaluations: int = 0
    alternatives: tuple[Alternative, ...] = ()
    changes: tuple[Change, ...] | None = None  # of a correction or a revision
    trace: tuple[Step, ...] | None = None
    error: str | None = None
    input: Mapping[str, Any] = field(default_factory=dict)
    caveat: str | None = None  # what a reader of a good row should know
    violations: tuple[ReportedViolation, ...] | None = None  # of a check
    rejected: str | None = None  # beside an `error`: the nearest text that obeys the rules, which the critic rejects
    skipped: tuple[Skipped, ...] | None = None  # of a revision
    meaning_changes: tuple[MeaningChange, ...] = ()  # why a text is `rejected`, or what a shorter `output` leaves out

    @classmethod
    def of_error(cls, error: G2LCError) -> "Result":
        """The result of a row that ended in this error."""
        if isinstance(error, RejectedError):
            return cls(error=str(error), rejected=error.rejected, meaning_changes=error.meaning_changes, **error.spent)
        return cls(error=str(error), **error.spent)

    def to_row(self) -> dict[str, Any]:
        """The input's fields, then ours."""
        row = passed_through(self.input)
        row |= {name: getattr(self, name) for name in OUTPUT_FIELDS[:6]}
        for name in ("alternatives", "changes", "skipped", "trace", "violations", "meaning_changes"):
            items = getattr(self, name)
            if items is not None:
                row[name] = [{k: v for k, v in vars(item).items() if k != "rule" or v} for item in items]
        notes = {"error": self.error, "rejected": self.rejected, "caveat": self.caveat}
        return row | {name: text for name, text in notes.items() if text is not None}


def passed_through(fields: Mapping[str, Any]) -> dict[str, Any]:
    """An input's fields as they stand in its output row: one with a name of ours becomes `input_NAME`."""
    row = {}
    for name, value in fields.items():
        if name in OUTPUT_FIELDS:
            name = f"input_{name}"
            while name in fields:
                name = f"input_{name}"
        row[name] = value
    return row


OUTPUT_FIELDS = (
    "output",
    "loss",
    "terms",
    "method",
    "seconds",
    "evaluations",
    "alternatives",
    "changes",
    "skipped",
    "trace",
    "error",
    "rejected",
    "caveat",
    "violations",
    "meaning_changes",
)
