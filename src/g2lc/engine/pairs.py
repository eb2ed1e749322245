"""The rows that `verify` reads and gives back. This module loads no model."""

import difflib
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, ValidationInfo

from g2lc.constraints.columns import Columns
from g2lc.data.io.field_types import Source, Switch, as_request_error
from g2lc.data.io.layouts import NOTES, VERDICTS
from g2lc.errors import LimitError, RequestError
from g2lc.meaning.rewrite import Rewrite
from g2lc.result import MeaningChange, Verification
from g2lc.support import limits
from g2lc.text.sentence import count_words
from g2lc.text.splitting import sentence_places


def _in_sentences(text: str, info: ValidationInfo) -> str:
    for number, (start, stop) in enumerate(sentence_places(text), 1):
        words = count_words(text[start:stop])
        if words > limits.SENTENCE_WORDS:
            raise LimitError(
                f"sentence {number} of {info.field_name} is {words:,} words, "
                f"and the limit for one sentence is {limits.SENTENCE_WORDS}"
            )
    return text


_Text = Annotated[Source, AfterValidator(_in_sentences)]


class PairFields(BaseModel):
    """The fields of a pair. A table's cell may hold any of them as text."""

    model_config = ConfigDict(defer_build=True)

    source: _Text = Field("", description="the original text")
    output: _Text = Field("", description="the text that should say the same")
    text: _Text = Field("", description="another name for `output`")
    allow_omissions: Switch = Field(False, description="the text may leave details out, as a summary does")


@dataclass(frozen=True)
class PairColumns(Columns):
    """The columns of a file of pairs. It may come from any system, so no other column is taken for a slip."""

    fields: Sequence[str] = ("source",)
    own: Sequence[str] = ("output", "Output", "OUTPUT")

    def misspelt(self, name: object) -> None:
        return None


def plain_name(column: object) -> str:
    """Return a column's name as a field is spelt: "Allow omissions" is `allow_omissions`."""
    return "_".join(re.sub("[-\u200b\ufeff]", " ", str(column)).lower().split())


def read_pair(row: Mapping[Any, Any], allow_omissions: bool = False, text_field: str = "output") -> Rewrite:
    """Return a row's pair. Raises `RequestError` if a text is missing, is no text, or is past a limit.

    A row's own `allow_omissions` wins over the argument.
    """
    stated = _stated(row, ("source", text_field, "allow_omissions"))
    for name in ("source", text_field):
        if name not in stated:
            is_there = name in map(plain_name, row)
            raise RequestError(f"the {name} is empty" if is_there else f"the row has no {name}", name)
    try:
        checked = PairFields.model_validate({"allow_omissions": allow_omissions, **stated})
    except ValidationError as error:
        raise as_request_error(error) from None
    return Rewrite(checked.source, getattr(checked, text_field), checked.allow_omissions)


def _stated(row: Mapping[Any, Any], names: Sequence[str]) -> dict[str, Any]:
    """Return the row's cells for these fields, without the empty ones."""
    stated = {}
    for column, value in row.items():
        name = plain_name(column)
        if name not in names and difflib.get_close_matches(name[:100], ["allow_omissions"], cutoff=0.85):
            raise RequestError(f"unknown field {column!r}; did you mean 'allow_omissions'?", str(column))
        if name not in names or _is_empty(value):
            continue
        if name in stated:
            raise RequestError(f"the field {name!r} is given twice", name)
        stated[name] = value
    return stated


def _is_empty(value: object) -> bool:
    """Return whether a cell has no value, or no visible character."""
    if isinstance(value, str):
        return not any(character.isprintable() for character in value.strip() if character != " ")
    return value is None or (isinstance(value, float) and math.isnan(value))


@dataclass(frozen=True)
class VerifiedRow:
    """The verdict on one row. If the row could not be checked, `faithful` is None and `error` says why."""

    faithful: bool | None = None
    confidence: float | None = None
    meaning_changes: tuple[MeaningChange, ...] = ()
    error: str | None = None
    input: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, fields: Mapping[str, Any], outcome: Verification | Exception) -> "VerifiedRow":
        """Make the result of a row. One that has no output since its own system failed keeps that system's error."""
        if isinstance(outcome, Verification):
            return cls(outcome.faithful, outcome.confidence, outcome.meaning_changes, input=fields)
        earlier = fields.get("error")
        has_output = any(plain_name(name) == "output" and not _is_empty(value) for name, value in fields.items())
        failed_earlier = isinstance(earlier, str) and bool(earlier.strip()) and not has_output
        return cls(error=earlier if failed_earlier else str(outcome), input=fields)

    def to_row(self) -> dict[str, Any]:
        """Return the input's fields and then the verdict. Only a field that the verdict displaces is renamed."""
        displaced = {*VERDICTS.fields, NOTES}
        earlier = self.input.get("error")
        if self.error in (None, earlier) or _is_empty(earlier):
            displaced.remove("error")
        row = {}
        for name, value in self.input.items():
            if name in displaced:
                while name in self.input:
                    name = f"input_{name}"
            row[name] = value
        row["faithful"] = self.faithful
        row["confidence"] = self.confidence
        row["meaning_changes"] = [asdict(change) for change in self.meaning_changes]
        if self.error is not None:
            row["error"] = self.error
        return row
