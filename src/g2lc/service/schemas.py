"""The OpenAPI description of a task's route, made from the request's fields and the result's."""

from dataclasses import fields
from typing import Any

from pydantic import TypeAdapter

from g2lc import limits
from g2lc.constraints.fields import FIELDS
from g2lc.result import Result
from g2lc.tasks.registry import fields_of
from g2lc.tasks.task import Task

_TEXT: dict[str, Any] = {"type": "string"}
_TEXTS = {"anyOf": [_TEXT, {"type": "array", "items": _TEXT}]}
_BY_METAVAR: dict[str | None, dict[str, Any]] = {
    None: {"type": "boolean"},
    "N": {"type": "integer", "minimum": 0},
    "0..1": {"type": "number", "minimum": 0, "maximum": 1},
    "WORD": {"anyOf": [_TEXT, {"type": "array", "items": _TEXTS}]},
    "FILE": {"type": "object", "additionalProperties": {"anyOf": [*_TEXTS["anyOf"], {"type": "null"}]}},
}
_REFUSALS = {
    400: "The body is not JSON, or the Host header is another machine's",
    401: "The token is missing or wrong",
    413: "The request is past a limit",
    415: "The Content-Type is not JSON",
    422: "A field is wrong, or conflicts with another",
    429: "The queue is full",
    503: "A model cannot be loaded",
}


def components() -> dict[str, Any]:
    """The schemas that the routes refer to."""
    result = TypeAdapter(Result).json_schema(ref_template="#/components/schemas/{model}")
    result["properties"] = {f.name: result["properties"][f.name] for f in fields(Result) if f.name != "input"}
    refusal = {"type": "object", "properties": {"error": _TEXT, "field": {"type": ["string", "null"]}}}
    return {
        "schemas": {**result.pop("$defs"), "Result": result, "Refusal": refusal},
        "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
    }


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}


def _one_or_many(schema: dict[str, Any]) -> dict[str, Any]:
    return _json({"anyOf": [schema, {"type": "array", "items": schema, "maxItems": limits.REQUEST_ROWS}]})


def operation(task: Task, needs_token: bool) -> dict[str, Any]:
    """The body and the answers of a task's route."""
    own = {name: FIELDS[name] for name in fields_of(task)}
    properties = {name: _BY_METAVAR.get(f.metavar, _TEXT) | {"description": f.help} for name, f in own.items()}
    refusal, result = ({"$ref": f"#/components/schemas/{name}"} for name in ("Refusal", "Result"))
    good = {"description": "Each row's fields and its result. In a list, a bad row has an `error`"}
    refused = {str(status): {"description": why, **_json(refusal)} for status, why in _REFUSALS.items()}
    return {
        "requestBody": {"required": True, **_one_or_many({"type": "object", "properties": properties})},
        "responses": {"200": good | _one_or_many(result), **refused},
        "security": [{"token": []}] if needs_token else [],
    }
