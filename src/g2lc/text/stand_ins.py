"""Stand-ins: private-use characters, each of which takes the place of one piece of a parsed document's markup."""

import re
from typing import Literal

StandIn = Literal["atom", "open", "close", "ornament"]

_KINDS: tuple[StandIn, ...] = ("atom", "open", "close", "ornament")
_FIRST = 0x100000
_EACH = 0x1000  # characters for each kind
BREAK = chr(_FIRST + len(_KINDS) * _EACH - 1)  # the ornament that ends a passage
ANY = f"[{chr(_FIRST)}-{BREAK}]"
STAND_IN = re.compile(ANY)


def stand_in(kind: StandIn, number: int = 0) -> str:
    """Return the character for a piece of markup. An opener and its closer have the same number."""
    return chr(_FIRST + _KINDS.index(kind) * _EACH + number % (_EACH - 1))


def meaning_of(character: str) -> tuple[StandIn, int]:
    """Return a stand-in's kind and number."""
    kind, number = divmod(ord(character) - _FIRST, _EACH)
    return _KINDS[kind], number
