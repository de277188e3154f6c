"""Widgets whose values live in the workspace, so that they survive a change of page and fit in a link.

A stored value that no longer suits the data gives way to the default.
"""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import streamlit as st

from ..render.markup import inert
from ..runtime import live
from ..state.session import session

T = TypeVar("T")
ALL = "*"  # every option of a multiple choice
SHARED = "data."  # choices that belong to the data, not to one page


def key_of(name: str) -> str:
    return name if name.startswith(SHARED) else f"{session().page}.{name}"


def stored(name: str) -> str | None:
    return session().workspace.choices.get(key_of(name))


def spelled(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def store(**values: object) -> None:
    """Set controls of this page; None returns one to its default."""
    choices = session().workspace.choices
    for name, value in values.items():
        if value is None:
            choices.pop(key_of(name), None)
        else:
            choices[key_of(name)] = spelled(value)


def tie(context: object, *names: str) -> None:
    """Return these controls to their defaults whenever the context that gave them meaning changes."""
    mark, now = f"_for_{names[0]}", repr(context)
    if stored(mark) not in (None, now):
        store(**dict.fromkeys(names))
    store(**{mark: now})


def choose(
    name: str,
    label: str,
    options: Sequence[T],
    default: T | None = None,
    *,
    shown: Callable[[T], str] = str,
    shared: bool = False,
    help: str | None = None,
    width: Any = "stretch",
) -> T:
    """With `shared`, a page that has no choice of its own starts from the one last made on another."""
    by_spelling = {spelled(option): option for option in options}
    if shared and stored(name) is None and stored(SHARED + name) in by_spelling:
        store(**{name: stored(SHARED + name)})
    spelling = stored(name)
    if spelling not in by_spelling:
        spelling = spelled(default) if spelled(default) in by_spelling else next(iter(by_spelling))
    if not session().drawn.hidden:
        words = {each: shown(option) for each, option in by_spelling.items()}
        also = [SHARED + name] * shared
        _pick(st.selectbox, name, label, words, spelling, also, help=help, width=width)
    return by_spelling[spelling]


def choose_many(
    name: str,
    label: str,
    options: Sequence[T],
    default: Sequence[T] = (),
    *,
    shown: Callable[[T], str] = str,
    help: str | None = None,
) -> list[T]:
    by_spelling = {spelled(option): option for option in options}
    wanted = listed_choice(stored(name), options, default)
    spellings = [each for each in dict.fromkeys(map(spelled, wanted)) if each in by_spelling]
    if options and not session().drawn.hidden:
        words = {each: shown(option) for each, option in by_spelling.items()}
        _pick(st.multiselect, name, label, words, spellings, help=help, placeholder="None", wrap=False)
    return [by_spelling[each] for each in spellings]


def listed_choice(spelling: str | None, options: Sequence[object], default: Sequence[object]) -> list[object]:
    try:
        return list(options if spelling == ALL else json.loads(spelling or ""))
    except (ValueError, TypeError):
        return list(default)


def segments(name: str, label: str, options: Sequence[str], *, help: str | None = None) -> str:
    """A choice among a few of Fitline's own words. The first is the default."""
    found = stored(name) or ""
    value = found if found in options else options[0]
    live.control(
        (name, label, options, value, help),
        lambda: st.segmented_control(label, options, required=True, help=help, **_binding(name, value)),
    )
    return value


def switch(name: str, label: str, default: bool = False, *, help: str | None = None) -> bool:
    value = {"true": True, "false": False}.get(stored(name) or "", default)
    if not session().drawn.hidden:
        live.control((name, label, value, help), lambda: st.toggle(label, help=help, **_binding(name, value)))
    return value


@contextmanager
def menu(label: str, icon: str) -> Iterator[bool]:
    """A popover. While it is closed nothing in it is drawn, but its controls still give their values."""
    popover = st.popover(label, icon=f":material/{icon}:", key=key_of(label), on_change="rerun")
    with popover, hidden(not popover.open):
        yield bool(popover.open)


@contextmanager
def hidden(hide: bool = True) -> Iterator[None]:
    """Controls in this block give their values without being drawn."""
    drawn = session().drawn
    before, drawn.hidden = drawn.hidden, hide
    try:
        yield
    finally:
        drawn.hidden = before


def close_menu(label: str) -> None:
    st.session_state[key_of(label)] = False


def open_tab(labels: Sequence[str], name: str = "tab") -> str:
    """Draws the tabs, empty, and returns the open one's label."""
    found = stored(name) or ""
    label = found if found in labels else labels[0]
    st.container().tabs(labels, **_binding(name, label))  # or a change beside them would redraw them
    return label


def _pick(
    widget: Callable[..., object],
    name: str,
    label: str,
    words: dict[str, str],
    value: object,
    also: Sequence[str] = (),
    **looks: object,
) -> None:
    """`words` gives each option's spelling, and what the user reads for it."""
    live.control(
        (name, label, list(words.items()), value, looks),
        lambda: widget(
            inert(label), list(words), format_func=words.__getitem__, **looks, **_binding(name, value, also)
        ),
    )


def _binding(name: str, value: object, also: Sequence[str] = ()) -> dict[str, Any]:
    choices, keys = session().workspace.choices, [key_of(name), *also]
    widget = f"{session().source}/{session().page}/{keys[0]}"
    if st.session_state.get(widget) != value:
        st.session_state[widget] = value

    def remember() -> None:
        choices.update(dict.fromkeys(keys, spelled(st.session_state[widget])))

    return {"key": widget, "on_change": remember}
