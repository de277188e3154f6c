"""Values that belong to one browser tab."""

import threading
from collections.abc import Callable
from typing import TypeVar

import streamlit as st

T = TypeVar("T")
_thread = threading.local()


def per_tab(key: str, make: Callable[[], T]) -> T:
    """A run asks hundreds of times, and st.session_state is slow. A script's thread serves one tab."""
    known = _thread.__dict__
    if key not in known:
        if key not in st.session_state:
            st.session_state[key] = make()
        known[key] = st.session_state[key]
    found: T = known[key]
    return found
