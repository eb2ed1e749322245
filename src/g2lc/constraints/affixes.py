"""The constraints `prefix` and `suffix`: how the text starts and ends."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from g2lc.constraints.avoid import Avoid
from g2lc.constraints.constraint import RequestConstraint, Violation
from g2lc.constraints.keywords import WORD_END
from g2lc.errors import RequestError

_ENDS_WORD = re.compile(WORD_END)


class Affixes(RequestConstraint):
    """The text starts with the prefix and ends with the suffix, each as whole words, and the two do not overlap."""

    def __init__(self, prefix: str, suffix: str, avoid: Avoid) -> None:
        self.prefix, self.suffix = prefix, suffix
        for field, text in (("prefix", prefix), ("suffix", suffix)):
            if phrase := avoid.find(text):
                raise RequestError(f"the {field} {text!r} conflicts with avoid {phrase!r}", field)

    def violations(self, text: str) -> Iterator[Violation]:
        if prefix := self.prefix:
            whole = not prefix[-1].isalnum() or _ENDS_WORD.match(text, len(prefix)) is not None
            if not (text.startswith(prefix) and whole):
                yield Violation("prefix", f"it does not start with the prefix {prefix!r}")
        if suffix := self.suffix:
            before = text[len(prefix) :].removesuffix(suffix)
            whole = not suffix[0].isalnum() or not (prefix + before)[-1:].isalnum()
            if not (text[len(prefix) :].endswith(suffix) and whole):
                yield Violation("suffix", f"it does not end with the suffix {suffix!r}")

    def share(self, sentences: Sequence[str]) -> list[dict[str, Any]]:
        last = len(sentences) - 1
        return [{"prefix": self.prefix * (i == 0), "suffix": self.suffix * (i == last)} for i in range(last + 1)]
