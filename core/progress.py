"""How long work tells its caller the fraction done."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from .solvers.penalised import Progress

__all__ = ["Progress", "part_of", "tracked"]
T = TypeVar("T")


def part_of(progress: Progress, start: float, stop: float) -> Progress:
    """For a step that takes the whole job from `start` to `stop`."""
    return None if progress is None else lambda done: progress(min(start + done * (stop - start), stop))


def tracked(items: Sequence[T], progress: Progress) -> Iterator[tuple[T, Progress]]:
    """Each item with a callback for its own share, reporting as each is finished."""
    for at, item in enumerate(items):
        yield item, part_of(progress, at / len(items), (at + 1) / len(items))
        if progress:
            progress((at + 1) / len(items))
