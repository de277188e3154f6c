"""What Fitline tells its user: the one error, and notes."""

from collections.abc import Iterable
from dataclasses import dataclass


class FitlineError(ValueError):
    """Bad input. The message names the cause and what to do."""


class UnsettledError(FitlineError):
    """A column can be read two ways, and the user has not yet said which."""


@dataclass(frozen=True)
class Note:
    """Something the user should know. `kind` lets a page offer the matching control."""

    kind: str
    text: str
    columns: tuple[str, ...] = ()

    def __str__(self) -> str:
        return self.text


def quoted(name: object) -> str:
    return f"“{name}”"


def listed(items: Iterable[object], most: int = 6) -> str:
    """Join as prose: "a, b and c", or "a, b and 9 more"."""
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
