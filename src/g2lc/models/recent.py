"""A cache for work that is done in batches, such as reading prompts."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


class Recent(Generic[K, T]):
    """Computes what is missing in one call, and keeps the `size` results that were last asked for."""

    def __init__(self, compute: Callable[[list[K]], Sequence[T]], size: int) -> None:
        self._compute, self._size = compute, size
        self._kept: OrderedDict[K, T] = OrderedDict()

    def __call__(self, keys: Sequence[K]) -> list[T]:
        if new := [key for key in dict.fromkeys(keys) if key not in self._kept]:
            self._kept.update(zip(new, self._compute(new), strict=True))
        for key in keys:
            self._kept.move_to_end(key)
        found = [self._kept[key] for key in keys]
        while len(self._kept) > self._size:
            self._kept.popitem(last=False)
        return found
