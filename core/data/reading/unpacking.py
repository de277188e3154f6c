"""Running the process that unpacks a workbook, SPSS or Stata file."""

import os
import pickle
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import PIPE, Popen
from tempfile import TemporaryFile
from threading import Timer
from typing import IO, Any

from ...messages import FitlineError
from ...progress import advance, stoppable
from .kinds import damaged
from .limits import MAX_UNPACKED_BYTES

Message = dict[str, Any]
_COMMAND = [sys.executable, "-P", str(Path(__file__).with_name("unpacker.py"))]


@contextmanager
def unpacked(kind: str, data: bytes, sheet: str | None = None) -> Iterator[Iterator[Message]]:
    """The messages of `unpacker.py`, as they come. Leaving the block ends the process."""
    patience = 20 + len(data) / 200_000
    deadline = time.monotonic() + patience

    def messages() -> Iterator[Message]:
        stoppable(lambda: _write(process.stdin, (kind, data, sheet, 2 * MAX_UNPACKED_BYTES)))
        while received := stoppable(lambda: _read(process.stdout)):
            advance(received[0])
            if received[1]:
                yield received[1]
        if stoppable(process.wait):
            errors.seek(0)
            raise _failure(kind, errors.read(), is_late=time.monotonic() >= deadline)

    settings = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    with (
        TemporaryFile() as errors,
        Popen(_COMMAND, stdin=PIPE, stdout=PIPE, stderr=errors, env=settings) as process,
    ):
        timer = Timer(patience, process.kill)
        try:
            timer.start()
            yield messages()
        finally:
            timer.cancel()
            process.kill()
            _write(process.stdin, None)


def _write(pipe: IO[bytes] | None, value: object) -> None:
    """Closes the pipe too, whether or not the process is still there."""
    assert pipe
    with suppress(OSError, ValueError), pipe:
        pickle.dump(value, pipe)


def _read(pipe: IO[bytes] | None) -> tuple[float, Message | None] | None:
    assert pipe
    with suppress(EOFError, pickle.UnpicklingError):
        done, message = pickle.load(pipe)
        return done, message
    return None


def _failure(kind: str, errors: bytes, *, is_late: bool) -> FitlineError:
    if is_late:
        return FitlineError("The file takes too long to unpack and may be damaged. Save it as CSV.")
    if re.search(rb"(?i)memory(?!view)|cell limit", errors):
        return FitlineError(
            "The file unpacks to more than the memory limit. It is damaged, too large, or has a stray cell "
            "far from the table. Save the table alone, as CSV."
        )
    return damaged(kind)
