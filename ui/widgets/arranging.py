"""A list that the user can put in order, rename and partly hide."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import streamlit as st

from ..render import show
from ..render.markup import inert
from ..state.session import session
from ..state.slots import Setting
from .controls import bound

_MOST_LISTED = 40


@dataclass(frozen=True)
class Arrangement:
    """It remembers items that are absent now, and puts new ones last."""

    order: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)

    def in_order(self, items: Sequence[str]) -> list[str]:
        places = {item: at for at, item in enumerate(self.order)}
        return sorted(items, key=lambda item: places.get(item, len(places)))

    def shown(self, items: Sequence[str]) -> list[str]:
        return [item for item in self.in_order(items) if item not in self.hidden]

    def following(self, aliases: Mapping[str, str]) -> "Arrangement":
        """What was chosen for an item under another name holds for it still."""

        def current(items: list[str]) -> list[str]:
            return list(dict.fromkeys(aliases.get(item, item) for item in items))

        inherited = {aliases[item]: name for item, name in self.names.items() if item in aliases}
        own = {item: name for item, name in self.names.items() if item not in aliases}
        return Arrangement(current(self.order), current(self.hidden), inherited | own)


def _read(saved: object) -> Arrangement | None:
    match saved:
        case {"order": list(order), "hidden": list(hidden), "names": dict(names)}:
            texts = {str(item): str(name) for item, name in names.items()}
            return Arrangement(list(map(str, order)), list(map(str, hidden)), texts)
    return None


def arranged(
    name: str, label: str, items: Sequence[str], aliases: Mapping[str, str] | None = None
) -> Arrangement:
    slot = Setting(name)
    now = slot.value(_read, Arrangement()).following(aliases or {})
    if session().drawn.hidden:
        return now
    order = now.in_order(items)

    def save(changed: Arrangement) -> None:
        slot.change(asdict(changed), label)

    def move(item: str, by: int) -> None:
        moved = [other for other in order if other != item]
        moved.insert(order.index(item) + by, item)
        save(replace(now, order=moved + [other for other in now.order if other not in moved]))

    def row(at: int, item: str) -> None:
        def reveal(is_shown: bool) -> None:
            others = [other for other in now.hidden if other != item]
            save(replace(now, hidden=others if is_shown else [*others, item]))

        def rename(text: str) -> None:
            names: Mapping[str, str] = {**now.names, item: " ".join(text.split())}
            save(replace(now, names={each: own for each, own in names.items() if own}))

        key, words = f"{name}/{item}", inert(item)
        is_shown, text = item not in now.hidden, now.names.get(item, "")
        look: dict[str, Any] = {"label_visibility": "collapsed"}
        st.checkbox(f"Show {words}", is_shown, width=24, **look, **bound(f"{key}/shown", is_shown, reveal))
        look |= {"placeholder": item, "max_chars": 100}
        st.text_input(f"Name of {words}", text, **look, **bound(f"{key}/name", text, rename))
        for sign, by, hint in (("↑", -1, "Move up"), ("↓", 1, "Move down")):
            is_at_end = not 0 <= at + by < len(order)
            st.button(sign, f"{key}/{by}", hint, move, [item, by], type="tertiary", disabled=is_at_end)

    show.heading(label)
    for at, item in enumerate(order[:_MOST_LISTED]):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            row(at, item)
    if len(order) > _MOST_LISTED:
        show.caption(f"The first {_MOST_LISTED} of {len(order):,} can be changed here.")
    return now
