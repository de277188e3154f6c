"""Settings of the server's process that Streamlit has no option for."""

import gc
import socket
from contextlib import suppress
from functools import cache

from threadpoolctl import threadpool_limits


@cache
def tune_once() -> None:
    # Streamlit leaves Nagle's algorithm on, which holds back a run's small messages for 40 ms in the middle
    # of a drag. It offers no handle on its sockets. Later connections inherit from the listening one.
    for found in gc.get_objects():
        if type(found) is socket.socket:
            with suppress(OSError):  # closed, or not TCP
                found.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    # BLAS's idle threads spin on the core that the browser needs. Large passes bring threads of their own.
    threadpool_limits(1, "blas")
    # Garbage is collected after most runs. Without this, that walks every imported object.
    gc.freeze()
