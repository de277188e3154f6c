"""Takes the walk in Chromium, and makes the manual's screenshots on the way. Run it with `make pictures`."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from benchmarks.driving import chromium, serve
from tests.browser.tabs import Tabs
from tests.browser.user import User

from . import spreadsheet

HERE = Path(__file__).parent
SCREEN = {"width": 1280, "height": 720}
MARGIN = 8


def save(picture: bytes, path: Path) -> None:
    """256 colours look the same on screen, in a third of the bytes."""
    Image.open(io.BytesIO(picture)).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(
        path, optimize=True
    )


def photograph(user: User, name: str, *selectors: str) -> None:
    """The part of the page that holds all of these."""
    user.page.set_viewport_size(SCREEN | {"height": 1800})
    user.page.mouse.move(0, 0)
    user.settle()
    boxes = [user.main.locator(each).first.bounding_box() for each in selectors]
    left, top = (min(box[side] for box in boxes) - MARGIN for side in ("x", "y"))
    right = max(box["x"] + box["width"] for box in boxes) + MARGIN
    bottom = max(box["y"] + box["height"] for box in boxes) + MARGIN
    area = {"x": left, "y": top, "width": right - left, "height": bottom - top}
    save(user.page.screenshot(clip=area), HERE / f"{name}.png")
    user.page.set_viewport_size(SCREEN)
    user.settle()


def walk(user: User, flats: Path, downloads: Path) -> None:
    user.main.locator("input[type=file]").set_input_files(flats)
    user.sees("What do you want to explain?")
    photograph(user, "question", ".st-key-question")

    user.click("Price")
    user.sees("1 problem, 1 caution")
    save(user.page.screenshot(), HERE / "model.png")

    user.visit("data")
    photograph(user, "receipt", ".fl-headline", ".st-key-panel-rows ul")

    user.visit("multiple")
    user.click("1 problem, 1 caution")
    photograph(user, "checks", ".st-key-check-normality", ".st-key-check-influence")
    user.click("Refit without this row")
    user.sees("8 checks passed")
    user.keep("Flat prices")

    user.visit("predict")
    for label, value in (("Area", 80), ("Age", 20)):
        user.type_value(label, value)
    user.choose("District", "Harbour")
    photograph(user, "prediction", ".fl-headline")

    user.visit("report")
    user.page.goto(user.download("Report (HTML)", downloads).as_uri())
    user.page.set_viewport_size({"width": 900, "height": 900})
    save(user.page.screenshot(), HERE / "report.png")


def main() -> None:
    spreadsheet.write(flats := HERE / "flats.xlsx")
    with serve() as server, chromium() as browser, TemporaryDirectory() as downloads:
        tabs = Tabs(browser)
        with tabs.lend(SCREEN) as page:
            User(page, server.url, "multiple?data=carseats").sees("checks passed")
            save(page.screenshot(), HERE.parent / "screenshot.png")
        with tabs.lend(SCREEN) as page:
            walk(User(page, server.url, ""), flats, Path(downloads))


if __name__ == "__main__":
    main()
