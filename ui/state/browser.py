"""Whose tab this is. The browser keeps a random secret in a cookie, and each tab remembers what it showed."""

import os
import re
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

from core.messages import FitlineError
from core.work.autosave import Work
from core.work.desk import BUNDLED, Desk
from core.work.store import Storage, Store, storage_from, sweep

from ..render.markup import asset
from ..runtime.tab import per_tab
from .budget import enrol
from .opening import fetch_latest
from .session import session

_COOKIE, _SECRET = "fitline", re.compile(r"[0-9a-f]{64}")
_SWEEP_SECONDS = 3600
_OTHER_NAME = {"localhost": "127.0.0.1", "127.0.0.1": "localhost"}


@dataclass
class Visit:
    secret: str = ""
    question: str = field(
        default_factory=lambda: secrets.token_hex(4)
    )  # tells a fresh answer from an old one
    is_settled: bool = False
    is_return: bool = False  # the address is the one that this tab wrote, not a link that the user followed
    why_unsaved: str = ""


def visit() -> Visit:
    return per_tab("fitline visit", Visit)


def greet() -> bool:
    """Call first in each full run. False while a returning browser is still to say what its tab showed."""
    own = visit()
    answer = st.session_state.get("greeting", {}).get("answer")
    if isinstance(answer, dict) and answer.get("question") == own.question:
        _settle(_as_secret(answer.get("secret")), answer)
    elif not own.secret and not own.is_settled:
        own.secret = _as_secret(st.context.cookies.get(_COOKIE))
        if not own.secret:  # a new browser, which has nothing to say
            _settle(secrets.token_hex(32), {})
    with st.container(key="greeter"):
        component = st.components.v2.component("fitline_greeting", js=asset("greeting.js"))
        data = {"secret": own.secret, "question": own.question, "waiting": not own.is_settled}
        component(key="greeting", data=data, on_answer_change=lambda: None)
    return own.is_settled


def tab_state() -> dict[str, Any]:
    """What the tab remembers through a refresh or a lost connection."""
    state, desk = session(), session().desk
    unsaved = (address for address, work in desk.lessons.items() if not work.is_stored)
    return {
        "chosen": desk.chosen and desk.chosen.id,
        "lessons": {address: work.id for address, work in desk.lessons.items()},
        "links": desk.lost_lessons | {address: state.page_links.get(address, "") for address in unsaved},
        "shown": state.work.id,
    }


def where_saved() -> str:
    store = session().desk.store
    if store is None:
        return visit().why_unsaved
    host = urlsplit(st.context.url or "").hostname or "localhost"
    place = f"in {store.storage.home}" if host in _OTHER_NAME else f"on the server {host}"
    said = f"Work is saved as you go, {place}. Only this browser can open it, by its cookie."
    if store.storage.expiry_days is None:
        return said
    return f"{said} It is deleted after {store.storage.expiry_days:g} days without use."


def other_address() -> str | None:
    """A browser keeps separate cookies for the two names of this computer, and so separate work."""
    store, url = session().desk.store, urlsplit(st.context.url or "")
    if store is None or url.hostname not in _OTHER_NAME or not url.port:
        return None
    has_other_work = any(folder.parent != store.folder for folder in store.storage.work_folders())
    return f"{url.scheme}://{_OTHER_NAME[url.hostname]}:{url.port}" if has_other_work else None


def _as_secret(value: object) -> str:
    return value if isinstance(value, str) and _SECRET.fullmatch(value) else ""


def _settle(secret: str, answer: dict[str, Any]) -> None:
    own, state = visit(), session()
    # The browser may answer late that it has another secret. What was brought in the meantime stays.
    brought = state.desk.chosen
    state.desk, state.page, state.shown = Desk(_store_for(secret)), "", None
    enrol(state, secret)
    if brought is not None and brought.document.sample is None:
        brought.delete()
        state.desk.add(brought.document)
    else:
        fetch_latest(lambda: _restore(state.desk, answer))
    own.secret, own.question, own.is_settled = secret, secrets.token_hex(4), True


def _restore(desk: Desk, answer: dict[str, Any]) -> None:
    tab = answer.get("tab")
    if not isinstance(tab, dict):
        desk.resume()
        return

    def found(work_id: object) -> Work | None:
        return desk.standing(work_id) if work_id in BUNDLED else desk.find(str(work_id))

    if tab.get("chosen") is not None:
        if (chosen := found(tab["chosen"])) is None:
            desk.resume()
        else:
            desk.choose(chosen)
    with suppress(AttributeError):
        desk.lessons = {address: work for address, id_ in tab["lessons"].items() if (work := found(id_))}
        desk.lost_lessons = {address: str(link) for address, link in tab.get("links", {}).items()}
    shown = found(tab.get("shown"))
    # A scene that was not worth saving comes back through its link.
    visit().is_return = answer.get("sameAddress") is True and shown is not None and shown.is_stored


def _store_for(secret: str) -> Store | None:
    own = visit()
    try:
        storage = storage_from(os.environ)
    except FitlineError as error:
        own.why_unsaved = f"Autosave is off, because the server's setting is wrong: {error}"
        return None
    if storage is None:
        own.why_unsaved = "Autosave is switched off on this server."
        return None
    if not secret:
        own.why_unsaved = "Autosave is off, because this browser refuses cookies."
        return None
    _sweep_once(storage, time.time() // _SWEEP_SECONDS)
    return Store(storage, secret)


@lru_cache(maxsize=1)
def _sweep_once(storage: Storage, _period: float) -> None:
    sweep(storage)
