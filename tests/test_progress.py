"""How work reports, and how it ends when it is stopped."""

import threading
import time

import numpy as np
import pandas as pd
import pytest

from core import fit
from core.progress import (
    Stopped,
    advance,
    checkpoint,
    on_threads,
    step,
    stoppable,
    tracked,
    watching,
)


class Halt(BaseException):
    pass


def halt(_job):
    raise Halt


def test_parts_of_parts_add_up_and_the_next_job_starts_afresh():
    heard = []
    with watching(lambda job: heard.append((job.words, job.done))):
        with step("Outer"):
            with step("Inner", stop=0.5):
                for _ in tracked("ab"):
                    advance(0.5)
            with step(start=0.5):
                advance(0.5)
        with step("Next"):
            pass
    assert list(dict.fromkeys(heard)) == [
        ("Outer", None),
        *(("Inner", done) for done in (0, 0.125, 0.25, 0.375, 0.5)),
        ("Outer", 0.5),
        ("Outer", 0.75),
        ("Next", None),
    ]


def test_stopping_ends_the_helper_threads_and_begins_no_more_items():
    begun, ended = [], threading.Semaphore(0)

    def endless(item):
        begun.append(item)
        try:
            while True:
                checkpoint()
                time.sleep(0.001)
        except Stopped:
            ended.release()
            raise

    def listen(job):
        if len(begun) == 2:
            halt(job)

    with pytest.raises(Halt), watching(listen), on_threads(endless, range(50), 2) as results:
        list(results)
    assert ended.acquire(timeout=30)
    assert ended.acquire(timeout=30)
    assert len(begun) < 50


def test_a_long_library_call_is_left_behind():
    gate = threading.Event()
    with pytest.raises(Halt), watching(halt):
        stoppable(gate.wait)
    gate.set()
    with watching(lambda job: None):
        assert stoppable(lambda: 7) == 7


def test_a_fit_counts_its_passes_and_ends_within_one():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300_000, 2)), columns=["x", "y"])

    def listen(job):
        if job.passes and 0 < job.pass_done < 1:
            halt(job)

    with pytest.raises(Halt), watching(listen):
        fit(frame, "y", "x")
    assert fit(frame, "y", "x").n == 300_000
