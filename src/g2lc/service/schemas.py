"""The OpenAPI description of a task's route, made from the models of a request, a result and a refusal."""

from dataclasses import fields
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter

from g2lc import limits
from g2lc.result import Result
from g2lc.tasks.registry import columns_of, fields_of
from g2lc.tasks.task import Task

_REFUSALS = {
    400: "The body is not JSON, or the Host header is another machine's",
    401: "The token is missing or wrong",
    413: "The request is past a limit",
    415: "The Content-Type is not JSON",
    422: "A field is wrong or conflicts with another, or the rules hold only in a text that was rejected",
    429: "The queue is full",
    503: "A model cannot be loaded",
}


class Refusal(BaseModel):
    """The body of an answer that is no result."""

    error: str = Field(description="the cause")
    field: str | None = Field(description="the request field to blame, if there is one")
    rejected: str | None = Field(None, description="the nearest text that obeys the rules; the critic rejects it")


def components() -> dict[str, Any]:
    """The schemas that the routes refer to."""
    result = TypeAdapter(Result).json_schema(ref_template="#/components/schemas/{model}")
    result["properties"] = {f.name: result["properties"][f.name] for f in fields(Result) if f.name != "input"}
    return {
        "schemas": {**result.pop("$defs"), "Result": result, "Refusal": Refusal.model_json_schema()},
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    }


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}


def _one_or_many(schema: dict[str, Any]) -> dict[str, Any]:
    return _json({"anyOf": [schema, {"type": "array", "items": schema, "maxItems": limits.REQUEST_ROWS}]})


def operation(task: Task, needs_token: bool) -> dict[str, Any]:
    """The body and the answers of a task's route."""
    described = columns_of(task).model.model_json_schema()["properties"]
    properties = {name: described[name] for name in fields_of(task)}
    refusal, result = ({"$ref": f"#/components/schemas/{name}"} for name in ("Refusal", "Result"))
    good = {"description": "Each row's fields and its result. In a list, a bad row has an `error`"}
    refused = {str(status): {"description": why, **_json(refusal)} for status, why in _REFUSALS.items()}
    return {
        "requestBody": {"required": True, **_one_or_many({"type": "object", "properties": properties})},
        "responses": {"200": good | _one_or_many(result), **refused},
        "security": [{"token": []}] if needs_token else [],
    }
