"""The pydantic types of a request's fields. Each also takes its value as text, as a table's cell holds it."""

import enum
import reprlib
from typing import Annotated

from pydantic import (
    BeforeValidator,
    Field,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from g2lc.data.io.glossaries import glossary_of
from g2lc.errors import LimitError, RequestError
from g2lc.glossary.glossary import Glossary
from g2lc.support import limits
from g2lc.text.cells import literal_list, read_number, read_share
from g2lc.text.phrases import check_count, read_avoid, read_keywords, read_long_text, read_phrase, read_text

LONG_SOURCE = "long_source"  # the key, in a validation's context, that lets the source be a whole document


class Kind(enum.Enum):
    """What a field holds. It decides the field's flag, and its control on the page."""

    TEXT = enum.auto()
    TEXTS = enum.auto()
    LABEL = enum.auto()
    PHRASES = enum.auto()
    SWITCH = enum.auto()
    WHOLE_NUMBER = enum.auto()
    SHARE = enum.auto()
    GLOSSARY = enum.auto()


def as_request_error(error: ValidationError) -> RequestError:
    """Return the first fault that pydantic found, in the words of the validator and with the name of its field."""
    fault = error.errors()[0]
    cause = fault.get("ctx", {}).get("error", fault["msg"])
    field = str(fault["loc"][0])
    if isinstance(cause, LimitError):
        return LimitError(str(cause), field)
    return RequestError(str(cause), field)


def _must_be(expected: str, value: object, info: ValidationInfo) -> str:
    """Return the message for a value of the wrong kind."""
    return f"{info.field_name} must be {expected}, not {reprlib.repr(value)}"


def whole_number(low: int, high: int = 1_000_000) -> BeforeValidator:
    """Return a validator of a whole number from `low` to `high`, such as 1000, "1,000" or "1000.0"."""
    expected = f"a whole number from {low} to {high:,}"

    def validate(value: object, info: ValidationInfo) -> int:
        number = read_number(str(value))
        if number is not None and number > high:
            raise LimitError(_must_be(expected, value, info))
        if number is None or number < low or number != int(number):
            raise RequestError(_must_be(expected, value, info))
        return int(number)

    return BeforeValidator(validate, json_schema_input_type=Annotated[int, Field(ge=low, le=high)])


def _share(value: object, info: ValidationInfo) -> float:
    share = read_share(str(value))
    if share is None:
        raise RequestError(_must_be("a number from 0 to 1", value, info))
    return share


def _switch(value: object, read_bool: ValidatorFunctionWrapHandler, info: ValidationInfo) -> bool:
    text = str(value).strip().removesuffix(".0")  # pandas writes 1.0 in a column that has empty cells
    try:
        return read_bool(text)
    except ValidationError:
        raise RequestError(_must_be("true or false", value, info)) from None


def _text(value: object, info: ValidationInfo) -> str:
    return read_text(value, str(info.field_name))


def _source(value: object, info: ValidationInfo) -> str:
    if info.context and info.context.get(LONG_SOURCE):
        return read_long_text(value, str(info.field_name))
    text = _text(value, info)
    check_count(f"words in {info.field_name}", len(text.split()), limits.SOURCE_WORDS)
    return text


def _affix(value: object, info: ValidationInfo) -> str:
    text = _text(value, info)
    check_count(f"words in {info.field_name}", len(text.split()), limits.SENTENCE_WORDS)
    return text.strip()


def _texts(value: object, info: ValidationInfo) -> tuple[str, ...]:
    """Return the texts of a list, less blank ones. A string is one text, unless it spells out a list of strings."""
    name = str(info.field_name)
    if isinstance(value, str):
        value = _texts_in_cell(value)
    if not isinstance(value, list | tuple) or not all(isinstance(text, str | None) for text in value):
        raise RequestError(_must_be("a text or a list of texts", value, info))
    check_count(name, len(value), limits.DRAFTS)
    texts = [read_text(text, name).strip() for text in value if text]
    for text in texts:
        check_count(f"words in one of the {name}", len(text.split()), limits.SOURCE_WORDS)
    return tuple(text for text in dict.fromkeys(texts) if text)


def _texts_in_cell(cell: str) -> list[str]:
    """Return the strings of a list in JSON or as pandas writes it. Any other cell is one text."""
    items = literal_list(cell.strip()) if cell.lstrip().startswith("[") else None
    if items is None or not all(isinstance(item, str) for item in items):
        return [cell]
    return items


def _label(value: object, info: ValidationInfo) -> object:
    """Return a label, or a function as it is. No text is ever taken for a function, so a row cannot name code."""
    return value if callable(value) else read_phrase(value, str(info.field_name))


def _glossary(value: object) -> Glossary:
    if isinstance(value, Glossary):
        return value
    return glossary_of(value)


# What JSON may hold for a field, as the service's schema describes it.
_PhrasesInput = str | list[str | list[str]]
_GlossaryInput = dict[str, str | list[str] | None] | str
_ShareInput = Annotated[float, Field(ge=0, le=1)]

Text = Annotated[str, Kind.TEXT, BeforeValidator(_text)]
Texts = Annotated[tuple[str, ...], Kind.TEXTS, BeforeValidator(_texts, json_schema_input_type=str | list[str])]
Source = Annotated[str, Kind.TEXT, BeforeValidator(_source)]
Affix = Annotated[str, Kind.TEXT, BeforeValidator(_affix)]
Label = Annotated[str, Kind.LABEL, PlainValidator(_label, json_schema_input_type=str)]
Switch = Annotated[bool, Kind.SWITCH, WrapValidator(_switch)]
WholeNumber = Annotated[int, Kind.WHOLE_NUMBER]  # each field adds its own `whole_number(low, high)`
UpperBound = Annotated[int | None, Kind.WHOLE_NUMBER, whole_number(1)]
Share = Annotated[float | None, Kind.SHARE, BeforeValidator(_share, json_schema_input_type=_ShareInput)]
Keywords = Annotated[
    tuple[tuple[str, ...], ...], Kind.PHRASES, BeforeValidator(read_keywords, json_schema_input_type=_PhrasesInput)
]
Bans = Annotated[tuple[str, ...], Kind.PHRASES, BeforeValidator(read_avoid, json_schema_input_type=_PhrasesInput)]
Terms = Annotated[Glossary | None, Kind.GLOSSARY, PlainValidator(_glossary, json_schema_input_type=_GlossaryInput)]
