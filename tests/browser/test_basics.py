"""The upload, the slider, links, downloads and users' text, in Chromium."""

import psutil
import pytest
from playwright.sync_api import expect

from core.data.samples import load_sample
from tests.app.test_odd_tables import AWKWARD, TABLES
from tests.reference import reference_file


def test_upload_advertising_and_drag(open_app):
    user = open_app("simple")
    user.upload(reference_file("textbook/Advertising.csv"))
    user.choose("Predictor", "Radio", "TV")
    assert "Sales = 7.033 + 0.04754 × TV R² 0.612" in user.headline()  # summary(lm(Sales ~ TV))
    user.press("Guess the line")
    seen = {user.pixels("Points and lines")}
    for share in (0.2, 0.8):
        user.drag("Your slope", share)
        seen.add(user.pixels("Points and lines"))
    assert len(seen) == 3  # with the button still down


@pytest.mark.both_ways
def test_a_fast_drag_ends_on_its_last_value_and_the_address_follows(open_app):
    user = open_app("polynomial")
    user.slider("Degree").evaluate("range => sweep(range, 1.3)")
    user.settle()
    degree = user.slider("Degree").input_value()
    user.page.wait_for_url("**/polynomial" if degree == "3" else f"**degree={degree}")  # 3 is the default
    assert open_app(user.page.url.rpartition("/")[2]).headline() == user.headline()


@pytest.mark.both_ways
def test_a_drag_leaves_the_screen_as_a_fresh_load_would_draw_it(open_app):
    user = open_app("gradient_descent")
    user.drag("Learning rate", 0.99)
    user.sees("Diverging")
    user.page.mouse.move(10, 10, steps=20)  # still dragging, back past the stable rate
    user.page.mouse.up()
    user.slide("True slope", 0.2)
    user.settle()  # the address follows on release
    user.page.wait_for_url("**data.b1=**")
    fresh = open_app(user.page.url.rpartition("/")[2])
    assert user.figure("RMSE") == fresh.figure("RMSE")
    assert user.main.inner_text() == fresh.main.inner_text()


def test_a_point_names_its_row_under_the_pointer(open_app):
    user = open_app("multiple")
    user.slider("bmi").press("End")
    user.settle()
    box, tip = user.chart("Prediction").bounding_box(), user.page.locator("#vg-tooltip-element")
    for down in range(60, 260, 4):
        user.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + down)
        if tip.count() and "File row" in tip.inner_text():
            break
    row, x, _ = (cell.replace(",", "") for cell in tip.locator("td.value").all_inner_texts())
    varied = user.field("On the x axis").get_by_role("combobox").input_value()
    assert float(x) == pytest.approx(load_sample("diabetes").frame.loc[int(row), varied], rel=1e-5)


@pytest.mark.both_ways
def test_controls_and_tabs_still_answer_after_a_drag(open_app):
    user = open_app("multiple")
    user.slider("bmi").evaluate("range => sweep(range, 0.7)")
    user.settle()
    user.choose("On the x axis", "age")
    user.tab("Effects")
    user.slider("s5").evaluate("range => sweep(range, 0.7)")
    user.settle()
    user.press("Raw")
    user.page.wait_for_url("**scale=raw**")
    assert user.main.inner_text() == open_app(user.page.url.rpartition("/")[2]).main.inner_text()


@pytest.mark.both_ways
def test_a_connection_lost_in_a_drag_does_not_leave_a_stale_page(open_app):
    user = open_app("polynomial")
    for degree in (4, 5):
        user.type_value("Degree", degree)
    user.page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (data) {
            WebSocket.prototype.send = send;
            this.send(data);
            this.close();
        };
    }""")
    user.type_value("Degree", 7)
    expect(user.main.locator(".fl-headline")).to_contain_text("x⁷")


@pytest.mark.both_ways
def test_keyboard_and_typed_values_survive_a_change_of_page(open_app):
    user = open_app("polynomial", color_scheme="dark")
    user.type_value("Degree", 99)
    expect(user.slider("Degree")).to_have_value("15")
    user.sees("99 is too high. The highest value, 15, is used.")
    user.type_value("Degree", 1)
    user.slider("Degree").press("ArrowRight")
    user.settle()
    user.visit("simple")
    user.visit("polynomial")
    assert "x²" in user.headline()
    assert "x³" not in user.headline()


def test_a_choice_that_two_pages_share_shows_its_value_on_both(open_app):
    user = open_app("predict")
    user.visit("report")
    expect(user.field("Confidence level").get_by_role("combobox")).to_have_value("95%")


@pytest.mark.both_ways
def test_a_refused_file_leaves_the_data_alone(open_app, tmp_path):
    user = open_app("simple")
    user.upload(reference_file("textbook/Advertising.csv"))
    for name, content, cause in (
        ("empty.csv", b"", "is empty"),
        ("old.fitline", b"PK\x03\x04...", "damaged"),
    ):
        (tmp_path / name).write_bytes(content)
        user.sidebar.locator("input[type=file]").set_input_files(tmp_path / name)
        expect(user.sidebar.get_by_role("alert")).to_contain_text(cause)
        user.sees("Sales = 7.033")


def test_an_ambiguous_column_waits_for_an_answer(open_app, tmp_path):
    (tmp_path / "doubt.csv").write_text("x;y\n1;1.234\n2;2.468\n3;3.702\n4;4.936\n")
    user = open_app("simple")
    user.upload(tmp_path / "doubt.csv")
    user.choose("Response", "y")
    user.press("Settle it on the Data page")
    user.click("Comma: 1.234,5")
    user.visit("simple")
    user.sees("1,234 × x")


def test_awkward_names_stay_text(open_app, tmp_path):
    TABLES["awkward names"].to_csv(tmp_path / "names.csv", index=False)
    user = open_app("simple")
    user.upload(tmp_path / "names.csv")
    user.choose("Response", AWKWARD[8])
    user.choose("Predictor", "constructor")
    user.page.wait_for_function(
        "canvas => canvas.toDataURL().length > 10000", arg=user.chart("Points and lines").element_handle()
    )
    user.visit("categorical")
    user.sees("<b>x</b>[")
    user.page.wait_for_function(
        "canvas => canvas.toDataURL().length > 10000", arg=user.chart("Groups").element_handle()
    )


def test_charts_and_tables_download(open_app, tmp_path):
    user = open_app("simple?exclude=4,9")
    user.click("Download")
    assert user.download("PNG", tmp_path).read_bytes().startswith(b"\x89PNG")
    for kind, content in (("SVG", "against"), ("CSV", "Std. error")):
        text = user.download(kind, tmp_path).read_text()
        assert content in text
        assert "Excluded file rows: 4, 9." in text


def test_users_who_upload_at_once_each_see_only_their_own_data(open_app, tmp_path):
    users = [open_app("simple") for _ in range(4)]
    for number, user in enumerate(users):
        (tmp_path / str(number)).mkdir()
        path = tmp_path / str(number) / "same name.csv"
        path.write_text(
            "x,y\n" + "".join(f"{x},{(number + 2) * x + x % 2 * (x - 5) ** 2}\n" for x in range(11))
        )
        user.sidebar.locator("input[type=file]").set_input_files(path)
    for number, user in enumerate(users):
        user.main.locator(".st-key-responses button").first.click()
        user.sees(f"+ {number + 2} × x")
    assert "same name" not in open_app("simple").page.content()


def test_the_server_listens_on_loopback_only(server):
    listening = [each for each in psutil.Process(server.pid).net_connections() if each.status == "LISTEN"]
    assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
