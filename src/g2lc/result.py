"""What a search gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from g2lc.errors import G2LCError, RejectedError, WriterError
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
    """Words by which a text's meaning differs from its source's.

    Attributes:
        kind: "lost" for words of the source, or "added" for words of the text.
        text: The words.
        start: Their character offset, in the source if they were lost and in the text if they were added.
    """

    kind: Literal["lost", "added"]
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Verification:
    """The meaning check's verdict on a text.

    Attributes:
        faithful: Whether the text says what its source does.
        confidence: The probability that the meaning is kept.
        meaning_changes: The words that were lost or added, the most suspect first.
    """

    faithful: bool
    confidence: float
    meaning_changes: tuple[MeaningChange, ...] = ()


@dataclass(frozen=True)
class Result:
    """The answer to one request.

    Attributes:
        output: The text, which obeys every constraint. It is None if the row failed, and then `error` says why.
        loss: The objective's value for the text. Lower is better.
        terms: Each term's part of the loss, by name.
        method: The search method.
        seconds: The time that the row took.
        evaluations: How many texts were scored.
        alternatives: The `n_best` texts with their losses, the best first.
        changes: The edits of a correction or a revision.
        trace: The steps of the search, if they were asked for.
        error: Why there is no output.
        input: The row's own fields.
        caveat: What a reader of a good row should know.
        violations: Where the source breaks a rule, for `revise --check`.
        rejected: Beside an `error`, the nearest text that obeys the rules but fails a check.
        skipped: The glossary's terms that a revision left, and why.
        meaning_changes: Why a text was `rejected`, or what a shorter `output` leaves out.
        retryable: Whether the `error` is a fault of the user's server or function, so that another try may succeed.
    """

    output: str | None = None
    loss: float | None = None
    terms: Mapping[str, float] = field(default_factory=dict)
    method: str = ""
    seconds: float = 0.0
    evaluations: int = 0
    alternatives: tuple[Alternative, ...] = ()
    changes: tuple[Change, ...] | None = None
    trace: tuple[Step, ...] | None = None
    error: str | None = None
    input: Mapping[str, Any] = field(default_factory=dict)
    caveat: str | None = None
    violations: tuple[ReportedViolation, ...] | None = None
    rejected: str | None = None
    skipped: tuple[Skipped, ...] | None = None
    meaning_changes: tuple[MeaningChange, ...] = ()
    retryable: bool = False

    @classmethod
    def of_error(cls, error: G2LCError) -> "Result":
        """Return the result of a row that ended in this error."""
        if isinstance(error, RejectedError):
            return cls(error=str(error), rejected=error.rejected, meaning_changes=error.meaning_changes, **error.spent)
        return cls(error=str(error), retryable=isinstance(error, WriterError), **error.spent)

    def to_row(self) -> dict[str, Any]:
        """Return the result as a row of an output file: the input's fields, and then ours, as plain values."""
        row = passed_through(self.input)
        for name in ("output", "loss", "terms", "method", "seconds", "evaluations"):
            row[name] = getattr(self, name)
        for name in ("alternatives", "changes", "skipped", "trace", "violations", "meaning_changes"):
            items = getattr(self, name)
            if items is not None:
                row[name] = [_item_fields(item) for item in items]
        for name in ("error", "rejected", "caveat"):
            if getattr(self, name) is not None:
                row[name] = getattr(self, name)
        return row


def _item_fields(item: object) -> dict[str, Any]:
    """Return the fields of an item in one of a result's lists, without an empty `rule`."""
    return {name: value for name, value in vars(item).items() if name != "rule" or value}


def passed_through(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Return an input's fields as they stand in its output row. One with a name of ours becomes `input_NAME`."""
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
