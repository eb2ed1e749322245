"""The HTTP server, which stops without leaving a client waiting or a handler running."""

import asyncio
import socket
from types import FrameType

import uvicorn

from g2lc.service.access import Access
from g2lc.service.app import make_app
from g2lc.service.worker import Worker

_GRACE_SECONDS = 2  # that a client has, once the service stops, to finish sending its request or reading its answer
_LAST_SECONDS = 10  # after which uvicorn cancels any handler that is still running


class Server(uvicorn.Server):
    """Serves a worker's routes until it gets SIGINT or SIGTERM."""

    def __init__(self, worker: Worker, access: Access) -> None:
        config = uvicorn.Config(
            make_app(worker, access),
            log_level="warning",
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=_LAST_SECONDS,
        )
        super().__init__(config)
        self._worker = worker

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Answer the open requests now, or the server would wait for them and then cut them off."""
        self._worker.close()
        super().handle_exit(sig, frame)
        self.force_exit = False  # a second Ctrl-C would skip the shutdown, and end in a traceback

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Shut down, and hang up on any client that stalls."""
        hanging_up = asyncio.get_running_loop().call_later(_GRACE_SECONDS, self._hang_up)
        try:
            await super().shutdown(sockets)
        finally:
            hanging_up.cancel()

    def _hang_up(self) -> None:
        """Close every connection. Its handler then ends as it does when the client leaves."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()
