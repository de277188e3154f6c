"""One pass in Firefox: upload, drag, refresh."""

import shutil
import socket

import numpy as np
import pandas as pd
import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import NoSuchElementException, StaleElementException
from marionette_driver.marionette import Marionette

from benchmarks.driving import serve
from tests.reference import require

TABLE = pd.DataFrame({"dose": [1, 2, 3, 4, 5, 6, 7, 9], "gain": [2.1, 5.2, 5.3, 9.4, 10.5, 11.6, 15.7, 17.8]})


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    require(program, "no Firefox on PATH")
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    browser = Marionette(bin=program, port=port, headless=True, gecko_log=str(tmp_path / "firefox.log"))
    try:
        browser.start_session()
        browser.set_window_rect(width=1280, height=900)
        yield browser
    finally:
        browser.cleanup()


def test_upload_drag_and_refresh(firefox, tmp_path):
    def until(condition):
        missing = (NoSuchElementException, StaleElementException)
        return Wait(firefox, timeout=40, ignored_exceptions=missing).until(lambda _: condition())

    def find(selector):
        return until(lambda: firefox.find_element(By.CSS_SELECTOR, selector))

    def press(text):
        until(lambda: firefox.find_element(By.XPATH, f"//button[.//p[.='{text}']]").click() or True)

    def equation():
        return until(lambda: firefox.find_element(By.CSS_SELECTOR, ".fl-equation").text)

    def drag(element, right, down):
        mouse = firefox.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
        mouse.pointer_move(0, 0, origin=element).pointer_down()
        mouse.pointer_move(right, down, duration=400, origin="pointer").pointer_up().perform()

    def control(label, kind):
        script = """return [...document.querySelectorAll('*')]
            .map((each) => each.shadowRoot?.querySelector(arguments[0])).find(Boolean)"""
        return until(lambda: firefox.execute_script(script, [f".{kind}[aria-label^='{label}']"]))

    def moved_point():
        """It is drawn last."""
        script = "return [...document.querySelectorAll('svg.marks .role-mark.mark-symbol path')]"
        until(lambda: len(firefox.execute_script(script)) >= len(TABLE))
        return firefox.execute_script(script)[-1]

    def fits_the_point_shown():
        dose, gain = (float(control(f"Its {name}", "typed").get_property("value")) for name in TABLE)
        slope = np.polyfit([*TABLE.dose[:-1], dose], [*TABLE.gain[:-1], gain], 1)[0]
        return f"{abs(slope):.4g} × dose" in equation()

    TABLE.to_csv(path := tmp_path / "trial.csv", index=False)
    with serve() as server:
        firefox.navigate(server.url)
        find("input[type=file]").send_keys(str(path))
        find("[data-testid=stSidebar] input[value^=trial]")
        until(lambda: find(".st-key-navigation a[href$=simple]").click() or "simple" in firefox.get_url())
        press("Drag a point")
        seen = [equation()]
        for target, right, down in (
            (moved_point, -30, 150),
            (lambda: control("Its gain", "range"), -60, 0),
        ):
            control("Its gain", "range")
            drag(target(), right, down)
            until(lambda: equation() not in seen and "pending" not in find(".st-key-headline").text)
            until(fits_the_point_shown)
            seen.append(equation())
        firefox.refresh()
        until(lambda: equation() == seen[-1])
        assert fits_the_point_shown()
