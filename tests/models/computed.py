"""Tables with computed columns, as the Data page makes them."""

from core.data.dataset import Dataset
from core.data.formulas.learning import learn
from core.data.formulas.tree import written
from core.data.preparing.replay import with_columns
from core.data.preparing.steps import Column


def with_formulas(frame, **formulas):
    columns = ()
    for name, formula in formulas.items():
        known = with_columns(Dataset("table", frame), columns).frame
        columns += (Column(name, None, formula, written(learn(formula, known)[0])),)
    return with_columns(Dataset("table", frame), columns).frame
