"""A request: what one row asks for.

This is the one declaration of its fields. The flags, the page, the service's schema and the reading of rows all
follow from it.
"""

import dataclasses
import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Annotated, Any, NamedTuple

from pydantic import Field, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from g2lc.data.io.field_types import (
    LONG_SOURCE,
    Affix,
    Bans,
    Keywords,
    Kind,
    Label,
    Share,
    Source,
    Switch,
    Terms,
    Text,
    Texts,
    UpperBound,
    WholeNumber,
    as_request_error,
    whole_number,
)
from g2lc.support import limits
from g2lc.text.sentence import Sentence, closing, straightened

_UNSEEDED = ("n_best", "allow_fewer", "glossary", "rules", "format", "drafts")


@dataclass(frozen=True)
class Request:
    """What one row asks for.

    Users may state the fields that have a description, and `validate_fields` checks what they state. The
    constructor checks nothing, since a search copies a request many times.
    """

    source: Annotated[Source, Field(description="the text")] = ""
    # Each keyword is a tuple of alternatives.
    keywords: Annotated[Keywords, Field(description="must occur, as typed: a word, 'a phrase', or 'this|that'")] = ()
    avoid: Annotated[Bans, Field(description="must not occur, in any case: a word, a phrase or a mark")] = ()
    ordered: Annotated[Switch, Field(description="the keywords occur in the order given")] = False
    inflect: Annotated[Switch, Field(description="any inflection counts, for keywords and avoid")] = False
    prefix: Annotated[Affix, Field(description="the result starts with exactly this")] = ""
    suffix: Annotated[Affix, Field(description="the result ends with exactly this")] = ""
    min_words: Annotated[
        WholeNumber, whole_number(0, limits.SOURCE_WORDS), Field(description="at least this many words")
    ] = 0
    max_words: Annotated[UpperBound, Field(description="at most this many words")] = None
    n_best: Annotated[
        WholeNumber, whole_number(1, limits.N_BEST), Field(description="how many different results to give")
    ] = 1
    novelty: Annotated[
        Share, Field(description="how far the wording moves: 0.2 is a word or so, 0.8 a new sentence")
    ] = None
    instruction: Annotated[
        Text, Field(description="what to write about, or how; a wish, for a prompted model. {name} is a row's column")
    ] = ""
    min_chars: Annotated[
        WholeNumber,
        whole_number(0, limits.TEXT_CHARACTERS),
        Field(description="at least this many characters, spaces included"),
    ] = 0
    max_chars: Annotated[UpperBound, Field(description="at most this many characters")] = None
    max_sentences: Annotated[UpperBound, Field(description="at most this many sentences")] = None
    glossary: Annotated[
        Terms, Field(description="terms and their replacements: a table, lines of `a = b`, or a mapping")
    ] = None
    toward: Annotated[
        Label, Field(description="the label that the classifier must give the result; as a flag, also file.py:function")
    ] = ""
    allow_fewer: Annotated[Switch, Field(description="give fewer than --n-best results rather than poor ones")] = False
    drafts: Annotated[
        Texts, Field(description="texts of your own: the best that passes is returned, and else they are repaired")
    ] = ()

    # The task or the run sets the rest.
    kept: tuple[tuple[str, ...], ...] = ()  # more keywords, in any order and never inflected
    writes_freely: bool = False  # the source is to write from, and not to edit
    revises: bool = False  # the source, with its glossary applied, changes only where it must
    summarises: bool = False  # the text says less than the source, and nothing else
    wish: str = ""  # what the writer is told of a function `toward`, which is among the `rules`
    format: str = "text"  # of a source that is a whole file
    rules: tuple[Any, ...] = ()  # a `RequestConstraint` for each of the user's own rules, made for this row

    @cached_property
    def sentence(self) -> Sentence:
        """The source, split into words."""
        return Sentence(self.source.strip())

    @cached_property
    def is_question(self) -> bool:
        """Whether the source ends in a question mark."""
        return "?" in closing(self.sentence.text)

    @property
    def turns_to_a_label(self) -> bool:
        """Whether it revises a text toward a label, so that the meaning is meant to change."""
        return bool(self.toward) and self.revises

    def is_own_text(self, text: str) -> bool:
        """Return whether a text is the source to edit."""
        return not self.writes_freely and text == self.sentence.text

    def seed(self, run_seed: int) -> int:
        """Return a seed that depends on nothing but the run's seed and these fields.

        Fields at their defaults are left out, so that adding a field changes no existing result.
        """
        stated = {}
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if field.name not in _UNSEEDED and value != field.default:
                stated[field.name] = value
        text = json.dumps([run_seed, stated], ensure_ascii=False, sort_keys=True)
        digest = hashlib.sha256(straightened(text).encode()).digest()
        return int.from_bytes(digest[:8])


class RequestField(NamedTuple):
    """A field that users may state, as the command line and the page present it."""

    kind: Kind
    description: str


def _public_fields() -> dict[str, RequestField]:
    """Return the fields of `Request` that have a description, by name."""
    fields = {}
    for name, annotation in Request.__annotations__.items():
        info = FieldInfo.from_annotation(annotation)
        if info.description:
            kind = next(mark for mark in info.metadata if isinstance(mark, Kind))
            fields[name] = RequestField(kind, info.description)
    return fields


FIELDS = _public_fields()


@cache
def _adapter() -> TypeAdapter[Request]:
    """Return pydantic's validator of a request. It is built at its first use."""
    return TypeAdapter(Request)


def validate_fields(stated: Mapping[str, Any], long_source: bool = False) -> dict[str, Any]:
    """Check the fields that a user stated, and return their values as a `Request` holds them.

    Args:
        stated: Values by the names in `FIELDS`.
        long_source: Whether the source may be a whole document.

    Raises:
        RequestError: A value is wrong, or past a limit. The error names its field.
    """
    try:
        request = _adapter().validate_python(stated, context={LONG_SOURCE: long_source})
    except ValidationError as error:
        raise as_request_error(error) from None
    return {name: getattr(request, name) for name in stated}


def field_schemas() -> dict[str, Any]:
    """Return the JSON Schema of each field that users may state, by name."""
    properties = _adapter().json_schema()["properties"]
    schemas = {name: properties[name] for name in FIELDS}
    for schema in schemas.values():
        if schema.get("default") in (None, ""):  # it stands for a field that is left out, and is no value to send
            schema.pop("default", None)
    return schemas
