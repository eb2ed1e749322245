"""Puts the results of rows, which end in any order, back into the rows' order."""

from collections.abc import Iterator
from typing import Generic, TypeVar

T = TypeVar("T")


class InOrder(Generic[T]):
    """Holds back numbered items until all those before them have come."""

    def __init__(self) -> None:
        self._early: dict[int, T] = {}
        self._next = 0

    def release(self, number: int, item: T) -> Iterator[T]:
        """Take an item, and yield those that no longer wait for an earlier one."""
        self._early[number] = item
        while self._next in self._early:
            self._next += 1
            yield self._early.pop(self._next - 1)
