"""Results that a tab keeps. st.cache_data is shared between users, and hashes only a sample of a table."""

from collections.abc import Callable
from typing import Any, TypeVar, TypeVarTuple

from core.model.model import Model

from .session import Cache, session

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
_MOST_CACHED, _MOST_BRIEFLY_CACHED = 96, 8
_MOST_MODEL_ROWS, _FEWEST_MODELS = 6_000_000, 6


def cached(function: Callable[[*Arguments], T], *arguments: *Arguments, **unkeyed: Any) -> T:
    """The result for these arguments, kept for this user only.

    Datasets and models are immutable and compare by identity, so no table is hashed and none goes stale.
    """
    cache, key = session().cache, (function, arguments)
    if key in cache:
        cache.move_to_end(key)
        found: T = cache[key]
        return found
    result = cache[key] = function(*arguments, **unkeyed)
    while len(cache) > _MOST_CACHED:
        cache.popitem(last=False)
    _forget_old_models(cache)
    return result


def cached_briefly(function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Only the latest few are kept: for a copy of a column, which a drag makes at every step."""
    result, cache = cached(function, *arguments), session().cache
    for key in [key for key in cache if key[0] is function][:-_MOST_BRIEFLY_CACHED]:
        del cache[key]
    return result


def is_cached(function: Callable[[*Arguments], object], *arguments: *Arguments) -> bool:
    return (function, arguments) in session().cache


def _forget_old_models(cache: Cache) -> None:
    """A model holds about 70 bytes a row once its rows are asked for, and a drag makes one at every step."""
    recent: set[Model] = set()
    rows = 0
    for key, result in reversed(list(cache.items())):
        for model in (each for each in (result, *key[1]) if isinstance(each, Model) and each not in recent):
            rows += model.n
            if rows > _MOST_MODEL_ROWS and len(recent) >= _FEWEST_MODELS:
                del cache[key]
                break
            recent.add(model)
