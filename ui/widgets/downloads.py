"""The one download button. A file is made on the click, and a failure is explained beside the button.

Streamlit's own button cannot do that: a file that it makes late belongs to no session, so other users' runs
delete it, and its errors reach only the log. Here the session keeps the file until its browser has all of it.
"""

import json
import logging
import re
import uuid
from collections.abc import Callable
from concurrent import futures
from dataclasses import dataclass, field

import streamlit as st

from core.messages import FitlineError

from ..render import markup
from ..state.waiting import Background

Make = Callable[[], bytes | str]
_PART_BYTES = 16 * 2**20  # well below Streamlit's limit on one message
_WAIT_SECONDS = 0.1  # enough for most files, and too short to hold up the page
_LONGEST_STEM = 60  # file systems allow 255 bytes, and a character takes up to four
_COMPONENT = "download-delivery"


@dataclass(frozen=True)
class _File:
    name: str
    content: futures.Future[bytes]
    making: Background
    on_saved: Callable[[], None] | None
    id: str = field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def is_given_up(self) -> bool:
        """A file that was ready in time is still delivered."""
        return self.making.is_stopped and (not self.content.done() or self.content.exception() is not None)


@dataclass
class _Downloads:
    """Both by the key of the button."""

    pending: dict[str, _File] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)


def download(
    label: str,
    make: Make,
    name: str,
    primary: bool = False,
    on_saved: Callable[[], None] | None = None,
    place: str = "",
) -> None:
    """`make` runs in a thread that cannot see the session. `on_saved` runs once the browser has the file."""
    downloads, key = _downloads(), f"download {place}{label} {name}"

    def start() -> None:
        if key not in downloads.pending:
            worker, making = futures.ThreadPoolExecutor(1), Background(f"Making {file_name(name)}")
            content = worker.submit(making.run, lambda: _content(make))
            downloads.pending[key] = _File(file_name(name), content, making, on_saved)
            worker.shutdown(wait=False)

    with st.container(width="content"):
        icon = ":material/hourglass_top:" if key in downloads.pending else None
        st.button(label, key, on_click=start, type="primary" if primary else "secondary", icon=icon)
        if failure := downloads.failures.pop(key, None):
            st.html(markup.note(failure, "problem"), width=260)


def deliver() -> None:
    """Call once in each run, after every button. Each of the browser's receipts starts another run."""
    downloads = _downloads()
    for key, file in list(downloads.pending.items()):
        if file.is_given_up:
            del downloads.pending[key]
            st.toast(markup.inert(f"Making {file.name} was stopped."), duration="long")
            st.rerun()
    while downloads.failures:  # their buttons have left the screen
        st.toast(markup.inert(downloads.failures.popitem()[1]), duration="infinite")
    if not downloads.pending:
        return
    key, file = next(iter(downloads.pending.items()))
    try:
        content = file.content.result(_WAIT_SECONDS)
    except TimeoutError:
        _rerun_when_made(file)
        return
    except FitlineError as error:
        downloads.failures[key] = f"{file.name} could not be made. {error}"
    else:
        receipt = st.session_state.get(_COMPONENT, {}).get("receipt") or {}
        if receipt.get("id") != file.id:
            receipt = {"received": 0, "saved": False}
        if not receipt["saved"]:
            _send(file, content, receipt["received"])
            return
        if file.on_saved:
            file.on_saved()
    del downloads.pending[key]
    st.rerun()


def file_name(name: str) -> str:
    stem, _, suffix = re.sub(r"[^\w.-]+", "_", name).rpartition(".")
    return f"{stem[:_LONGEST_STEM]}.{suffix}"


def _downloads() -> _Downloads:
    found: _Downloads = st.session_state.setdefault("downloads", _Downloads())
    return found


def _content(make: Make) -> bytes:
    try:
        made = make()
        return made.encode() if isinstance(made, str) else made
    except FitlineError:
        raise
    except MemoryError:
        raise FitlineError("The computer ran out of memory. Try fewer rows or columns.") from None
    except Exception as error:
        logging.getLogger(__name__).exception("A download failed.")
        raise FitlineError(f"Fitline met an error: {error!r:.200}") from None


@st.fragment(run_every=0.25)
def _rerun_when_made(file: _File) -> None:
    if file.content.done():
        st.rerun()
    file.making.show_progress()


def _send(file: _File, content: bytes, start: int) -> None:
    """A line of JSON, then the next part."""
    header = json.dumps({"id": file.id, "name": file.name, "size": len(content), "start": start})
    component = st.components.v2.component(
        "fitline_download",
        js=markup.asset("download.js"),
        css=f".st-key-{_COMPONENT} {{ display: none; }}",
        isolate_styles=False,
    )
    part = content[start : start + _PART_BYTES]
    component(key=_COMPONENT, data=f"{header}\n".encode() + part, on_receipt_change=lambda: None)
