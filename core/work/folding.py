"""The folds on which kept models are ranked, for Compare and the report alike."""

from collections.abc import Mapping, Sequence

from ..folds import Folds
from ..forecast.terms import time_of
from ..messages import FitlineError
from .document import Kept, Settings, as_number


def usual_folds(chosen: Sequence[Kept]) -> Folds:
    """Random folds would flatter a forecast, or a model whose rows are known to come in clusters."""
    predictors = {name for model in chosen for name in model.spec.predictors}
    for model in chosen:
        if model.page == "forecast":
            return Folds(scheme="time", column=time_of(model.spec))
        group = model.spec.group or model.spec.cluster
        if group is not None and group not in predictors:  # or no fold would know its held-out levels
            return Folds(scheme="group", column=group)
    return Folds()


def chosen_folds(chosen: Sequence[Kept], settings: Settings, columns: Mapping[str, str | None]) -> Folds:
    """The usual ones, with whatever the user has changed on the Compare page. `columns` are by scheme."""
    usual = usual_folds(chosen)
    scheme = str(settings.get("scheme", usual.scheme))
    column = settings.get(scheme, usual.column if scheme == usual.scheme else columns.get(scheme))
    count, seed = (as_number(settings.get(name)) for name in ("folds", "seed"))
    try:
        return Folds(int(count or usual.count), scheme, str(column) if column else None, int(seed or 0))
    except FitlineError:  # a mangled link
        return usual
