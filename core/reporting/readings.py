"""Values read from a calibration line."""

from ..formatting import day
from ..inference.calibration import solve_for, unknowns
from ..model.model import Model
from .frames import headed, limit_headings, tabulated
from .table import Table

MOST_UNKNOWNS = 100
_METHOD = (
    "Each interval runs between the places where the measured value meets the prediction band (Fieller)."
)


def readings_table(model: Model, typed: float | None, level: float) -> Table | None:
    """Of a measurement that the user typed, and of the rows with a blank predictor. None without either."""
    (name,), notes = model.spec.predictors, [_METHOD]
    rows = unknowns(model, name)
    if len(rows) > MOST_UNKNOWNS:
        notes.append(f"These are the first {MOST_UNKNOWNS} of {len(rows):,} rows with a blank {name}.")
    measured = {} if typed is None else {"Typed": typed}
    measured |= {f"Row {row}": value for row, value in rows.head(MOST_UNKNOWNS).items()}
    if not measured:
        return None
    found = solve_for(model, name, measured.values(), level).assign(source=list(measured))
    if model.is_date(name):
        found = found.assign(**{end: found[end].map(day) for end in ("estimate", "conf_low", "conf_high")})
    headings = {"source": "Measurement", "observed": model.codebook.title(model.response)}
    headings |= {"estimate": model.codebook.title(name), **limit_headings(level)}
    if found["note"].any():
        headings["note"] = "Note"
    return tabulated("Values read from the line", headed(found, headings), notes)
