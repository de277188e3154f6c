"""The walkthrough quotes what the screen shows."""

from core.work.tables import File
from tests.app.driver import App
from tests.reference import ROOT
from ui.state import opening


def test_the_walk_shows_what_the_manual_says():
    manual = " ".join((ROOT / "docs" / "walkthrough.md").read_text("utf-8").split())
    flats = File("flats.xlsx", (ROOT / "docs" / "walkthrough" / "flats.xlsx").read_bytes())
    app = App("home").do(opening.open_file, flats, "upload")
    for button, quoted in (
        ("**Price**", ["3.03", "29.29"]),
        ("1 problem, 1 caution", ["row 37"]),
        ("Refit without this row", ["2.95", "16.43", "8 checks"]),
    ):
        shown = app.click(button).text
        assert not [words for words in (button, *quoted) if words not in manual]
        assert not [words for words in quoted if words not in shown]
    assert "Excluded file rows: 37" in app.keep("Flat prices").visit("report").text
