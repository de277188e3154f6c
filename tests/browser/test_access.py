"""By keyboard, finger and screen reader."""

import pytest
from playwright.sync_api import expect

from tests.app.driver import PAGES
from tests.reference import ROOT, require

AXE = ROOT / "node_modules" / "axe-core" / "axe.min.js"
SERIOUS_FAULTS = """async (rules) => {
    const {violations} = await axe.run({resultTypes: ['violations'], ...rules});
    return violations.filter((each) => ['serious', 'critical'].includes(each.impact)).flatMap(
        (each) => each.nodes.map((node) => `${each.id}: ${node.html.slice(0, 200)} ${node.failureSummary}`));
}"""
IS_DRAWN = "!document.querySelector('[data-testid=stSkeleton], [data-stale=true]')"


# The themes differ only in their colours.
@pytest.mark.parametrize(
    ("theme", "rules"),
    [("light", {}), ("dark", {"runOnly": ["color-contrast", "link-in-text-block"]})],
    ids=["light", "dark"],
)
def test_axe_finds_nothing_serious(open_app, theme, rules):
    require(AXE.exists(), "axe-core is not installed: run `npm install --no-save axe-core`")
    user, faults = open_app(color_scheme=theme), {}
    user.page.add_script_tag(path=AXE)

    def look(place):
        user.page.wait_for_function(IS_DRAWN)
        if user.page.evaluate(SERIOUS_FAULTS, rules):  # a control may have been caught half drawn
            user.page.wait_for_timeout(1000)
            faults[place] = user.page.evaluate(SERIOUS_FAULTS, rules)

    look("home")
    for address in PAGES:
        user.visit(address)
        look(address)
    user.visit("multiple")
    for tab in user.page.get_by_role("tab").all_inner_texts()[1:]:
        user.tab(tab)
        look(tab)
    for menu in ("Terms", "Keep", "Download"):
        user.click(menu)
        look(menu)
        user.page.keyboard.press("Escape")
    assert not {place: found for place, found in faults.items() if found}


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
