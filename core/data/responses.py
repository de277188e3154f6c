"""Which columns a user may want to explain, and what kind of model each calls for."""

import re
from typing import Literal

import numpy as np

from .roles import Roles

ResponseKind = Literal["number", "count", "yes_or_no", "category"]
MOST_CLASSES = 30
# Whole words only: "discount" and "showcases" name no count.
_LIKE_A_COUNT = re.compile(
    r"(?i)(?<![a-z])((head)?counts?|claims|visits|cases|deaths|events|accidents)(?![a-z])"
    r"|^n_|^num(ber)?[\W_]|건수"
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def response_kinds(roles: Roles) -> dict[str, ResponseKind]:
    """In the table's order."""
    kinds: dict[str, ResponseKind] = {}
    for name, kind in roles.kinds.items():
        levels = roles.level_counts.get(name, np.inf)
        if levels == 2:
            kinds[name] = "yes_or_no"
        elif kind == "category" and levels <= MOST_CLASSES:
            kinds[name] = "category"
        elif name in roles.numbers and kind in ("number", "id", "unsettled"):
            kinds[name] = "count" if kind == "number" and _is_count(roles, name) else "number"
    return kinds


def likely_responses(roles: Roles) -> list[str]:
    """The likeliest first. Tables tend to end with what they are about, which is no ID or code."""
    kinds = response_kinds(roles)
    usable = [name for name in reversed(kinds) if roles.kinds[name] != "id"]
    first = [name for name in (roles.default_response(), roles.default_outcome()) if name in usable]
    rest = sorted(
        usable, key=lambda name: not roles.is_measure(name) and kinds[name] in ("number", "category")
    )
    return list(dict.fromkeys([*map(str, first), *rest]))


def _is_count(roles: Roles, name: str) -> bool:
    """Whole numbers from zero up, that are named as counts or that pile up near zero."""
    values = roles.sample[name].dropna().to_numpy(float)
    if not len(values) or values.min() < 0 or (values % 1).any():
        return False
    if _LIKE_A_COUNT.search(_CAMEL_HUMP.sub("_", name)):
        return True
    middle = np.median(values)
    return bool(np.isin([0, 1, 2], values).all() and middle <= 5 and values.max() > 2 * middle + 2)
