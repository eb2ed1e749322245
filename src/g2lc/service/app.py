"""The service's routes."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from functools import partial
from queue import Full
from typing import Any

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
from g2lc.service.rows import output_row, read_request, read_rewrite, refusal, verified_row
from g2lc.service.worker import Worker
from g2lc.support import limits
from g2lc.tasks.registry import TASKS

_POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; frame-ancestors 'none'"
_HEADERS = {"Content-Security-Policy": f"{_POLICY}; img-src data:", "X-Content-Type-Options": "nosniff"}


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
    for name, recipe in worker.recipes.items():
        read = partial(read_request, recipe=recipe)
        answer = _answering(worker, name, TASKS[name].main_field, read, partial(output_row, recipe=recipe))
        app.add_api_route(
            f"/v1/{name}", answer, methods=["POST"], summary=TASKS[name].summary.capitalize(),
            operation_id=name, dependencies=[Depends(access.check_token)],
            openapi_extra=schemas.operation(TASKS[name], bool(access.token)),
        )  # fmt: skip
        app.add_api_route(
            f"/v1/{name}/rules", _listing(recipe), methods=["POST"], operation_id=f"{name}_rules",
            summary="A row's rules as they are understood", dependencies=[Depends(access.check_token)],
            openapi_extra=schemas.rules_operation(TASKS[name], bool(access.token)),
        )  # fmt: skip
    app.add_api_route(
        f"/v1/{VERIFY}",
        _answering(worker, VERIFY, "source", read_rewrite, verified_row),
        methods=["POST"],
        summary="Check that a text says what its source does",
        operation_id=VERIFY,
        dependencies=[Depends(access.check_token)],
        openapi_extra=schemas.verify_operation(bool(access.token)),
    )

    @app.head("/health", include_in_schema=False)
    @app.get("/health", operation_id="health")
    async def health() -> Response:
        """The tasks that are served, and how many rows wait or are being searched."""
        return _json({"status": "ok", "tasks": list(worker.recipes), "rows": worker.held})

    description = to_json(app.openapi() | {"components": schemas.components()}), "application/json"
    for path, file in (page_files(worker.recipes, bool(access.token)) | {"/openapi.json": description}).items():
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
    body = schemas.Refusal(
        error=error.error, field=error.field, rejected=error.rejected, meaning_changes=error.meaning_changes
    )
    return _json(body.model_dump(exclude_defaults=True), error.status, error.headers)


def _answering(
    worker: Worker,
    task: str,
    main_field: str,
    read_row: Callable[[Row], Any],
    write_row: Callable[[Row, Any], dict[str, Any]],
) -> Callable[[Request], Awaitable[Response]]:
    """Return a route's handler. `read_row` gives a row's work or its error, and `write_row` its output row."""

    async def answer(request: Request) -> Response:
        body = await read_json(request)
        values = body if isinstance(body, list) else [body]
        if len(values) > limits.REQUEST_ROWS:
            raise RefusalError(413, f"too many rows: {len(values):,}, and the limit is {limits.REQUEST_ROWS:,}")
        rows = [as_row(value, main_field, Columns()) for value in values]
        read = await run_in_threadpool(lambda: [read_row(row) for row in rows])
        try:
            pending = worker.submit(task, [one for one in read if not isinstance(one, Exception)])
        except Full:
            raise RefusalError(429, "the queue is full; try again soon", None, {"Retry-After": "5"}) from None
        found = iter(await _while_connected(request, asyncio.wrap_future(pending)))
        outcomes = [one if isinstance(one, Exception) else next(found) for one in read]
        if not isinstance(body, list) and isinstance(outcomes[0], Exception):
            raise refusal(outcomes[0], main_field)
        results = [write_row(row, outcome) for row, outcome in zip(rows, outcomes, strict=True)]
        return _json(results if isinstance(body, list) else results[0])

    return answer


def _listing(recipe: Recipe) -> Callable[[Request], Awaitable[Response]]:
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
