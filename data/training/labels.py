"""What the values in a column of labels say about their pairs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from g2lc.errors import DataError

Meaning = Literal["positive", "negative", "entailment", "neutral", "contradiction", "skip"]


class Verdict(NamedTuple):
    """What a label says about a pair."""

    positive: bool
    symmetric: bool  # whether it holds the other way round too


_POSITIVE = "1 true t yes y positive pos duplicate paraphrase same similar equivalent match".split()
_NEGATIVE = "0 false f no n negative neg different dissimilar mismatch".split()
_NEGATED = "duplicate paraphrase same similar equivalent match".split()
_WORDS = {
    **dict.fromkeys(_POSITIVE, Verdict(True, True)),
    **dict.fromkeys(_NEGATIVE, Verdict(False, True)),
    **{prefix + word: Verdict(False, True) for prefix in ("no", "non", "not") for word in _NEGATED},
    **dict.fromkeys(["entailment", "entails"], Verdict(True, False)),
    **dict.fromkeys(["neutral", "contradiction", "notentailment", "nonentailment"], Verdict(False, False)),
}
_NLI_NUMBERS = {"0": "entailment", "1": "neutral", "2": "contradiction"}  # as in SNLI and MNLI on the hub
_MISSING = {"", "none", "null", "nan", "na", "n/a", "#n/a"}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+|\d+,\d{1,2}|\d,\d{4,})(e[+-]?\d{1,3})?")
_SHOWN_VALUES = 6


def as_number(value: object) -> float | None:
    """Return the number that a cell holds, with a decimal point or a decimal comma, or None."""
    text = str(value).strip().lower().replace("−", "-")
    if _NUMBER.fullmatch(text):
        return float(text.replace(",", "."))
    return None


def normalise(value: object) -> str:
    """Return one spelling for a label: `1` for `+1.0`, `notduplicate` for `Not duplicate`, and "" if it is missing."""
    number = as_number(value)
    if number is not None:
        return str(int(number)) if number.is_integer() else repr(number)
    text = re.sub(r"[\s_-]", "", str(value).lower())
    return "" if text in _MISSING else text


def known_verdict(value: object) -> Verdict | None:
    """Return the verdict of a label such as `1`, `no` or `entailment`, or None for any other value."""
    return _WORDS.get(normalise(value))


def is_label_or_number(value: object) -> bool:
    """Return True if a cell holds a known label or a number."""
    return known_verdict(value) is not None or as_number(value) is not None


@dataclass(frozen=True)
class LabelRules:
    """How labels are read: by the recipe's `data.labels` and `data.threshold`, and otherwise by convention."""

    labels: Mapping[Any, Meaning] | None = None
    threshold: float | None = None

    def verdicts(self, column: str, places: Mapping[str, str], numbered_nli: bool) -> dict[str, Verdict | None]:
        """Return the verdict for each value of a column, or None for a value whose pairs are skipped.

        `places` holds every value of the column, with the place where it first occurs. All are needed at once, since
        `-1` is the negative class beside `1` alone, and marks an unlabelled pair beside other classes.
        If `numbered_nli`, 0, 1 and 2 are the classes of entailment.
        """
        spellings = {value: normalise(value) for value in places}
        meanings = self._meanings(column, {spellings[value]: places[value] for value in places}, numbered_nli)
        verdicts: dict[str, Verdict | None] = {}
        for value, label in spellings.items():
            meaning = meanings.get(label, label)
            if label in meanings and meaning == "skip":
                verdicts[value] = None
            elif meaning in _WORDS:
                verdicts[value] = _WORDS[meaning]
            else:
                raise _unknown_label(column, value, places)
        return verdicts

    def _meanings(self, column: str, places: Mapping[str, str], numbered_nli: bool) -> dict[str, str]:
        """Return a known word, or `skip`, for each label whose meaning depends on the recipe or on the other labels."""
        own = {normalise(label): meaning for label, meaning in (self.labels or {}).items()}
        meanings = {"": "skip", "-1": "skip"}
        labels = set(places) - {""}
        if self.threshold is not None:
            for label in labels:
                score = as_number(label)
                if score is not None:
                    meanings[label] = "positive" if score >= self.threshold else "negative"
        elif labels == {"1", "-1"}:
            meanings["-1"] = "negative"
        elif numbered_nli:
            if "1" in labels - own.keys() and "2" not in labels:
                raise DataError(
                    f"{places['1']}: under premise and hypothesis, with no label 2, {column!r} could mean entailment "
                    "by 0 or by 1; say which in the recipe, as in `data: {labels: {1: entailment, 0: neutral}}`"
                )
            meanings.update(_NLI_NUMBERS)
        # If the recipe gives one number a meaning, convention cannot be trusted for the others.
        if self.threshold is None and any(as_number(label) is not None for label in own.keys() - {"-1"}):
            for label in labels - own.keys() - {"-1"}:
                if as_number(label) is not None:
                    raise DataError(f"{places[label]}: the label {label} is missing from the recipe's `data.labels`")
        return {**meanings, **own}


def _unknown_label(column: str, value: str, places: Mapping[str, str]) -> DataError:
    """Return the error for a label that has no known meaning, with the advice that fits the column's values."""
    present = [label for label in places if normalise(label)]
    numbers = [number for number in map(as_number, present) if number is not None]
    are_classes = len(set(numbers)) <= 3 and all(number.is_integer() for number in numbers)
    if as_number(value) is not None and not are_classes:
        return DataError(
            f"{places[value]}: {column!r} holds scores from {min(numbers):g} to {max(numbers):g}, not labels; give "
            "the lowest score of a paraphrase in the recipe, as `data: {threshold: NUMBER}`"
        )
    shown = ", ".join(repr(label[:30]) for label in present[:_SHOWN_VALUES])
    if len(present) > _SHOWN_VALUES:
        shown += ", ..."
    return DataError(
        f"{places[value]}: the label {value[:60]!r} has no known meaning ({column!r} holds {shown}); use 1 and 0, or "
        "give each label's meaning in the recipe, as in `data: {labels: {A: positive, B: negative, C: skip}}`"
    )
