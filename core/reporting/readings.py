"""Values read from a calibration line."""

from ..formatting import day
from ..inference.calibration import solve_for, unknowns
from ..model.model import Model
from .frames import headed, limit_headings, tabulated
from .table import Table

_METHOD = (
    "Each interval runs between the places where the measured value meets the prediction band (Fieller)."
)


def readings_table(model: Model, typed: float | None, level: float) -> Table | None:
    """Of a measurement that the user typed, and of the rows with a blank predictor. None without either."""
    (name,) = model.spec.predictors
    measured = {} if typed is None else {"Typed": typed}
    measured |= {f"Row {row}": value for row, value in unknowns(model, name).items()}
    if not measured:
        return None
    found = solve_for(model, name, measured.values(), level).assign(source=list(measured))
    if model.is_date(name):
        found = found.assign(**{end: found[end].map(day) for end in ("estimate", "conf_low", "conf_high")})
    headings = {"source": "Measurement", "observed": model.codebook.title(model.response)}
    headings |= {"estimate": model.codebook.title(name), **limit_headings(level)}
    if found["note"].any():
        headings["note"] = "Note"
    return tabulated("Values read from the line", headed(found, headings), [_METHOD])
