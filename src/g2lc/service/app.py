"""The service's routes."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from queue import Full
from typing import Any, NamedTuple

from fastapi import Depends, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from g2lc import __version__
from g2lc.constraints.columns import Columns
from g2lc.constraints.listing import listed
from g2lc.data.io.json_values import to_json
from g2lc.data.io.row import Row, as_row
from g2lc.recipe import VERIFY, Recipe
from g2lc.service import schemas
from g2lc.service.access import Access, RefusalError, read_json
from g2lc.service.page import page_files
from g2lc.service.progress import ProgressStream
from g2lc.service.rows import output_row, read_request, read_rewrite, refusal, verified_row
from g2lc.service.worker import Job, Outcome, Worker
from g2lc.support import limits
from g2lc.tasks.registry import TASKS

_POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; frame-ancestors 'none'"
_HEADERS = {"Content-Security-Policy": f"{_POLICY}; img-src data:", "X-Content-Type-Options": "nosniff"}
_Handler = Callable[[Request], Awaitable[Response]]


class _Rows(NamedTuple):
    """How the routes of a task read and write its rows."""

    task: str
    main_field: str
    read: Callable[[Row], Any]  # gives a row's work, or its error
    write: Callable[[Row, Any], dict[str, Any]]  # gives its output row


def make_app(worker: Worker, access: Access) -> FastAPI:
    """An ASGI application with a route for each of the worker's tasks and for `verify`. It stops the worker."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        yield
        await run_in_threadpool(worker.stop)

    # FastAPI's own pages load their scripts from the network.
    app = FastAPI(
        title="g2lc", version=__version__, docs_url=None, redoc_url=None, openapi_url=None, lifespan=lifespan,
        dependencies=[Depends(access.check_host)],
        exception_handlers=dict.fromkeys((RefusalError, HTTPException, ClientDisconnect), _refuse),
    )  # fmt: skip
    needs_token = bool(access.token)

    def add_route(path: str, handler: _Handler, summary: str, operation: dict[str, Any]) -> None:
        app.add_api_route(
            f"/v1/{path}",
            handler,
            methods=["POST"],
            summary=summary,
            operation_id=path.replace("/", "_"),
            dependencies=[Depends(access.check_token)],
            openapi_extra=operation,
        )

    streamed = "One row's progress, and then its answer"
    for name, recipe in worker.recipes.items():
        task = TASKS[name]
        rows = _Rows(name, task.main_field, partial(read_request, recipe=recipe), partial(output_row, recipe=recipe))
        add_route(name, _answering(worker, rows), task.summary.capitalize(), schemas.operation(task, needs_token))
        add_route(f"{name}/stream", _streaming(worker, rows), streamed, schemas.stream_operation(task, needs_token))
        understood = "A row's rules as they are understood"
        add_route(f"{name}/rules", _listing(recipe), understood, schemas.rules_operation(task, needs_token))
    pairs = _Rows(VERIFY, "source", read_rewrite, verified_row)
    checked = "Check that a text says what its source does"
    add_route(VERIFY, _answering(worker, pairs), checked, schemas.verify_operation(needs_token))
    add_route(f"{VERIFY}/stream", _streaming(worker, pairs), streamed, schemas.stream_operation(None, needs_token))

    @app.head("/health", include_in_schema=False)
    @app.get("/health", operation_id="health")
    async def health() -> Response:
        """The tasks that are served, and how many rows wait or are being searched."""
        return _json({"status": "ok", "tasks": list(worker.recipes), "rows": worker.held})

    description = to_json(app.openapi() | {"components": schemas.components()}), "application/json"
    for path, file in (page_files(worker.labels, needs_token) | {"/openapi.json": description}).items():
        app.add_api_route(path, _serving(*file), methods=["GET", "HEAD"], include_in_schema=False)
    return app


def _json(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(to_json(value), status, _HEADERS | dict(headers or {}), "application/json")


def _serving(content: str, kind: str) -> Callable[[], Awaitable[Response]]:
    async def serve() -> Response:
        return Response(content, headers=_HEADERS, media_type=kind)

    return serve


async def _refuse(request: Request, error: Any) -> Response:
    if isinstance(error, HTTPException):
        error = RefusalError(error.status_code, f"{error.detail}: see /openapi.json", None, error.headers)
    elif isinstance(error, ClientDisconnect):
        error = RefusalError(400, "the client has gone")
    return _json(_refusal_body(error), error.status, error.headers)


def _refusal_body(error: RefusalError) -> dict[str, Any]:
    body = schemas.Refusal(
        error=error.error, field=error.field, rejected=error.rejected, meaning_changes=error.meaning_changes
    )
    return body.model_dump(exclude_defaults=True)


def _submit(worker: Worker, task: str, work: Sequence[Any]) -> Job:
    try:
        return worker.submit(task, work)
    except Full:
        raise RefusalError(429, "the queue is full; try again soon", None, {"Retry-After": "5"}) from None


def _answering(worker: Worker, kind: _Rows) -> _Handler:
    """Return the handler of the route that answers a row, or a list of rows."""

    async def answer(request: Request) -> Response:
        body = await read_json(request)
        values = body if isinstance(body, list) else [body]
        if len(values) > limits.REQUEST_ROWS:
            raise RefusalError(413, f"too many rows: {len(values):,}, and the limit is {limits.REQUEST_ROWS:,}")
        rows = [as_row(value, kind.main_field, Columns()) for value in values]
        read = await run_in_threadpool(lambda: [kind.read(row) for row in rows])
        job = _submit(worker, kind.task, [one for one in read if not isinstance(one, Exception)])
        found = iter(await _while_connected(request, asyncio.wrap_future(job)))
        outcomes = [one if isinstance(one, Exception) else next(found) for one in read]
        if not isinstance(body, list) and isinstance(outcomes[0], Exception):
            raise refusal(outcomes[0], kind.main_field)
        results = [kind.write(row, outcome) for row, outcome in zip(rows, outcomes, strict=True)]
        return _json(results if isinstance(body, list) else results[0])

    return answer


def _streaming(worker: Worker, kind: _Rows) -> _Handler:
    """Return the handler of the route that reports one row's progress, and then its answer.

    Progress travels in the request's own response, so no other client can ask for it.
    """

    def last_line(row: Row, outcomes: Sequence[Outcome]) -> dict[str, Any]:
        (outcome,) = outcomes
        if isinstance(outcome, Exception):
            refused = refusal(outcome, kind.main_field)
            return {"status": refused.status, "answer": _refusal_body(refused)}
        return {"status": 200, "answer": kind.write(row, outcome)}

    async def answer(request: Request) -> Response:
        body = await read_json(request)
        if isinstance(body, list):
            raise RefusalError(400, f"a stream is for one row; send a list to /v1/{kind.task}")
        row = as_row(body, kind.main_field, Columns())
        work = await run_in_threadpool(kind.read, row)
        if isinstance(work, Exception):
            raise refusal(work, kind.main_field)
        job = _submit(worker, kind.task, [work])
        progress = partial(worker.progress, job)
        return ProgressStream(asyncio.wrap_future(job), progress, partial(last_line, row), _HEADERS)

    return answer


def _listing(recipe: Recipe) -> _Handler:
    """Return the handler of the route that lists a row's rules."""
    main_field = TASKS[recipe.task].main_field

    def rules(row: Row) -> Response:
        request = read_request(row, recipe)
        if isinstance(request, Exception):
            raise refusal(request, main_field)
        return _json([{"field": rule.field, "text": rule.text} for rule in listed(request)])

    async def answer(request: Request) -> Response:
        row = as_row(await read_json(request), main_field, Columns())
        return await run_in_threadpool(rules, row)

    return answer


async def _while_connected(request: Request, work: asyncio.Future[Any]) -> Any:
    """The work's result. It is called off if the client goes, which is all that can come after the body."""
    gone = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
        if not work.done():
            raise ClientDisconnect
        return work.result()
    finally:
        gone.cancel()
        work.cancel()
