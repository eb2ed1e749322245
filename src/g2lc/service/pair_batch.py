"""The pairs that the service is verifying."""

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from g2lc.engine.verifier import Verifier
from g2lc.meaning.rewrite import Rewrite
from g2lc.result import Verification
from g2lc.searchers.core.batching import Scheduler
from g2lc.searchers.core.stopwatch import Stopwatch

K = TypeVar("K")


class PairBatch(Generic[K]):
    """The pairs that are being checked, each under a key. The worker drives it as it does a `RollingBatch`."""

    def __init__(self, verifier: Verifier) -> None:
        self.engine = verifier
        self._scheduler = Scheduler[K, Verification](Exception)
        self._characters: dict[K, int] = {}

    def __len__(self) -> int:
        return len(self._scheduler)

    @property
    def has_room(self) -> bool:
        return not self.engine.is_full(len(self), sum(self._characters.values()))

    def add_request(self, key: K, pair: Rewrite, watch: Stopwatch) -> None:
        self._characters[key] = len(pair.source) + len(pair.text)
        self._scheduler.add(key, self.engine.verdict(pair, watch), watch)

    def outcomes(self) -> list[tuple[tuple[K, Mapping[str, Any]], Verification | Exception]]:
        """Do a little work. Return the pairs that have ended."""
        ended = self._scheduler.step()
        for key, _ in ended:
            del self._characters[key]
        return [((key, {}), outcome) for key, outcome in ended]
