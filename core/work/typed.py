"""JSON values read by their types. Nothing is coerced: 7 is not true, and "7" is not a number."""

import json
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import msgspec
import pyarrow as pa

from ..messages import FitlineError

T = TypeVar("T")


def typed(value: Any, kind: type[T]) -> T:
    """Raises TypeError or ValueError. A dataclass takes its own fields only, and fills in its defaults."""
    if is_dataclass(kind) and (unknown := set(value) - {field.name for field in fields(kind)}):
        raise TypeError(f"unknown fields {unknown}")
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        raise TypeError(str(error)) from None


DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, pa.ArrowException, EOFError, OSError, RuntimeError),
    *(LookupError, TypeError, ValueError, AttributeError, OverflowError),
)


def json_of(content: bytes) -> dict[str, Any]:
    value = json.loads(content)
    json.dumps(value, ensure_ascii=False).encode()  # JSON can spell half a character, which no page can
    return typed(value, dict[str, Any])


@contextmanager
def refusing_damage(message: str) -> Iterator[None]:
    try:
        yield
    except FitlineError:
        raise
    except DAMAGE:
        raise FitlineError(message) from None
