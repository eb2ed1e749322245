"""A server's address and credentials, and how to keep the credentials out of messages."""

import base64
import ipaddress
import os
import re
import socket
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import SplitResult, parse_qsl, quote, unquote, urlsplit

from g2lc.errors import ConfigError

KEY_VARIABLE = "G2LC_API_KEY"
_LONG_SECRET = 12  # characters. A shorter key may be a plain word, such as "ollama"


@dataclass(frozen=True)
class Endpoint:
    """Where a server is. `url` has no password and no query, so it may be shown."""

    url: str
    is_loopback: bool
    query: tuple[tuple[str, str], ...] = field(repr=False)
    authorization: str | None = field(repr=False)  # the value of that header
    secrets: tuple[str, ...] = field(repr=False)

    @classmethod
    def parse(cls, url: str) -> "Endpoint":
        """Read a URL, and the key in G2LC_API_KEY. A user and password in the URL are sent in place of the key."""
        parts = _split(url)
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ConfigError(f"{KEY_VARIABLE} holds a character that no key has, such as a line break")
        query = tuple(parse_qsl(parts.query, keep_blank_values=True))
        secrets = [key, *(value for _, value in query if len(value) >= _LONG_SECRET)]
        authorization = f"Bearer {key}" if key else None
        if parts.username or parts.password:
            user = unquote(parts.username or "")
            password = unquote(parts.password or "")
            token = base64.b64encode(f"{user}:{password}".encode()).decode()
            authorization = f"Basic {token}"
            secrets += [token, password or user]
        secrets += [quote(secret, safe="") for secret in secrets]
        host = parts.netloc.rpartition("@")[2]
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        return cls(
            url=f"{parts.scheme}://{host}{path}",
            is_loopback=_is_loopback(parts.hostname or ""),
            query=query,
            authorization=authorization,
            secrets=tuple(sorted(set(secrets) - {""}, key=len, reverse=True)),
        )

    def redact(self, message: str) -> str:
        """Return a message from the server or a library with each secret hidden, even if it quotes only the start."""
        for secret in self.secrets:
            message = message.replace(secret, "***")
            if len(secret) > _LONG_SECRET:
                message = re.sub(rf"{re.escape(secret[:_LONG_SECRET])}\S*", "***", message)
        return message

    def is_leaked_in(self, text: str) -> bool:
        """Return whether a model's text holds a secret that is too long to be there by chance."""
        return any(secret in text for secret in self.secrets if len(secret) >= _LONG_SECRET)


def _split(url: str) -> SplitResult:
    """Return the parts of an HTTP URL. The error does not quote a bad one, which may hold a password."""
    error = ConfigError("the server must be a URL such as http://localhost:11434/v1")
    if not isinstance(url, str) or len(url.split()) != 1 or not url.strip().isprintable():
        raise error
    try:
        parts = urlsplit(url.strip())
        is_valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_valid = False
    if not is_valid:
        raise error
    if "@" in parts.path + parts.query + parts.fragment and ":" in parts.netloc:
        raise ConfigError("in the server's URL, write / ? # and @ of a password as %2F %3F %23 and %40")
    return parts


def _is_loopback(host: str) -> bool:
    """Return whether a host is this machine. Servers print 0.0.0.0 as their address, so that counts too."""
    name = host.rstrip(".")
    if name == "localhost" or name.endswith(".localhost"):
        return True
    with suppress(OSError, UnicodeError):
        name = socket.inet_ntoa(socket.inet_aton(name))  # 127.1 is 127.0.0.1
    try:
        address = ipaddress.ip_address(name)
    except ValueError:
        return False
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified
