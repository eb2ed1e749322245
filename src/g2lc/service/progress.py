"""What the service is doing for one request, and the stream of lines that tells its client."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any, Literal

from pydantic import BaseModel, Field
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from g2lc.data.io.json_values import to_json

JSON_LINES = "application/x-ndjson"
_SECONDS_BETWEEN_LINES = 0.25
_UNBUFFERED = {"Cache-Control": "no-store", "X-Accel-Buffering": "no"}  # or a proxy would hold the lines back

Stage = Literal["waiting", "downloading", "loading", "checking", "searching"]


class Progress(BaseModel):
    """The state of one request. It holds no text, and of other requests only their number."""

    stage: Stage = Field(description="`checking` is the work on a row before any search")
    seconds: float = Field(default=0, description="since the request was accepted")
    other_rows: int = Field(description="how many other rows the service has in hand")
    download_bytes: int | None = Field(default=None, description="the size of the download, while `downloading`")
    sentences: int | None = Field(default=None, description="how many sentences need a search")
    sentences_done: int | None = Field(default=None, description="how many of those have been searched")
    drafts: int | None = Field(default=None, description="how many different drafts the models have scored so far")


class ProgressStream(StreamingResponse):
    """Sends a line of progress now and then until the work is done, and then a line with the answer.

    `last_line` makes that line of the work's result. If the client goes, the work is cancelled.
    """

    def __init__(
        self,
        work: asyncio.Future[Any],
        progress: Callable[[], Progress],
        last_line: Callable[[Any], Mapping[str, Any]],
        headers: Mapping[str, str],
    ) -> None:
        self._work = work
        self._progress = progress
        self._last_line = last_line
        self._began = time.monotonic()
        super().__init__(self._lines(), headers={**headers, **_UNBUFFERED}, media_type=JSON_LINES)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._work.cancel()

    async def _lines(self) -> AsyncIterator[str]:
        while True:
            await asyncio.wait([self._work], timeout=_SECONDS_BETWEEN_LINES)
            if self._work.done():
                break
            progress = self._progress()
            progress.seconds = round(time.monotonic() - self._began, 1)
            yield to_json({"progress": progress.model_dump(exclude_none=True)}) + "\n"
        yield to_json(self._last_line(self._work.result())) + "\n"
