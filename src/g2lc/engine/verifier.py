"""Runs the meaning check on pairs. Single calls, files and the service all come through here."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

from g2lc.data.io.row import Row
from g2lc.engine.pairs import VerifiedRow, read_pair
from g2lc.errors import G2LCError, RequestError
from g2lc.meaning.check import MeaningCheck
from g2lc.meaning.rewrite import Rewrite
from g2lc.models.hardware import scale_of
from g2lc.models.loader import ModelLoader
from g2lc.objectives.terms.meaning import Meaning
from g2lc.recipe import Recipe
from g2lc.result import Verification
from g2lc.searchers.core.batching import ask, run_together
from g2lc.searchers.core.stopwatch import Stopwatch
from g2lc.support import settings

K = TypeVar("K")
Ready = Callable[[], bool]  # whether the next row can be had without waiting
_BATCH_CHARACTERS = 8_000  # of the pairs that are checked together, so that long texts are saved one by one


class Verifier:
    """The meaning check of a recipe from `Options.verify_recipe`. It takes rows as an `Engine` does.

    A `lazy` one loads its model when a pair first needs it.
    """

    def __init__(self, recipe: Recipe, library: ModelLoader, lazy: bool = False) -> None:
        self.recipe = recipe
        self.library = library
        self._check: MeaningCheck | None = None
        if not lazy:
            self.load()

    @property
    def is_loaded(self) -> bool:
        return self._check is not None

    def choose_device(self) -> None:
        """Take the CPU if the GPU has no room for the model. This does not load it."""
        self.library = self.library.at(self.recipe.precision_of, models=[str(self.recipe.models.recognizer)])

    def load(self) -> MeaningCheck:
        """Return the check, and load its model if that has not been done."""
        if self._check is None:
            self.choose_device()
            arguments = {**self.recipe.terms["recognizer"], "model": self.recipe.models.recognizer}
            self._check = settings.build(Meaning, arguments, "terms.recognizer", library=self.library).check
        return self._check

    @property
    def batch(self) -> int:
        """The most pairs that are checked together. A shipped number grows with a GPU's memory."""
        return self.recipe.batch * (1 if self.recipe.fixed_batch else scale_of(self.library.device))

    def is_full(self, pairs: int, characters: int) -> bool:
        """Return whether a batch of so many pairs, with so much text, should take no more."""
        return pairs >= self.batch or characters >= _BATCH_CHARACTERS * scale_of(self.library.device)

    async def verdict(self, pair: Rewrite, watch: Stopwatch) -> Verification:
        """Check a pair under a `Scheduler`, which batches it with others and keeps its errors from them."""
        with watch.uncounted():
            check = self.load()
        (verdict,) = await ask(check.verify, [pair])
        return verdict

    def verify(self, pair: Rewrite) -> Verification:
        """Return the verdict on one pair."""
        (outcome,) = run_together([self.verdict(pair, Stopwatch())])
        if isinstance(outcome, G2LCError):
            raise outcome
        return outcome

    def as_they_end(
        self, rows: Iterable[tuple[K, Row]], defaults: Mapping[str, Any], trace: bool, ready: Ready = lambda: True
    ) -> Iterator[tuple[K, VerifiedRow]]:
        """Yield each row's key and result, in order. A bad row has an `error`, but a model that cannot load raises."""
        batch: list[tuple[K, Row, Rewrite | RequestError]] = []
        characters = 0
        for key, row in rows:
            pair = _read(row, defaults)
            batch.append((key, row, pair))
            if isinstance(pair, Rewrite):
                characters += len(pair.source) + len(pair.text)
            if self.is_full(len(batch), characters) or not ready():
                yield from self._results(batch)
                batch = []
                characters = 0
        yield from self._results(batch)

    def in_order(
        self, rows: Iterable[Row], defaults: Mapping[str, Any], trace: bool = False, ready: Ready = lambda: True
    ) -> Iterator[VerifiedRow]:
        """Yield a result for each row."""
        return (result for _, result in self.as_they_end(enumerate(rows), defaults, trace, ready))

    def _results(self, batch: list[tuple[K, Row, Rewrite | RequestError]]) -> Iterator[tuple[K, VerifiedRow]]:
        pairs = [pair for _, _, pair in batch if isinstance(pair, Rewrite)]
        if pairs:
            self.load()
        outcomes = iter(run_together([self.verdict(pair, Stopwatch()) for pair in pairs]))
        for key, row, pair in batch:
            yield key, VerifiedRow.of(row.as_written(), next(outcomes) if isinstance(pair, Rewrite) else pair)


def _read(row: Row, defaults: Mapping[str, Any]) -> Rewrite | RequestError:
    if row.error:
        return RequestError(row.error)
    try:
        return read_pair(row.fields, **defaults)
    except RequestError as error:
        return error
