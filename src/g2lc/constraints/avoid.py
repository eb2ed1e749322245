"""The constraint `avoid`: banned words and phrases."""

import re
from collections.abc import Iterator, Sequence

from g2lc.constraints.constraint import RequestConstraint
from g2lc.text.english.inflection import phrase_inflections
from g2lc.text.sentence import any_of, straightened


def _folded(text: str) -> str:
    return straightened(text).casefold()


class Avoid(RequestConstraint):
    """None of the phrases occurs, in any case. To be safe, a ban also holds inside "dog's" and "dog-eared"."""

    def __init__(self, phrases: Sequence[str], inflect: bool) -> None:
        self._banned = {
            _folded(form): phrase
            for phrase in phrases
            for form in (phrase_inflections(phrase.lower()) if inflect else (phrase.lower(),))
        }
        banned = any_of(self._banned).replace(r"\ ", r"[\s-]+")
        self._pattern = re.compile(rf"(?<!\w)(?<!\w\.)(?:{banned})(?!\w|\.\w)") if banned else None

    def find(self, text: str) -> str | None:
        """The first banned phrase that the text holds."""
        match = self._pattern.search(_folded(text)) if self._pattern else None
        return self._banned.get(match[0], match[0]) if match else None

    def violations(self, text: str) -> Iterator[str]:
        if phrase := self.find(text):
            yield f"it holds the avoided {phrase!r}"

    def rules_out(self, prefix: str) -> bool:
        return bool(self.find(prefix))
