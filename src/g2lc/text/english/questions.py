"""Whether words are put as a question, whatever mark they end in."""

import re
from functools import lru_cache
from typing import Literal

from g2lc.text.sentence import straightened

_OPENING = r"(?:^|[.,;:?] )\W*"
_OPEN = re.compile(
    rf"{_OPENING}(?:(?:in|on|at|to|for|from|by|with|of|and|but|so) )?(?:wh(?:at|y|o|om|ose|ich|en|ere)|how)s?\b"
)
_CLOSED = re.compile(
    rf"{_OPENING}(?:(?:is|are|am|was|were|do|does|did|can|could|should|would|will|has|have)(?:n'?t)?|won't)\b"
)


@lru_cache(maxsize=1024)
def question_kind(text: str) -> Literal["open", "yes or no"] | None:
    """By the first clause that starts like one."""
    plain = straightened(text).lower()
    opened, closed = _OPEN.search(plain), _CLOSED.search(plain)
    if opened and not (closed and closed.start() < opened.start()):
        return "open"
    return "yes or no" if closed else None
