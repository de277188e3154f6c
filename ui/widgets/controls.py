"""Widgets that show a value of the document, and change it by a step.

Each takes a slot, or the name of one of the page's settings. That name is also its parameter in a link.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st

from ..render.markup import inert
from ..runtime import live
from ..state.session import session
from ..state.slots import Slot, slot_of, spelled, view

T = TypeVar("T")
_MOST_WRAPPED = 6  # a longer list of choices scrolls, so that it cannot push the chart away
ALL = "*"  # every option of a multiple choice


def choose(
    place: str | Slot,
    label: str,
    options: Sequence[T],
    default: T | None = None,
    *,
    shown: Callable[[T], str] = str,
    help: str | None = None,
    width: Any = "stretch",
) -> T:
    slot, by_spelling = slot_of(place), {spelled(option): option for option in options}
    start: Any = default if spelled(default) in by_spelling else next(iter(options), None)
    value: T = slot.value(lambda saved: by_spelling.get(spelled(saved)), start)
    by_spelling.setdefault(spelled(value), value)  # a Spec keeps what the rows no longer offer
    if not session().drawn.hidden:
        words = {each: shown(option) for each, option in by_spelling.items()}
        looks = {"index": list(words).index(spelled(value)), "help": help, "width": width}
        _pick(st.selectbox, slot, label, words, spelled(value), by_spelling.get, **looks)
    return value


def choose_many(
    place: str | Slot,
    label: str,
    options: Sequence[T],
    default: Sequence[T] = (),
    *,
    shown: Callable[[T], str] = str,
    help: str | None = None,
    tidied: Callable[[Any], Any] = lambda saved: saved,
) -> list[T]:
    """`tidied` gives the option that an item of a link stands for, if it has several spellings."""
    slot, by_spelling = slot_of(place), {spelled(option): option for option in options}

    def among_options(saved: object) -> list[T] | None:
        if saved == ALL:
            return list(options)
        if not isinstance(saved, list):
            return None
        wanted = dict.fromkeys(spelled(tidied(each)) for each in saved)
        found = [by_spelling[each] for each in wanted if each in by_spelling]
        return found if found or not saved else None

    values = slot.value(among_options, among_options(list(default)) or [])
    by_spelling |= {spelled(value): value for value in values}
    if by_spelling and not session().drawn.hidden:
        words = {each: shown(option) for each, option in by_spelling.items()}
        spellings = list(map(spelled, values))
        looks = {"help": help, "placeholder": "None", "wrap": len(values) <= _MOST_WRAPPED}
        _pick(st.multiselect, slot, label, words, spellings, among_options, default=spellings, **looks)
    return values


def segments(
    place: str | Slot,
    label: str,
    options: Mapping[str, str],
    default: str | None = None,
    *,
    help: str | None = None,
) -> str:
    """A choice among a few ids, each with its label. Without a default, it is the first."""
    slot = slot_of(place)
    value = _one_of(slot, options, default)
    if not session().drawn.hidden:
        looks = {"default": value, "required": True, "help": help}
        _pick(st.segmented_control, slot, label, dict(options), value, str, **looks)
    return value


def switch(place: str | Slot, label: str, default: bool = False, *, help: str | None = None) -> bool:
    slot = slot_of(place)
    value = slot.value(lambda saved: saved if isinstance(saved, bool) else None, default)
    if not session().drawn.hidden:
        live.control(
            (slot.name, label, value, help),
            lambda: st.toggle(label, value, help=help, **_binding(slot, label, value, bool)),
        )
    return value


def text_box(place: str | Slot, label: str, default: str = "", *, width: Any = "stretch") -> str:
    slot = slot_of(place)
    value = slot.value(lambda saved: str(saved) if isinstance(saved, str | int | float) else None, default)
    if not session().drawn.hidden:
        live.control(
            (slot.name, label, value),
            lambda: st.text_input(
                inert(label), value, max_chars=200, width=width, **_binding(slot, label, value, str)
            ),
        )
    return value


def open_tab(labels: Mapping[str, str]) -> str:
    """Draws the tabs, empty, and returns the open one's id."""
    slot, ids = view("tab"), {label: tab for tab, label in labels.items()}
    tab = _one_of(slot, labels)
    # In a container, or a change beside them would redraw them.
    st.container().tabs(list(ids), **_binding(slot, "", labels[tab], ids.get))
    return tab


@contextmanager
def menu(name: str, label: str, icon: str) -> Iterator[bool]:
    """A popover. While it is closed nothing in it is drawn, but its controls still give their values."""
    if session().drawn.hidden:
        yield False
        return
    popover = st.popover(label, icon=f":material/{icon}:", key=_menu_key(name), on_change="rerun")
    with popover, hidden(not popover.open):
        yield bool(popover.open)


def close_menu(name: str) -> None:
    st.session_state[_menu_key(name)] = False


@contextmanager
def hidden(hide: bool = True) -> Iterator[None]:
    """Controls in this block give their values without being drawn."""
    drawn = session().drawn
    before, drawn.hidden = drawn.hidden, drawn.hidden or hide
    try:
        yield
    finally:
        drawn.hidden = before


def widget_key(name: str) -> str:
    """Another piece of work gets fresh widgets, with nothing half typed in them."""
    return f"{session().work.id}/{session().page}/{name}"


def _menu_key(name: str) -> str:
    return f"{session().page}.{name}"


def _one_of(slot: Slot, ids: Mapping[str, str], default: str | None = None) -> str:
    def among_ids(saved: object) -> str | None:
        """A link may spell the id the_maths as "The maths"."""
        wanted = re.sub(r"[^a-z0-9]+", "_", str(saved).lower()).strip("_")
        return wanted if wanted in ids else None

    return slot.value(among_ids, default or next(iter(ids)))


def _pick(
    widget: Callable[..., object],
    slot: Slot,
    label: str,
    words: dict[str, str],
    value: object,
    meaning: Callable[[Any], object],
    **looks: object,
) -> None:
    """`words` gives each option's spelling, and what the user reads for it."""
    live.control(
        (slot.name, label, list(words.items()), value, looks),
        lambda: widget(
            inert(label),
            list(words),
            format_func=words.__getitem__,
            **looks,
            **_binding(slot, label, value, meaning),
        ),
    )


def _binding(slot: Slot, label: str, value: object, meaning: Callable[[Any], object]) -> dict[str, Any]:
    return bound(slot.name, value, lambda new: slot.change(meaning(new), label))


def bound(name: str, value: object, change: Callable[[Any], None]) -> dict[str, Any]:
    """The arguments with which a widget shows this value, and reports the user's.

    Give the widget the same value as its default. Streamlit sends a value that was set here only once, and
    a browser that is still loading the widget's code misses it.
    """
    key = widget_key(name)
    if st.session_state.get(key) != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: change(st.session_state[key])}
