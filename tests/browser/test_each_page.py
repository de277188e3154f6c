"""What holds on every page. Opening one is the costly part, so it is opened once for all of this."""

import pytest
from playwright.sync_api import expect

from tests.app.driver import PAGES
from tests.browser.axe import AXE, serious_faults

WITH_SLIDERS = [address for address, page in PAGES.items() if page.prompts] + ["predict"]

# The controls of the page that a user cannot reach, each with the reason.
UNREACHABLE = """() => {
    const main = document.querySelector('[data-testid=stMain]');
    const inside = (root) => [...root.querySelectorAll('*')].flatMap(
        (each) => each.shadowRoot ? inside(each.shadowRoot) : [each]);
    const lists = '[data-testid=stSelectbox], [data-testid=stMultiSelect]';
    const kinds = `button, a[href], input.range, input.typed, ${lists}`;
    const elsewhere = `[data-testid=stTabs], [data-testid=stElementToolbar], [data-testid=stDataFrame],
        :is(${lists}) *`;
    const controls = inside(main).filter((each) => each.matches(kinds) && !each.closest(elsewhere));
    controls.push(...document.querySelectorAll('[data-testid=stExpandSidebarButton]'));
    const shown = controls.filter((each) => each.checkVisibility({visibilityProperty: true}));
    const faults = shown.flatMap((each) => {
        main.scrollTop = 0;
        each.scrollIntoView({block: 'center', inline: 'nearest'});
        const box = each.getBoundingClientRect(), name = each.innerText || each.ariaLabel;
        const point = [box.x + box.width / 2, box.bottom - Math.min(box.height / 2, 15)];
        if (box.left < 0 || box.right > innerWidth) return [`${name} is off the screen`];
        if (each.matches(lists) && box.width < 100) return [`${name} is squeezed`];
        return each.contains(each.getRootNode().elementFromPoint(...point)) ? [] : [`${name} is covered`];
    });
    return main.scrollWidth > main.clientWidth + 1 ? [...faults, 'the page scrolls sideways'] : faults;
}"""


@pytest.mark.parametrize("address", ["", *PAGES])
def test_a_page_is_accessible_live_and_within_reach(open_app, address):
    user = open_app(address)
    if AXE.exists():  # without it, test_access.py skips or fails with the reason
        assert not serious_faults(user)
    if address in WITH_SLIDERS:
        assert_the_first_slider_moves_the_main_chart_on_the_first_screen(user)
    assert_every_control_can_be_reached_from_a_projector_to_a_phone(user)


def assert_the_first_slider_moves_the_main_chart_on_the_first_screen(user):
    slider, canvas = user.main.get_by_role("slider").first, user.main.locator("canvas").first
    for part in (slider, canvas, user.main.locator(".fl-headline").first):
        expect(part).to_be_in_viewport(ratio=1)
    before = canvas.evaluate("canvas => (canvas.marked = true) && canvas.toDataURL()")
    user.drag(slider.get_attribute("aria-label"), 0.9)
    assert canvas.evaluate("canvas => canvas.toDataURL()") != before
    assert canvas.evaluate("canvas => canvas.marked"), "the chart was embedded anew, which blinks"
    user.page.mouse.up()


def assert_every_control_can_be_reached_from_a_projector_to_a_phone(user):
    for width in (1280, 1920, 1024, 900, 390):
        if width == 390:  # a phone starts with the sidebar closed
            user.sidebar.hover()
            user.page.get_by_test_id("stSidebarCollapseButton").get_by_role("button").click()
        user.page.set_viewport_size({"width": width, "height": 800})
        user.settle()
        user.page.wait_for_function("!document.getAnimations().some((each) => each.playState === 'running')")
        assert not user.page.evaluate(UNREACHABLE), width


def test_the_main_chart_grows_with_the_screen_and_presenting_keeps_its_sliders(open_app):
    user = open_app("polynomial?try=1", viewport={"width": 1920, "height": 1080})
    usual = user.chart("Points and curve").bounding_box()
    assert usual["height"] > 500
    user.click("Present")
    expect(user.field("Response")).to_be_hidden()
    assert user.chart("Points and curve").bounding_box()["height"] > usual["height"]
    user.slide("Degree", 0.95)
    user.sees("more terms")
    user.press("Next")
    user.sees("Step 7 of 9")
    user.click("Stop presenting")
    expect(user.field("Response")).to_be_visible()
