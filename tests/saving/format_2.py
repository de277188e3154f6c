"""The work that the format 2 fixtures hold: every part of a document.

They were written once, by `python -m tests.saving.format_2`, and must open unchanged in every later release.
"""

import json
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from core import Factor, Interaction, Log, Penalty, Season, Spline
from core.data.moving import Move
from core.data.preparing.steps import ToGroups, ToLong
from core.specs.spec import Spec
from core.work.archive import save
from core.work.desk import Desk
from core.work.document import Kept, Sheet
from core.work.history import Step
from core.work.preparing import add_column, edit_column, reshape
from core.work.store import Storage, Store
from core.work.tables import File, Selection, import_table
from tests.saving import example
from tests.saving.example import AREA

HERE = Path(__file__).parent
SPECS = {
    "Spline": Spec("price", (Spline(AREA, 3), Season("day", "weekday")), errors="HAC", time="day"),
    "Coded": Spec("price", (Factor("type", "house", "integer"), "centred"), frequencies="rooms"),
    "Counts": Spec("rooms", ("price",), "poisson", exposure=AREA),
    "Dispersed": Spec("rooms", ("centred",), "negative_binomial"),
    "Firth": Spec("sold", ("centred",), "binomial", event="no", method="firth"),
    "Huber": Spec(Log("price"), ("centred", "type", Interaction("centred", "type")), method="huber"),
    "Grouped": Spec("price", (AREA,), group="shop"),
    "Calibration": Spec("price", (AREA,), intercept=False, weights=AREA, weight_power=-2),
    "Ridge": Spec("price", (AREA, "rooms"), penalty=Penalty(300, 0)),
}


def document():
    plain = example.document()
    work = add_column(plain, "centred", f"[{AREA}] - mean([{AREA}])")
    work = edit_column(work, "price", label="Price", unit="€", missing=("0",))
    work = edit_column(work, "type", order=("house", "flat", "=1+1"), levels=(("flat", "Flat"),))
    bare = plain.with_rows(filters=(), excluded=())
    other = Selection(import_table(File("other.csv", example.source(seed=1))))
    moved = replace(bare.selection, move=Move(5, (("rooms", 9.0), ("price", 10.0))))
    grouped = reshape(bare, ToGroups(("shop",), "mean", ("rooms", "price"), "sales")).selection
    stacked = reshape(bare, ToLong(("rooms", "price"), "measure", "value")).selection
    kept = (
        *(Kept(name, spec, work.selection, "multiple", {"vary": AREA}) for name, spec in SPECS.items()),
        Kept("Other table", Spec("price", ("rooms",)), other),
        Kept("Moved", Spec("price", ("rooms",)), moved, "simple"),
        Kept("By shop", Spec("price", ("rooms",)), grouped),
        Kept("Stacked", Spec("value", ("measure",)), stacked),
    )
    work = work.with_model("multiple", SPECS["Huber"]).showing("simple", Spec("price", ("rooms",)))
    work = work.with_settings("compare", {"models": ["kept:Rich"], "seed": 3, "tab": "nested_models"})
    return replace(
        work.with_settings(None, {"data.level": 0.99}),
        kept=(*work.kept, *kept),
        other_sheets={"Earlier": Sheet(other)},
        new_rows=File("new.csv", b"rooms\n2\n"),
    )


def write_fixtures():
    work = document()
    (HERE / "format-2.fitline").write_bytes(save(work))
    estimates = {name: work.fit(name).coefficients.estimate.tolist() for name in work.names}
    (HERE / "format-2-estimates.json").write_text(json.dumps(estimates, indent=1) + "\n")
    with tempfile.TemporaryDirectory() as home:
        store = Store(Storage(Path(home)), "secret")
        autosaved = Desk(store).add(work.with_settings(None, {"data.level": None}))
        autosaved.history = autosaved.history.after(Step("Change Confidence level", work, "report"))
        autosaved.save()
        shutil.make_archive(str(HERE / "format-2-autosave"), "zip", home)


if __name__ == "__main__":
    write_fixtures()
