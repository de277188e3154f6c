"""A lecture, from the links on the home page alone."""

import pytest
from playwright.sync_api import expect


def step(open_app, label):
    user = open_app()
    user.page.get_by_role("link", name=label).click()
    user.main.locator(".st-key-hint").wait_for()
    user.main.locator(".marks").first.wait_for()
    user.settle()
    return user


def test_guess_a_line_and_reveal_the_best(open_app):
    user = step(open_app, "Guess the line")
    assert "Best SSE" not in user.headline()
    user.slide("Your slope", 0.6)
    user.press("The best line")
    assert user.figure("Your SSE") > user.figure("Best SSE")
    user.click("Snap to the best")
    assert user.figure("Your SSE") == user.figure("Best SSE")


@pytest.mark.both_ways
def test_drag_an_outlier(open_app):
    user = step(open_app, "Drag an outlier")
    x, y = user.moved_point()
    user.page.mouse.move(x, y)
    user.page.mouse.down()
    user.page.mouse.move(x - 20, y + 150, steps=8)
    user.settle()
    assert user.moved_point() == pytest.approx((x - 20, y + 150), abs=3)
    user.page.mouse.up()
    assert user.figure("R²") < 0.7
    user.click("Undo")
    assert user.moved_point() == pytest.approx((x, y), abs=1)


def test_resample(open_app):
    user = step(open_app, "Resample")
    assert user.figure("Variance") == 0
    user.slide("Samples drawn", 1)
    assert 93 < user.figure("Coverage") < 97
    assert user.figure("Bias") ** 2 < user.figure("Variance") / 100


def test_sse_and_likelihood_agree(open_app):
    user = step(open_app, "See SSE and likelihood agree")
    expect(user.chart("SSE surface")).to_be_visible()
    expect(user.chart("Log-likelihood surface")).to_be_visible()
    expect(user.slider("Your slope").last).to_be_in_viewport()
    expect(user.chart("SSE surface")).to_be_in_viewport(ratio=1)
    user.click("Snap to the best")
    assert user.figure("Your log-likelihood") == user.figure("Highest")


def test_gradient_descent_diverges_and_is_mended(open_app):
    user = step(open_app, "Make it diverge")
    user.sees("Diverging")
    user.click("Use a stable rate")
    user.type_value("Step", 280)
    user.page.get_by_role("button", name="Play").click()
    user.sees("Loss at step 300")
    assert user.figure("step 300") == user.figure("Least")
    user.click("Step back")
    user.sees("Loss at step 299")


def test_overfit(open_app):
    user = step(open_app, "Overfit")
    user.sees("Underfitting")
    training, held_out = user.figure("RMSE"), user.figure("Held-out RMSE")
    user.slide("Degree", 1)
    user.sees("Overfitting")
    assert user.figure("RMSE") < training
    assert user.figure("Held-out RMSE") > held_out


def test_the_dummy_trap(open_app):
    user = step(open_app, "Fall into the dummy trap")
    user.sees("cannot be estimated")
    r_squared = user.figure("R²")
    user.press("Add an intercept too")
    expect(user.main).not_to_contain_text("cannot be estimated")
    assert user.figure("R²") == r_squared


def test_lasso_zeroes_coefficients(open_app):
    user = step(open_app, "Zero coefficients with lasso")
    assert user.figure("Exactly zero") == 0
    user.slide("Alpha", 0.9)
    assert user.figure("Exactly zero") >= 6


def test_move_the_threshold(open_app):
    user = step(open_app, "Move the threshold")
    recall, precision = user.figure(r"\(recall\)"), user.figure("Precision")
    user.slide("Threshold", 0.1)
    assert user.figure(r"\(recall\)") > recall
    assert user.figure("Precision") < precision
