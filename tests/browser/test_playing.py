"""Sliders that move at once, or that move each other, still agree with the charts."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect


def typed(user, label):
    return user.page.get_by_role("textbox", name=f"{label}, typed", exact=True).last


@pytest.mark.both_ways
def test_play_agrees_with_the_sliders_and_stops_at_reset(open_app):
    user = open_app("gradient_descent?try=1")
    page, mouse = user.page, user.page.mouse
    user.type_value("Step", 13)
    box = user.slider("Learning rate").bounding_box()
    for last in (0.55, 0.7, 0.6):
        page.get_by_role("button", name="Play").click()
        mouse.move(box["x"] + 0.75 * box["width"], box["y"] + box["height"] / 2)
        mouse.down()
        for share in (0.5, 0.74, 0.52, 0.72, 0.58, 0.66, last):
            mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2)
            page.wait_for_timeout(30)
        mouse.up()
        page.get_by_role("button", name="Pause").click()
        rate = typed(user, "Learning rate").input_value()
        page.wait_for_url(
            lambda url, rate=rate: parse_qs(urlsplit(url).query)["rate"] == [rate], timeout=6000
        )

    page.get_by_role("button", name="Play").click()
    page.get_by_role("button", name="Reset").click(delay=100)
    user.settle()
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    expect(typed(user, "Step")).to_have_value("4")

    user.type_value("Step", 300)
    user.type_value("Learning rate", 1)
    user.sees("Diverging")
    expect(typed(user, "Step")).to_have_value(re.search(r"Loss at step (\d+)", user.headline())[1])


def test_the_outline_keeps_its_size_and_alpha_its_place(open_app):
    user = open_app("regularization?try=2")
    mix, alpha = user.slider("Ridge 0 … lasso 1"), user.slider("Alpha").first
    mix.last.press("Home")
    expect(typed(user, "Alpha")).not_to_have_value("30")
    assert 1 < float(typed(user, "Alpha").input_value()) < 5
    expect(user.main).not_to_contain_text("too small to see")

    mix.first.press("End")  # this one leaves alpha as it is, on another range
    user.settle()
    before = typed(user, "Alpha").input_value()
    alpha.press("ArrowLeft")
    expect(typed(user, "Alpha")).not_to_have_value(before)
    assert 0.9 < float(typed(user, "Alpha").input_value()) / float(before) < 1
