"""Several users of one server. Thirty browsers would not fit beside it, so each user here is a WebSocket."""

import itertools
import json
import math
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Event

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import ClientConnection, connect

from .browser import tab, write_table
from .driving import Server, chromium, serve, upload
from .harness import Line, at_most, case

_DRAWING_SECONDS = 0.045  # what a browser takes over an answer before it sends the next move
_SWEEPS_PER_SECOND = 0.4
_CROWD, _CROWD_SECONDS = 30, 10


class Dragger:
    """Moves a page's first slider as ui/assets/courier.js does: one move at a time, until it is answered."""

    def __init__(self, socket: ClientConnection, address: str) -> None:
        self._socket, self._request, self._tickets = socket, BackMsg(), itertools.count(1)
        state = self._request.rerun_script
        state.page_name = address
        socket.send(self._request.SerializeToString())
        sliders = []
        while not (message := self._next()).HasField("script_finished"):
            if message.HasField("navigation"):
                state.page_script_hash = message.navigation.page_script_hash
            is_slider = message.delta.new_element.bidi_component.component_name == "fitline_slider"
            if is_slider and message.metadata.delta_path[0] == 0:  # not in the sidebar
                sliders.append(message)
        first = min(sliders, key=lambda each: list(each.metadata.delta_path))
        component, state.fragment_id = first.delta.new_element.bidi_component, first.delta.fragment_id
        self._slider, self._widget = json.loads(component.json), state.widget_states.widgets.add()
        self._widget.id = component.id

    def _next(self) -> ForwardMsg:
        message: ForwardMsg = ForwardMsg.FromString(self._socket.recv(120, decode=False))
        return message

    def _value_at(self, share: float) -> float:
        low, high, step = (self._slider[name] for name in ("low", "high", "step"))
        value = (
            low * (high / low) ** share if step is None else low + step * round((high - low) * share / step)
        )
        return float(value)

    def drag(self, start: float, is_over: Callable[[], bool]) -> list[float]:
        """To and fro, from this share of its length. Gives the seconds that each answer took."""
        waits, began, sent = [], time.perf_counter(), math.nan
        while not is_over():
            share = abs((start + 2 * _SWEEPS_PER_SECOND * (time.perf_counter() - began)) % 2 - 1)
            pause = 0.0
            if (value := self._value_at(share)) != sent:
                wait, pause = self._move(sent := value)
                waits.append(wait)
            time.sleep(max(pause, _DRAWING_SECONDS))
        return waits

    def _move(self, value: float) -> tuple[float, float]:
        """Gives the seconds until the answer, and the pause that it asks for."""
        ticket, start = next(self._tickets), time.perf_counter()
        self._widget.json_value = json.dumps({"move": {"value": value, "gesture": 1, "ticket": ticket}})
        self._socket.send(self._request.SerializeToString())
        while True:
            component = self._next().delta.new_element.bidi_component
            if component.id == self._widget.id and (answer := json.loads(component.json))["ticket"] == ticket:
                return time.perf_counter() - start, answer["pause"]


@contextmanager
def dragger(server: Server, address: str) -> Iterator[Dragger]:
    url = f"{server.url.replace('http', 'ws')}/_stcore/stream"
    with connect(url, max_size=None, proxy=None, compression=None) as socket:
        yield Dragger(socket, address)


def crowd_waits(server: Server, address: str, users: int, seconds: float) -> list[float]:
    with ExitStack() as sockets, ThreadPoolExecutor(users) as pool:
        draggers = [sockets.enter_context(dragger(server, address)) for _ in range(users)]
        end = time.perf_counter() + seconds
        drags = [
            pool.submit(each.drag, 2 * at / users, lambda: time.perf_counter() > end)
            for at, each in enumerate(draggers)
        ]
        return [wait for drag in drags for wait in drag.result()]


@case
def thirty_users_dragging() -> Iterator[Line]:
    with serve() as server:
        for address in ("simple", "multiple", "polynomial", "logistic", "regularization"):
            alone = statistics.median(crowd_waits(server, address, 1, 2))
            waits = crowd_waits(server, address, _CROWD, _CROWD_SECONDS)
            answer, rate = statistics.median(waits), len(waits) / _CROWD / _CROWD_SECONDS
            detail = f"95% within {np.quantile(waits, 0.95):.2f} s; {alone:.3f} s alone"
            yield at_most(f"{address}, median seconds to an answer", answer, 0.15, detail)
            # A hand does not wait for its turn: on average it moved half a round before its move was sent.
            lag = answer + 0.5 / rate
            yield Line(f"{address}: {rate:.1f} answers a second each, {lag:.2f} s from hand to answer")


@case
def a_drag_during_an_import() -> Iterator[Line]:
    """From the upload to the first page on the new table, which takes in its summary and its autosave."""
    with chromium() as browser, serve() as server, tempfile.TemporaryDirectory() as folder:
        path = write_table(Path(folder, "large.csv"), 1_500_000)
        with tab(browser, f"{server.url}/multiple") as page, dragger(server, "simple") as other:
            is_over = Event()
            with ThreadPoolExecutor(1) as pool:
                drag = pool.submit(other.drag, 0, is_over.is_set)
                try:
                    upload(page, path)
                finally:
                    is_over.set()
            waits = drag.result()
            held = psutil.Process(server.pid).memory_info().rss / 1e6
        detail = f"{path.stat().st_size / 1e6:.0f} MB file, {len(waits)} moves, server at {held:.0f} MB"
        yield at_most("longest wait of a slider, in seconds", max(waits), 0.5, detail)
