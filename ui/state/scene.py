"""A scene is a page's data and choices. On bundled data it fits in a link."""

import json
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlencode

import streamlit as st

from core.work.encoding import filter_from_json, filter_to_json

from ..render.markup import asset
from ..shell.page import Page, Prompt
from ..widgets.controls import SHARED, spelled, store
from .session import session
from .sources import BUNDLED


def enter(page: Page) -> None:
    """Settle which page and data this run shows, following the link that led here."""
    state = session()
    link = st.query_params.to_dict() if not state.page or "try" in st.query_params else {}
    state.page = page.address
    if link.get("data") in BUNDLED:
        state.chosen = link["data"]
    if link.get("example") in BUNDLED:
        state.examples[page.address] = link["example"]
    state.source = source_for(page)
    prompts = {str(number): prompt for number, prompt in enumerate(page.prompts, start=1)}
    if link.get("try") in prompts:
        set_scene(prompts[link["try"]])
    elif link:
        _follow(link)
    if "try" in link:
        st.query_params.clear()


def source_for(page: Page) -> str:
    state = session()
    return state.examples.get(page.address) or state.chosen or page.example


def set_scene(prompt: Prompt) -> None:
    state = session()
    state.source = state.examples[state.page] = prompt.source
    reset()
    state.scrolls += prompt.below
    store(_hint=prompt.hint, **prompt.choices)


def reset() -> None:
    state = session()
    state.clear_choices(state.page, SHARED.rstrip("."))
    state.workspace.fixes = [fix for fix in state.workspace.fixes if fix.page != state.page]


def go_to(address: str, **choices: object) -> None:
    """Open another page on the same data, with these choices in place of its own."""
    state = session()
    if state.source != state.chosen:
        state.examples[address] = state.source
    else:
        state.examples.pop(address, None)
    state.page = address
    if choices:
        state.clear_choices(address)
        store(**choices)
    st.switch_page(state.links[address])


def query() -> str:
    """Empty for an upload: its column names stay out of the browser's history."""
    state = session()
    if state.source not in BUNDLED:
        return ""
    pairs = {"example": state.source} if state.page in state.examples else {"data": state.chosen or ""}
    for key, value in state.workspace.choices.items():
        name = key.removeprefix(f"{state.page}.")
        if (name != key and not name.startswith("_")) or key.startswith(SHARED):
            pairs[name] = value
    steps = state.workspace.steps
    pairs["exclude"] = ",".join(map(str, steps.excluded))
    pairs["filters"] = spelled(list(map(filter_to_json, steps.filters))) if steps.filters else ""
    text = urlencode({name: value for name, value in pairs.items() if value})
    return text and f"?{text}"


def publish() -> None:
    unsaved = any(space.has_unsaved_steps for space in session().workspaces.values())
    with st.container(key="address"):
        component = st.components.v2.component("fitline_address", js=asset("address.js"))
        component(
            key="address-bar", data={"query": query(), "unsaved": unsaved, "scrolls": session().scrolls}
        )


def _follow(link: dict[str, str]) -> None:
    workspace = session().workspace
    reserved = ("data", "example", "try", "exclude", "filters")
    store(
        **{name: value for name, value in link.items() if name not in reserved and not name.startswith("_")}
    )
    with suppress(KeyError, TypeError, ValueError):  # a mangled link still opens the page
        excluded = tuple(int(row) for row in link.get("exclude", "").split(",") if row)
        filters = tuple(map(filter_from_json, json.loads(link.get("filters", "[]"))))
        workspace.steps = replace(workspace.steps, excluded=excluded, filters=filters)
