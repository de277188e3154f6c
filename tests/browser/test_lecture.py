"""A lecture, from the links on the home page alone."""

from playwright.sync_api import expect


def step(open_app, label):
    user = open_app()
    user.page.get_by_role("link", name=label).click()
    user.main.locator(".fl-hint").wait_for()
    user.main.locator("canvas").first.wait_for()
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


def test_drag_an_outlier(open_app):
    user = step(open_app, "Drag an outlier")
    canvas, mouse = user.chart("Drag a point"), user.page.mouse
    # The rightmost grey pixel is in a point; the height of the blue line is read near the right edge.
    find = """(canvas, colour) => {
        const {data, width, height} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        const is = (x, y) => colour.every((v, k) => Math.abs(data[4 * (y * width + x) + k] - v) < 5);
        for (let x = width - 12; x > 0; x--) for (let y = 40; y < height - 50; y++)
            if (is(x, y) && (colour[0] < 100 || (is(x, y + 3) && is(x - 3, y)))) return [x - 1, y + 1];
    }"""
    (x, y), box = canvas.evaluate(find, [0x7D, 0x88, 0x96]), canvas.bounding_box()
    _, line_before = canvas.evaluate(find, [0x21, 0x86, 0xD4])
    mouse.move(box["x"] + x, box["y"] + y)
    mouse.down()
    mouse.move(box["x"] + x, box["y"] + box["height"] - 60, steps=8)
    user.settle()
    assert canvas.evaluate(find, [0x21, 0x86, 0xD4])[1] > line_before + 25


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
