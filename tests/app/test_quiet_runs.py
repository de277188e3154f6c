"""What the browser hears of a slider's runs."""

import asyncio

import pytest
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from ui.runtime.quiet_runs import QuietRuns

ANNOUNCED = ["new_session", "session_status_changed", "delta", "script_finished", "session_status_changed"]


def run_of(*fragments):
    start, running, element, end, resting = messages = [ForwardMsg() for _ in ANNOUNCED]
    start.new_session.name = "dashboard"
    start.metadata.run.fragment_ids.extend(fragments)
    running.session_status_changed.script_is_running = True
    element.delta.new_element.html.body = "R²"
    element.metadata.cacheable = True
    end.script_finished = ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY
    resting.session_status_changed.script_is_running = False
    return messages


def heard(*steps):
    """A step is some messages, or seconds to wait."""
    sent = []

    async def play():
        quiet = QuietRuns(sent.append, lambda: "driver")
        for step in steps:
            if isinstance(step, float):
                await asyncio.sleep(step)
            else:
                list(map(quiet, step))

    asyncio.run(play())
    return sent


def kinds(messages):
    return [message.WhichOneof("type") for message in messages]


def test_after_the_first_a_quick_run_sends_only_its_elements():
    sent = heard(run_of(), run_of("driver"), run_of("driver"), run_of("driver"), 0.15)
    assert kinds(sent) == [*ANNOUNCED, *ANNOUNCED, "delta", "delta"]
    assert not sent[-1].metadata.cacheable


@pytest.mark.parametrize("fragments", [(), ("page",), ("page", "driver")])
def test_other_runs_are_announced(fragments):
    sent = heard(run_of("page"), run_of("driver"), run_of(*fragments))
    assert kinds(sent) == [*ANNOUNCED, "delta", *ANNOUNCED]


def test_a_slow_run_is_announced_before_it_ends():
    slow = run_of("driver")
    assert kinds(heard(run_of("page"), slow[:3], 0.15)) == [*ANNOUNCED, *ANNOUNCED[:3]]
    assert kinds(heard(run_of("page"), slow[:3], 0.15, slow[3:])) == ANNOUNCED * 2


def test_a_run_that_is_cut_short_leaves_the_browser_knowing_that_one_is_running():
    start, _, *rest = run_of()  # Streamlit does not repeat a status
    sent = heard(run_of("page"), run_of("driver")[:2], [start, *rest])
    assert kinds(sent[5:]) == [*ANNOUNCED[:2], "new_session", *ANNOUNCED[2:]]


@pytest.mark.parametrize("overtaken", ["page", "driver"])
def test_the_browser_hears_an_end_when_a_quick_run_overtakes_another(overtaken):
    start, _, *rest = run_of("driver")
    sent = heard(run_of("page"), run_of(overtaken)[:3], [start, *rest], run_of("driver"))
    assert kinds(sent[-3:]) == ["script_finished", "session_status_changed", "delta"]
    assert not sent[-2].session_status_changed.script_is_running
