"""Work on several cores that says how far it is."""

from collections.abc import Callable, Sequence
from contextlib import closing
from typing import TypeVar

from ..progress import tracked
from .blocks import in_parallel

T = TypeVar("T")
Item = TypeVar("Item")


def each_in_parallel(work: Callable[[Item], T], items: Sequence[Item], worthwhile: bool = True) -> list[T]:
    """Each item is an equal part of the current step."""
    with closing(in_parallel(work, items, worthwhile)) as results:
        return [result for _, result in zip(tracked(items), results, strict=True)]
