"""A cache for work that is done in batches, such as reading prompts."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


class BatchLRU(Generic[K, T]):
    """Computes what is missing in one call, and keeps the results that were last asked for, up to `size` in weight."""

    def __init__(
        self, compute: Callable[[list[K]], Sequence[T]], size: int, weigh: Callable[[K], int] = lambda key: 1
    ) -> None:
        self._compute, self._room, self._weigh = compute, size, weigh
        self._kept: OrderedDict[K, T] = OrderedDict()

    def __call__(self, keys: Sequence[K]) -> list[T]:
        if new := [key for key in dict.fromkeys(keys) if key not in self._kept]:
            self._kept.update(zip(new, self._compute(new), strict=True))
            self._room -= sum(map(self._weigh, new))
        for key in keys:
            self._kept.move_to_end(key)
        found = [self._kept[key] for key in keys]
        while self._room < 0:
            self._room += self._weigh(self._kept.popitem(last=False)[0])
        return found
