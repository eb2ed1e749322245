"""The command `g2lc serve`."""

import ipaddress
import os
import socket
import sys
from argparse import Namespace
from typing import Any

from g2lc.cli.flags import run_options
from g2lc.errors import ConfigError
from g2lc.session import Session

TOKEN = "G2LC_TOKEN"


def serve(given: Namespace) -> int:
    """Listen until stopped. All that can be wrong with the address shows before a model is loaded."""
    try:
        import uvicorn

        from g2lc.service.app import make_app
    except ModuleNotFoundError as error:
        raise ConfigError(f"the service needs {error.name}: run `make serve`, or install the extra `serve`") from None
    from g2lc.service.access import Access
    from g2lc.service.worker import Worker

    token = os.environ.get(TOKEN, "").strip()
    try:
        if not 0 <= given.port < 1 << 16:
            raise ConfigError(f"--port must be from 0 to 65535, not {given.port}")
        found = socket.getaddrinfo(given.host or "0.0.0.0", given.port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda one: one[0])  # IPv4 first
        loopback = ipaddress.ip_address(address[0]).is_loopback
        if not (loopback or token):
            raise ConfigError(
                f"other machines can reach {given.host!r}, so set {TOKEN} to a secret for clients to send"
            )
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ConfigError(f"cannot listen on {given.host}, port {given.port}: {cause}") from None
    with listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or an answer's body waits 40 ms for its head
        host, port = listener.getsockname()[:2]
        names = ("localhost", "127.0.0.1", "::1", host, given.host, *given.allow_host)
        worker = Worker(Session(*run_options(given)), given.time_limit)
        # A page that borrows the loopback address has no token, so with one any name will do.
        app = make_app(worker, Access(token, () if token else [name.lower() for name in names]))

        class Server(uvicorn.Server):
            def handle_exit(self, *given: Any) -> None:
                """Open requests get their answer now, or the server would wait for them and then cut them off."""
                worker.close()
                super().handle_exit(*given)
                self.force_exit = False

        print(f"g2lc: listening on http://{f'[{host}]' if ':' in host else host}:{port}", file=sys.stderr, flush=True)
        config = uvicorn.Config(app, log_level="warning", server_header=False, ws="none", timeout_graceful_shutdown=5)
        Server(config).run([listener])
    return 0
