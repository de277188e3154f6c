"""Fitting for a page, and the models that Compare, Predict and Report have to work with."""

from dataclasses import replace

from core.data.dataset import Dataset
from core.messages import FitlineError
from core.model.fitting import fit_spec
from core.model.model import Model
from core.path import PenaltyPath, path_of_spec
from core.progress import step
from core.specs.spec import Spec
from core.work.document import Document, Kept, unused_name
from core.work.ranking import Entry

from ..charts.fits import Sample, sample_of
from . import defaults
from .cache import cached
from .data import roles, roles_of, rows_of, selection, selection_in, table_of
from .session import document, session

_MOST_IN_A_RIVAL = 10


def fitted(data: Dataset, spec: Spec) -> Model:
    return cached(_fit, data, spec)


def _fit(data: Dataset, spec: Spec) -> Model:
    return fit_spec(data.frame, spec)


def entry_of(model: Kept) -> Entry:
    data = rows_of(model.selection)
    return model.name, data, fitted(data, model.spec)


def validated_path(data: Dataset, spec: Spec) -> PenaltyPath:
    """One path serves every alpha."""
    assert spec.penalty is not None
    at_any_alpha = replace(spec, penalty=replace(spec.penalty, alpha=1.0, tuned=None))
    return cached(_validated_path, data, at_any_alpha)


def _validated_path(data: Dataset, spec: Spec) -> PenaltyPath:
    with step("Cross-validating 100 alphas"):
        with step(stop=0.1):
            path = path_of_spec(data.frame, spec)
        with step(start=0.1):
            path.validate()
    return path


def drawn_rows(model: Model) -> Sample:
    label = roles().label
    return cached(sample_of, model, label if label in model.table else None)


def row_label(model: Kept) -> str | None:
    """The column that best names a row."""
    return roles_of(table_of(model.selection)).label


def on_page(work: Document, address: str) -> Kept | None:
    """A page's model as that page has it, with all that it takes to show it again."""
    page = work.page(address)
    if page.spec is None or address not in session().links:
        return None
    name = unused_name(session().links[address].title, work.names)
    return Kept(name, page.spec, selection_in(work, address), address, {**work.settings, **page.settings})


def retuned(model: Kept) -> Kept:
    """On a page, cross-validation chooses alpha afresh whenever the rows change. A kept alpha stays."""
    penalty = model.spec.penalty
    if penalty is None or penalty.tuned is None or model in document().kept:
        return model
    path = validated_path(rows_of(model.selection), model.spec)
    alpha = path.best_alpha if penalty.tuned == "best" else path.one_se_alpha
    return replace(model, spec=replace(model.spec, penalty=replace(penalty, alpha=alpha)))


def on_offer() -> tuple[dict[str, Kept], str]:
    """By id: the kept models, then the others on the pages. Also the id of the one to start on."""
    work = document()
    models = {f"kept:{model.name}": model for model in work.kept}
    start = next(reversed(models), None)
    for address in work.pages:
        if (model := on_page(work, address)) is not None and model.spec.terms:
            same = (f"kept:{kept.name}" for kept in reversed(work.kept) if kept.is_same_model(model))
            model_id = next(same, address)
            models.setdefault(model_id, model)
            if address == work.latest:
                start = model_id
    if start is None:
        start = "first"
        models[start] = Kept("First model", _first_model(), selection())
    return models, start


def rivals_of(model: Kept) -> dict[str, Kept]:
    """Until the user keeps a model, a smaller and a larger one give a comparison something to say."""
    taken = model.spec.exposure, model.spec.group
    free = [name for name in defaults.promising(model.spec.response_column) if name not in taken]
    names = tuple(free[:_MOST_IN_A_RIVAL])
    if len(names) < 2:
        return {}
    rivals = {
        "smaller": replace(model, name="One predictor", spec=replace(model.spec, terms=names[:1])),
        "larger": replace(model, name=f"{len(names)} predictors", spec=replace(model.spec, terms=names)),
    }
    return {model_id: rival for model_id, rival in rivals.items() if rival.spec != model.spec}


def _first_model() -> Spec:
    response = defaults.usual_response() or roles().default_outcome()
    if response is None:
        raise FitlineError("The data has no column of numbers, and no yes/no column, to predict.")
    spec = Spec(response, defaults.usual_predictors(response))
    return spec if response in roles().numbers else replace(spec, family="binomial")
