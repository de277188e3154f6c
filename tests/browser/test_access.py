"""By keyboard, finger and screen reader."""

from playwright.sync_api import expect

from tests.app.driver import PAGES
from tests.browser.axe import COLOUR_RULES, serious_faults


def in_tabs_and_menus(user, rules=None):
    for tab in user.page.get_by_role("tab").all_inner_texts()[1:]:
        user.tab(tab)
        yield from ((tab, fault) for fault in serious_faults(user, rules))
    for menu in ("Terms", "Keep", "Download"):
        user.click(menu)
        yield from ((menu, fault) for fault in serious_faults(user, rules))
        user.page.keyboard.press("Escape")


def test_axe_finds_nothing_serious_in_tabs_and_menus(open_app):
    """test_each_page.py takes it through the pages."""
    assert not list(in_tabs_and_menus(open_app("multiple")))


def test_the_dark_theme_has_enough_contrast(open_app):
    user = open_app(color_scheme="dark")
    faults = serious_faults(user, COLOUR_RULES)
    for address in sorted(PAGES, key="multiple".__eq__):  # which ends on Multiple
        user.visit(address)
        faults += [(address, fault) for fault in serious_faults(user, COLOUR_RULES)]
    assert not [*faults, *in_tabs_and_menus(user, COLOUR_RULES)]


def test_focus_enters_a_menu_stays_there_and_comes_back(open_app):
    user = open_app("multiple")
    page, keys = user.page, user.page.keyboard
    keep = page.get_by_test_id("stPopoverButton").filter(has_text="Keep")
    keep.press("Enter")
    expect(page.get_by_role("textbox", name="A name for this model")).to_be_focused()
    keys.type("By keys")
    keys.press("Enter")
    expect(user.sidebar).to_contain_text("By keys")
    expect(keep).to_be_focused()

    page.get_by_role("button", name="Robust errors").press("Enter")
    level = page.get_by_role("combobox", name="Confidence level")
    expect(level).to_be_focused()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        keys.press(key)
    expect(user.main).not_to_contain_text("95% interval")
    expect(level).to_be_focused()
    keys.press("Shift+Tab")
    expect(page.get_by_role("dialog").locator(":focus")).to_have_count(1)
    keys.press("Tab")
    expect(level).to_be_focused()
    keys.press("Escape")

    page.get_by_role("tab").first.press("ArrowRight")
    panel = page.get_by_role("tabpanel", name="Effects")
    expect(panel).to_contain_text("The prediction as one predictor varies")
    effects = page.get_by_role("tab", name="Effects")
    expect(effects).to_have_attribute("aria-controls", panel.get_attribute("id"))
    expect(effects).to_be_focused()


def test_a_point_moves_by_finger_and_by_keys(open_app):
    user = open_app("simple?try=2", has_touch=True, viewport={"width": 390, "height": 800})
    user.main.locator("svg.marks").scroll_into_view_if_needed()
    user.settle()
    (x, y), before = user.moved_point(), user.figure("R²")
    screen = user.page.context.new_cdp_session(user.page)
    screen.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [{"x": x, "y": y}]})
    for down in range(20, 121, 20):
        screen.send(
            "Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [{"x": x, "y": y + down}]}
        )
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    user.settle()
    dragged = user.figure("R²")
    assert dragged < before - 0.1
    user.slider("Its y").press("Home")
    user.settle()
    assert user.figure("R²") < dragged
