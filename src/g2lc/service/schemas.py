"""The OpenAPI description of a task's route, made from the models of a request, a result and a refusal."""

from collections.abc import Iterable, Sequence
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter

from g2lc.engine.pairs import PairFields, VerifiedRow
from g2lc.request import field_schemas
from g2lc.result import MeaningChange, Result
from g2lc.service.progress import JSON_LINES, Progress
from g2lc.support import limits
from g2lc.tasks.registry import fields_of
from g2lc.tasks.task import Task

_REFUSALS = {
    400: "The body is not JSON, or the Host header is another machine's",
    401: "The token is missing or wrong",
    413: "The request is past a limit",
    415: "The Content-Type is not JSON",
    422: "A field is wrong or conflicts with another, or the rules hold only in a text that was rejected",
    429: "The queue is full",
    503: "A model cannot be loaded, or the service is shutting down",
    504: "The row has used up its time",
}


class Refusal(BaseModel):
    """The body of an answer that is no result."""

    error: str = Field(description="the cause")
    field: str | None = Field(description="the request field to blame, if there is one")
    rejected: str | None = Field(None, description="the nearest text that obeys the rules; it fails a check")
    meaning_changes: Sequence[MeaningChange] | None = Field(None, description="what the rejected text lost or added")


def components() -> dict[str, Any]:
    """Return the schemas that the routes refer to."""
    schemas: dict[str, Any] = {}
    for kind in (Result, VerifiedRow, Refusal, Progress):
        schema = TypeAdapter(kind).json_schema(ref_template="#/components/schemas/{model}")
        schema["properties"].pop("input", None)  # its fields stand in the row itself
        schemas |= schema.pop("$defs", {})
        schemas[kind.__name__] = schema
    return {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}


def _one_or_many(schema: dict[str, Any]) -> dict[str, Any]:
    return _json({"anyOf": [schema, {"type": "array", "items": schema, "maxItems": limits.REQUEST_ROWS}]})


def _row(task: Task) -> dict[str, Any]:
    """Return the schema of one row of a task."""
    schemas = field_schemas()
    return {"type": "object", "properties": {name: schemas[name] for name in fields_of(task)}}


def _pair() -> dict[str, Any]:
    """Return the schema of one row to verify."""
    return {
        "type": "object",
        "properties": PairFields.model_json_schema()["properties"],
        "required": ["source"],
        "anyOf": [{"required": ["output"]}, {"required": ["text"]}],
    }


def _described(
    body: dict[str, Any], good: dict[str, Any], statuses: Iterable[int], needs_token: bool
) -> dict[str, Any]:
    refusal = _json({"$ref": "#/components/schemas/Refusal"})
    return {
        "requestBody": {"required": True, **body},
        "responses": {
            "200": good,
            **{str(status): {"description": _REFUSALS[status], **refusal} for status in statuses},
        },
        "security": [{"token": []}] if needs_token else [],
    }


def operation(task: Task, needs_token: bool) -> dict[str, Any]:
    """Return the body and the answers of a task's route."""
    good = {"description": "Each row's fields and its result. In a list, a bad row has an `error`"}
    results = _one_or_many({"$ref": "#/components/schemas/Result"})
    return _described(_one_or_many(_row(task)), good | results, _REFUSALS, needs_token)


def verify_operation(needs_token: bool) -> dict[str, Any]:
    """Return the body and the answers of the route that checks meaning."""
    good = {"description": "Each row's fields and its verdict. In a list, a bad row has an `error`"}
    verdicts = _one_or_many({"$ref": "#/components/schemas/VerifiedRow"})
    return _described(_one_or_many(_pair()), good | verdicts, _REFUSALS, needs_token)


def stream_operation(task: Task | None, needs_token: bool) -> dict[str, Any]:
    """Return the body and the answers of the route that reports a row's progress. `task` is None for `verify`."""
    row = _row(task) if task else _pair()
    answers = [{"$ref": f"#/components/schemas/{name}"} for name in ("Result" if task else "VerifiedRow", "Refusal")]
    report = {"type": "object", "properties": {"progress": {"$ref": "#/components/schemas/Progress"}}}
    last = {"type": "object", "properties": {"status": {"type": "integer"}, "answer": {"anyOf": answers}}}
    good = {
        "description": "Lines of JSON: any number with `progress`, then one with the plain route's status and answer",
        "content": {JSON_LINES: {"schema": {"anyOf": [report, last]}}},
    }
    return _described(_json(row), good, [status for status in _REFUSALS if status < 500], needs_token)


def rules_operation(task: Task, needs_token: bool) -> dict[str, Any]:
    """Return the body and the answers of the route that lists a row's rules."""
    rule = {"type": "object", "properties": {name: {"type": "string"} for name in ("field", "text")}}
    good = {"description": "Each keyword, ban, entry and other rule", **_json({"type": "array", "items": rule})}
    return _described(_json(_row(task)), good, [status for status in _REFUSALS if status < 429], needs_token)
