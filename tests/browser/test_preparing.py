"""Typing into the columns table, and making a predictor without leaving the model."""

from playwright.sync_api import expect


def test_a_renamed_column_is_used_in_a_new_predictor(open_app):
    user = open_app("data?data=penguins&tab=columns")
    grid = user.page.get_by_test_id("stDataFrame").first
    grid.locator("canvas").first.wait_for()
    third_name = {"x": 40, "y": 122}
    grid.click(position=third_name)
    user.settle()
    grid.dblclick(position=third_name, delay=60)
    cell = user.page.locator(".gdg-input")
    cell.fill("bill")
    user.settle()
    cell.press("Enter")
    expect(user.page.locator(".st-key-undo button:visible")).to_be_enabled()
    user.settle()
    user.visit("multiple")
    user.click("New predictor")
    user.page.get_by_role("textbox", name="Formula", exact=True).fill("bill^2")
    user.click("Add the column")
    user.sees("× bill^2")
