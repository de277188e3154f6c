"""Many small parts, in rows of equal cells."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import streamlit as st

T = TypeVar("T")


def in_grid(items: Sequence[T], across: int) -> Iterator[T]:
    """Yields each item inside its own cell."""
    for start in range(0, len(items), across):
        for item, cell in zip(items[start : start + across], st.columns(across), strict=False):
            with cell:
                yield item
