"""Caches for work that is done in batches, such as reading prompts."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


class Recent(Generic[K, T]):
    """The results that were last asked for, each with its weight."""

    def __init__(self) -> None:
        self._kept: OrderedDict[K, tuple[T, int]] = OrderedDict()
        self._weight = 0

    def get(
        self, keys: Sequence[K], compute: Callable[[list[K]], Sequence[T]], size: int, weigh: Callable[[K, T], int]
    ) -> list[T]:
        """Computes what is missing in one call, and then keeps up to `size` in weight."""
        if new := [key for key in dict.fromkeys(keys) if key not in self._kept]:
            for key, result in zip(new, compute(new), strict=True):
                self._kept[key] = result, weigh(key, result)
                self._weight += self._kept[key][1]
        for key in keys:
            self._kept.move_to_end(key)
        found = [self._kept[key][0] for key in keys]
        while self._weight > size:
            self._weight -= self._kept.popitem(last=False)[1][1]
        return found


class BatchLRU(Generic[K, T]):
    """A function of many keys that remembers its last `size` results."""

    def __init__(self, compute: Callable[[list[K]], Sequence[T]], size: int) -> None:
        self._compute, self._size, self._recent = compute, size, Recent[K, T]()

    def __call__(self, keys: Sequence[K]) -> list[T]:
        return self._recent.get(keys, self._compute, self._size, lambda key, result: 1)
