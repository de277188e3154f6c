"""JSON values read by their types. Nothing is coerced: 7 is not true, and "7" is not a number."""

from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import msgspec

T = TypeVar("T")


def typed(value: Any, kind: type[T]) -> T:
    """Raises TypeError or ValueError. A dataclass takes its own fields only, and fills in its defaults."""
    if is_dataclass(kind) and (unknown := set(value) - {field.name for field in fields(kind)}):
        raise TypeError(f"unknown fields {unknown}")
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise TypeError(str(error)) from None
