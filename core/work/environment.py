"""The settings that a server's operator gives as environment variables."""

import re
from collections.abc import Mapping

from ..messages import FitlineError, quoted


def amount(environment: Mapping[str, str], name: str, unit: int = 1) -> float | None:
    """None if it is not set."""
    if not (text := environment.get(name, "").strip()):
        return None
    if not re.fullmatch(r"\d*\.?\d+", text) or not float(text):
        raise FitlineError(f"{name} must be a number above zero, not {quoted(text)}.")
    return float(text) * unit
