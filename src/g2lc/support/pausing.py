"""Pause points: the places in long work at which it may be paused or stopped. Unless it is watched, they do nothing."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
_watcher: ContextVar[Callable[[], None] | None] = ContextVar("watcher", default=None)


def pause_point() -> None:
    if watcher := _watcher.get():
        watcher()


def with_pauses(items: Iterable[T]) -> Iterator[T]:
    """The items, with a pause point before each."""
    for item in items:
        pause_point()
        yield item


@contextmanager
def watched(watcher: Callable[[], None]) -> Iterator[None]:
    """Has each pause point call `watcher`, which may raise or let other work go on."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)
