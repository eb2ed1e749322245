"""The command `g2lc serve`."""

import ipaddress
import os
import socket
import sys
from argparse import Namespace

from g2lc.cli.flags import run_options
from g2lc.errors import ConfigError
from g2lc.session import Session

TOKEN = "G2LC_TOKEN"
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


def serve(given: Namespace) -> int:
    """Listen until stopped. All that can be wrong with the address shows before a model is loaded."""
    try:
        from g2lc.service.server import Server
    except ModuleNotFoundError as error:
        raise ConfigError(f"the service needs {error.name}: run `make serve`, or install the extra `serve`") from None
    from g2lc.service.access import Access
    from g2lc.service.worker import Worker

    token = os.environ.get(TOKEN, "").strip()
    with _listen(given.host, given.port, has_token=bool(token)) as listener:
        host, port = listener.getsockname()[:2]
        names = [name.lower() for name in (*_LOOPBACK_NAMES, host, given.host, *given.allow_host)]
        # A page that borrows the loopback address has no token, so with one any name will do.
        access = Access(token, hosts=() if token else names)
        server = Server(Worker(Session(*run_options(given)), given.time_limit), access)
        host_in_url = f"[{host}]" if ":" in host else host
        print(f"g2lc: listening on http://{host_in_url}:{port}", file=sys.stderr, flush=True)
        server.run([listener])
    return 0


def _listen(host: str, port: int, has_token: bool) -> socket.socket:
    """Return a listening socket. Without a token, only a loopback address is allowed."""
    if not 0 <= port <= 65535:
        raise ConfigError(f"--port must be from 0 to 65535, not {port}")
    try:
        found = socket.getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda one: one[0])  # IPv4 first
        if not has_token and not ipaddress.ip_address(address[0]).is_loopback:
            raise ConfigError(f"other machines can reach {host!r}, so set {TOKEN} to a secret for clients to send")
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ConfigError(f"cannot listen on {host}, port {port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or an answer's body waits 40 ms for its head
    return listener
