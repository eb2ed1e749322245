"""The rows of an HTTP request: which fields they may have, and what a bad one is told."""

from dataclasses import fields, replace
from typing import Any

from g2lc.constraints.request import Request
from g2lc.data.io.row import Row
from g2lc.engine.reading import RequestReader
from g2lc.errors import G2LCError, LimitError, RequestError, TimeLimitError
from g2lc.models.roles import Models
from g2lc.recipe import Recipe
from g2lc.result import OUTPUT_FIELDS, Result
from g2lc.service.access import RefusalError
from g2lc.service.worker import Outcome
from g2lc.tasks.registry import TASKS

# They would pass through as any column does, but whoever sends one expects it to work.
_SETTINGS = {field.name for kind in (Recipe, Models) for field in fields(kind)} - {"task", "batch", *OUTPUT_FIELDS}
_SETTINGS |= {"model", "classifier", "config", "recipe", "steps", "input", "accelerator"}


def read_request(row: Row, recipe: Recipe) -> Request | RequestError:
    """A row's request, or what is wrong with it."""
    try:
        if row.error:
            raise RequestError(row.error)
        for name in row.fields:
            if name.strip().lower().replace("-", "_") in _SETTINGS:
                raise RequestError(f"a request cannot set {name!r}: that is chosen when the service is started", name)
        return RequestReader(recipe, {}).read(row.fields)
    except RequestError as error:
        return error


def output_row(row: Row, outcome: Outcome, recipe: Recipe) -> dict[str, Any]:
    """A row's output row, as the command gives it."""
    result = outcome if isinstance(outcome, Result) else replace(_failure(outcome), method=recipe.method)
    return replace(result, input=row.fields).to_row()


def refusal(error: Exception, recipe: Recipe) -> RefusalError:
    """The answer to a request of one row that has failed."""
    if not isinstance(error, RequestError):
        status = 504 if isinstance(error, TimeLimitError) else 503 if isinstance(error, G2LCError) else 500
        return RefusalError(status, str(_failure(error).error))
    field = error.field or TASKS[recipe.task].main_field
    return RefusalError(
        413 if isinstance(error, LimitError) else 422, str(error), field, rejected=_failure(error).rejected
    )


def _failure(error: Exception) -> Result:
    if isinstance(error, G2LCError):
        return Result.of_error(error)
    return Result(error="the service failed on this row; its log says why")
