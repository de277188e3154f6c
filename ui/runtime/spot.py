"""A place on the page that any part of a run can write to."""

from contextvars import copy_context

import streamlit as st


class Spot:
    """Make it outside every fragment. Streamlit lets neither a fragment nor a callback write there, and it
    tells them by their context, so each write borrows the context in which the spot was made."""

    def __init__(self) -> None:
        self._place, self._context = st.empty(), copy_context()

    def write(self, html: str) -> None:
        self._context.copy().run(self._place.html, html)
