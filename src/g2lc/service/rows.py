"""The rows of an HTTP request: which fields they may have, and what a bad one is told."""

from dataclasses import fields, replace
from typing import Any

from g2lc.data.io.row import Row
from g2lc.engine.pairs import VerifiedRow, plain_name, read_pair
from g2lc.engine.reading import RequestReader
from g2lc.errors import G2LCError, LimitError, RejectedError, RequestError, TimeLimitError
from g2lc.meaning.rewrite import Rewrite
from g2lc.models.roles import Models
from g2lc.recipe import Recipe
from g2lc.request import Request
from g2lc.result import OUTPUT_FIELDS, Result, Verification
from g2lc.service.access import RefusalError

# They would pass through as any column does, but whoever sends one expects it to work.
_SETTINGS = {field.name for kind in (Recipe, Models) for field in fields(kind)} - {"task", "batch", *OUTPUT_FIELDS}
_SETTINGS |= {"model", "classifier", "config", "recipe", "steps", "input", "accelerator", "server"}
_OWN_FAULT = "the service failed on this row; its log says why"


def read_request(row: Row, recipe: Recipe) -> Request | RequestError:
    """Return a row's request, or what is wrong with it."""
    try:
        _check(row)
        return RequestReader(recipe, {}).read(row.fields)
    except RequestError as error:
        return error


def read_rewrite(row: Row) -> Rewrite | RequestError:
    """Return a row's pair to verify, or what is wrong with it. Its `output` may be named `text`, as in Python."""
    names = set(map(plain_name, row.fields))
    try:
        _check(row)
        return read_pair(row.fields, text_field="text" if "text" in names and "output" not in names else "output")
    except RequestError as error:
        return error


def _check(row: Row) -> None:
    """Raise `RequestError` for a row that could not be read, or that tries to choose a setting."""
    if row.error:
        raise RequestError(row.error)
    for name in row.fields:
        if name.strip().lower().replace("-", "_") in _SETTINGS:
            raise RequestError(f"a request cannot set {name!r}: that is chosen when the service is started", name)


def verified_row(row: Row, outcome: Verification | Exception) -> dict[str, Any]:
    """Return a pair's output row, as the command gives it."""
    if isinstance(outcome, Exception):
        outcome = G2LCError(_failure(outcome).error)
    return VerifiedRow.of(row.as_written(), outcome).to_row()


def output_row(row: Row, outcome: Result | Exception, recipe: Recipe) -> dict[str, Any]:
    """Return a row's output row, as the command gives it."""
    result = outcome if isinstance(outcome, Result) else replace(_failure(outcome), method=recipe.method)
    return replace(result, input=row.fields).to_row()


def refusal(error: Exception, main_field: str) -> RefusalError:
    """Return the answer to a request of one row that has failed."""
    if isinstance(error, TimeLimitError):
        return RefusalError(504, str(error))
    if not isinstance(error, G2LCError):
        return RefusalError(500, _OWN_FAULT)
    if not isinstance(error, RequestError):
        return RefusalError(503, str(error))
    refused = RefusalError(413 if isinstance(error, LimitError) else 422, str(error), error.field or main_field)
    if isinstance(error, RejectedError):
        return replace(refused, rejected=error.rejected, meaning_changes=error.meaning_changes)
    return refused


def _failure(error: Exception) -> Result:
    """Return the result of a row that failed. A client is not told the details of a fault in the service."""
    if isinstance(error, G2LCError):
        return Result.of_error(error)
    return Result(error=_OWN_FAULT)
