"""A request's fields: the pydantic model that checks them."""

import re
import reprlib
from itertools import chain
from typing import Annotated, Any, NamedTuple

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    Strict,
    StrictStr,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
)

from g2lc.data.io.glossaries import glossary_of
from g2lc.errors import LimitError, RequestError
from g2lc.glossary.glossary import Glossary
from g2lc.support import limits
from g2lc.text.cells import UNPRINTABLE, is_pattern, read_number, read_share, split_cell, tidied
from g2lc.text.sentence import count_words

_TOO_LARGE = ("less_than_equal", "int_parsing_size", "finite_number")  # pydantic's names


def _must_be(kind: str, subject: str = "{}") -> WrapValidator:
    """A validator that words pydantic's refusal of a value as "FIELD must be KIND, not VALUE"."""

    def validate(value: object, handler: ValidatorFunctionWrapHandler, info: ValidationInfo) -> Any:
        try:
            return handler(value)
        except ValidationError as error:
            refusal = LimitError if error.errors()[0]["type"] in _TOO_LARGE else RequestError
            raise refusal(f"{subject.format(info.field_name)} must be {kind}, not {reprlib.repr(value)}") from None

    return WrapValidator(validate)


def _at_most(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise LimitError(f"too many {what}: {count:,}, and the limit is {limit:,}")


def _number_as_text(value: object) -> object:
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def _text(limit: int, subject: str = "{}") -> Any:
    """The type of a printable text of at most `limit` characters. `subject` is what messages call it."""

    def printable(text: str, info: ValidationInfo) -> str:
        name = subject.format(info.field_name)
        if bad := UNPRINTABLE.search(text):
            raise RequestError(f"{name} holds the unprintable character U+{ord(bad[0]):04X}")
        _at_most(f"characters in {name}", len(text), limit)
        if limit == limits.TEXT_CHARACTERS:  # a document may hold data, such as a picture
            longest = max((len(word) for word in text.split() if "://" not in word), default=0)
            _at_most(f"characters in a word of {name}", longest, limits.PHRASE_CHARACTERS)
        return text

    return Annotated[StrictStr, BeforeValidator(_number_as_text), _must_be("text", subject), AfterValidator(printable)]


def _words_up_to(limit: int) -> AfterValidator:
    def validate(text: str, info: ValidationInfo) -> str:
        _at_most(f"words in {info.field_name}", len(text.split()), limit)
        return text

    return AfterValidator(validate)


def _whole_number(low: int, high: int = 10**6) -> Any:
    """The type of a whole number in these bounds, which a cell may hold as text."""
    bounded = Annotated[int, Field(ge=low, le=high), BeforeValidator(lambda value: read_number(str(value)))]
    return Annotated[bounded, _must_be(f"a whole number from {low} to {high:,}")]


def _tidy_phrase(text: str, info: ValidationInfo) -> str:
    phrase = tidied(text)
    if not phrase:
        raise RequestError(f"{info.field_name} holds an empty item")
    if info.field_name == "avoid" and is_pattern(phrase):
        raise RequestError(f"avoid holds the pattern {phrase[:60]!r}, as only a Vale rule may; list its words")
    _at_most(f"characters in an item of {info.field_name}", len(phrase), limits.PHRASE_CHARACTERS)
    return phrase


def _listed(limit: int) -> BeforeValidator:
    """A validator that makes a list of lists of alternatives, from a list, a cell or a single item."""

    def validate(value: object, info: ValidationInfo) -> list[Any]:
        field = info.field_name
        if isinstance(value, str):
            _at_most(f"characters in {field}", len(value), limits.LINE_CHARACTERS)
            value = split_cell(value, bans=field == "avoid")
        elif isinstance(value, set | frozenset):
            value = sorted(value, key=str)
        items = value if isinstance(value, list | tuple) else [value]
        _at_most(f"items in {field}", len(items), limit)
        groups = [item if isinstance(item, list | tuple) else [item] for item in items]
        for group in groups:
            _at_most(f"alternatives in {field}", len(group), limits.ALTERNATIVES)
            if not group:
                raise RequestError(f"{field} holds an empty list of alternatives")
        return groups

    return BeforeValidator(validate, json_schema_input_type=str | list[str | list[str]])


def _keyword_groups(groups: list[list[str]]) -> tuple[tuple[str, ...], ...]:
    _at_most("words in keywords", sum(max(map(count_words, group)) for group in groups), limits.SENTENCE_WORDS)
    return tuple(tuple(dict.fromkeys(group)) for group in groups)


def _flattened(groups: list[list[str]]) -> tuple[str, ...]:
    parts = (re.split(r"(?<=\w) ?\| ?(?=\w)", phrase) for group in groups for phrase in group)
    return tuple(dict.fromkeys(chain.from_iterable(parts)))


def _glossary(value: object) -> Glossary:
    return value if isinstance(value, Glossary) else glossary_of(value)


def _truth_as_text(value: object) -> str:
    return str(value).strip().removesuffix(".0")


class _Metavar(NamedTuple):
    """What stands for a field's value in `--help`. A switch has None."""

    name: str | None


_Text: Any = Annotated[_text(limits.TEXT_CHARACTERS), _Metavar("TEXT")]
_Document: Any = _text(limits.DOCUMENT_CHARACTERS)
_Affix: Any = Annotated[_Text, _words_up_to(limits.SENTENCE_WORDS), AfterValidator(str.strip)]
_Phrase: Any = Annotated[_text(limits.TEXT_CHARACTERS, "each item of {}"), AfterValidator(_tidy_phrase)]
_Groups: Any = Annotated[list[list[_Phrase]], _Metavar("WORD")]
_Truth: Any = Annotated[bool, BeforeValidator(_truth_as_text), _must_be("true or false"), _Metavar(None)]
_Most: Any = _whole_number(1)
_FewestWords: Any = _whole_number(0, limits.SOURCE_WORDS)
_FewestCharacters: Any = _whole_number(0, limits.TEXT_CHARACTERS)
_Options: Any = _whole_number(1, limits.N_BEST)
_Share: Any = Annotated[
    float,
    Strict(),
    Field(ge=0, le=1),
    BeforeValidator(lambda value: read_share(str(value))),
    _must_be("a number from 0 to 1"),
    _Metavar("0..1"),
]
_Terms: Any = Annotated[
    Any, PlainValidator(_glossary, json_schema_input_type=dict[str, str | list[str] | None] | str), _Metavar("FILE")
]


def _optional(description: str) -> Any:
    """A field that a row may leave out. What then applies is for `Request` to say, so the schema shows no default."""
    return Field(default_factory=lambda: None, description=description)


class RequestFields(BaseModel):
    """The fields that a row may state. A table's cell may hold any of them as text."""

    model_config = ConfigDict(defer_build=True)

    source: Annotated[_Text, _words_up_to(limits.SOURCE_WORDS)] = _optional("the text")
    keywords: Annotated[_Groups, _listed(limits.KEYWORDS), AfterValidator(_keyword_groups)] = _optional(
        "must occur, as typed: a word, 'a phrase', or 'this|that'"
    )
    avoid: Annotated[_Groups, _listed(limits.AVOID), AfterValidator(_flattened)] = _optional(
        "must not occur, in any case: a word, a phrase or a mark"
    )
    ordered: _Truth = _optional("the keywords occur in the order given")
    inflect: _Truth = _optional("any inflection counts, for keywords and avoid")
    prefix: _Affix = _optional("the result starts with exactly this")
    suffix: _Affix = _optional("the result ends with exactly this")
    min_words: _FewestWords = _optional("at least this many words")
    max_words: _Most = _optional("at most this many words")
    n_best: _Options = _optional("how many different results to give")
    novelty: _Share = _optional("how far the wording moves: 0.2 is a word or so, 0.8 a new sentence")
    instruction: _Text = _optional(
        "what to write about, or how; a wish, for a prompted model. {name} is a row's column"
    )
    min_chars: _FewestCharacters = _optional("at least this many characters, spaces included")
    max_chars: _Most = _optional("at most this many characters")
    max_sentences: _Most = _optional("at most this many sentences")
    glossary: _Terms = _optional("terms and their replacements: a table, lines of `a = b`, or a mapping")
    toward: Annotated[_Phrase, _Metavar("LABEL")] = _optional("the label that the classifier must give the result")
    allow_fewer: _Truth = _optional("give fewer than --n-best results rather than poor ones")


class DocumentFields(RequestFields):
    """The fields of a request whose source may be a whole document."""

    source: _Document = _optional("the text")


class Flag(NamedTuple):
    """How the command line and the page present a request field."""

    metavar: str | None  # None for a switch
    help: str


def _flag(field: Any) -> Flag:
    metavar = next((mark.name for mark in field.metadata if isinstance(mark, _Metavar)), "N")
    return Flag(metavar, field.description)


FIELDS = {name: _flag(field) for name, field in RequestFields.model_fields.items()}
