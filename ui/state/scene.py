"""A scene is a page's data and controls. On bundled data it fits in a link."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from urllib.parse import parse_qsl, urlencode

import streamlit as st

from core.work.autosave import Work
from core.work.desk import BUNDLED
from core.work.document import Document
from core.work.encoding import filter_from_json, filter_to_json
from core.work.preparation_encoding import preparation_from_json, preparation_to_json

from ..render.markup import asset
from . import browser
from .data import table_of
from .page import Page
from .session import Detour, document, session
from .slots import SHARED, spelled, with_settings
from .steps import amend, take_step

_RESERVED = ("data", "example", "try", "exclude", "filters", "prepare")


def enter(page: Page) -> None:
    """Settle which page and work this run shows, following the link that led here."""
    state = session()
    is_link = (not state.page and not browser.visit().is_return) or "try" in st.query_params
    link = st.query_params.to_dict() if is_link else {}
    lost_lesson = state.desk.lost_lessons.pop(page.address, "")
    link = link or dict(parse_qsl(lost_lesson.removeprefix("?")))
    if state.page not in ("", page.address):
        state.refusal = state.refused_file = None
    state.page = page.address
    if link.get("try", "") in map(str, range(1, len(page.prompts) + 1)):
        try_prompt(page, int(link["try"]))
    elif link.keys() - {"try"}:
        _follow(page, link)
    if "try" in link:
        st.query_params.clear()
    show_work(page)


def show_work(page: Page) -> None:
    state = session()
    work = state.desk.for_page(page.address, page.example)
    if work is not state.shown:
        state.axes.clear()
        if state.shown is not None and state.shown.document.sample is None:
            state.forget_results()
    state.page, state.shown = page.address, work


def try_prompt(page: Page, number: int) -> None:
    """On fresh work, so that it neither inherits from the user's nor changes it."""
    state, prompt = session(), page.prompts[number - 1]
    work = state.desk.scene(prompt.source)
    state.detours.append(Detour(prompt.label, page.address, state.desk.lessons.get(page.address), work))
    state.undone_detours.clear()
    state.desk.lessons[page.address] = work
    show_work(page)
    state.scrolls += prompt.below
    _set_controls({**prompt.choices, "hint": number})


def reset() -> None:
    state = session()
    state.axes.clear()

    def changed(old: Document) -> Document:
        """On their own data, the user's response and confidence level belong to no one page."""
        new = old.without_page(state.page)
        return new if old.sample is None else replace(new, settings={})

    take_step("Reset", changed)


def query() -> str:
    """Empty for an upload: its column names stay out of the browser's history."""
    state, work = session(), document()
    if work.sample is None:
        return ""
    pairs: dict[str, object] = {}
    if state.work is state.desk.chosen:
        pairs["data"] = work.sample
    elif state.page in state.desk.lessons:
        pairs["example"] = work.sample
    pairs |= {**state.drawn.link, **work.page(state.page).settings, **work.settings}
    if work.selection.excluded:
        pairs["exclude"] = ",".join(map(str, work.selection.excluded))
    if work.selection.filters:
        pairs["filters"] = list(map(filter_to_json, work.selection.filters))
    if work.selection.preparation:
        pairs["prepare"] = preparation_to_json(work.selection.preparation)
    text = urlencode({name: spelled(value) for name, value in pairs.items() if not name.startswith("_")})
    return text and f"?{text}"


def publish() -> None:
    state = session()
    unsaved = any(work.document != state.downloaded for work in state.desk.unsaved())
    link = state.page_links[state.page] = query()
    data = {"query": link, "tab": browser.tab_state(), "unsaved": unsaved, "scrolls": state.scrolls}
    data["dragging"] = state.dragging
    with st.container(key="address"):
        st.components.v2.component("fitline_address", js=asset("address.js"))(key="address-bar", data=data)


def _follow(page: Page, link: dict[str, str]) -> None:
    """On work that the user has not touched."""
    desk = session().desk

    def untouched(sample: str) -> Work:
        standing = desk.standing(sample)
        return desk.scene(sample) if standing.is_stored or standing.history.past else standing

    if link.get("data") in BUNDLED:
        desk.choose(untouched(link["data"]))
    if link.get("example") in BUNDLED:
        desk.lessons[page.address] = untouched(link["example"])
    elif link.get("data") not in BUNDLED:
        work = untouched(page.example)
        if work is not desk.for_page(page.address, page.example):
            desk.lessons[page.address] = work
    show_work(page)
    _set_controls(
        {name: _value_of(text) for name, text in link.items() if name not in _RESERVED and name[:1] != "_"}
    )
    with suppress(KeyError, TypeError, ValueError, RecursionError):  # a mangled link still opens the page
        preparation = preparation_from_json(json.loads(link.get("prepare", "{}")))
        table_of(replace(document().selection, preparation=preparation))
        excluded = tuple(int(row) for row in link.get("exclude", "").split(",") if row)
        filters = tuple(map(filter_from_json, json.loads(link.get("filters", "[]"))))
        amend(lambda old: old.with_rows(excluded=excluded, filters=filters, preparation=preparation))


def _set_controls(values: Mapping[str, object]) -> None:
    """All go among the settings. The controls of the Spec take theirs out again as they are drawn."""
    state = session()
    state.link = {name: value for name, value in values.items() if not name.startswith(SHARED)}
    amend(lambda old: with_settings(old, state.page, values))


def _value_of(text: str) -> object:
    """Text that JSON would respell, such as the level 1.50, stays text. A slider reads it as a number."""
    with suppress(ValueError, RecursionError):
        value = json.loads(text, parse_constant=str)
        spelled(value).encode()  # JSON can spell half a character
        if isinstance(value, list) or (isinstance(value, int | float) and spelled(value) == text):
            return value
    return text
