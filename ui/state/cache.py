"""Results that a tab keeps. st.cache_data is shared between users, and hashes only a sample of a table."""

from collections.abc import Callable
from typing import Any, TypeVar, TypeVarTuple

from .session import session

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
_MOST_BRIEFLY_CACHED = 8


def cached(function: Callable[[*Arguments], T], *arguments: *Arguments, **unkeyed: Any) -> T:
    """The result for these arguments, kept for this user only.

    Datasets and models are immutable and compare by identity, so no table is hashed and none goes stale.
    """
    cache, key = session().cache, (function, arguments)
    if key in cache:
        cache.move_to_end(key)
        found: T = cache[key]
        return found
    result = function(*arguments, **unkeyed)
    cache.add(key, result)
    return result


def cached_briefly(function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Only the latest few are kept: for a copy of a column, which a drag makes at every step."""
    result = cached(function, *arguments)
    session().cache.keep_latest(function, _MOST_BRIEFLY_CACHED)
    return result


def is_cached(function: Callable[[*Arguments], object], *arguments: *Arguments) -> bool:
    return (function, arguments) in session().cache
