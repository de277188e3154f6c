"""Fitting for a page, and the models that Compare, Predict and Report have to work with."""

from collections.abc import Container, Mapping
from dataclasses import replace
from itertools import chain, count

from core.data.dataset import Dataset
from core.data.roles import Roles
from core.messages import FitlineError
from core.model.fitting import fit_spec
from core.model.model import Model
from core.specs.spec import Spec

from ..charts.fits import Sample, sample_of
from ..widgets import pickers
from ..widgets.controls import choose
from .session import cached, session
from .sources import roles

LATEST = "Latest model"
_MOST_IN_A_RIVAL = 10


def fitted(data: Dataset, spec: Spec) -> Model:
    return cached(_fit, data, spec)


def _fit(data: Dataset, spec: Spec) -> Model:
    return fit_spec(data.frame, spec)


def drawn_rows(model: Model) -> Sample:
    return cached(sample_of, model, roles().label)


def own() -> dict[str, Spec]:
    """The kept models, and the one last seen."""
    workspace = session().workspace
    specs = dict(workspace.steps.models)
    if workspace.latest is not None and workspace.latest not in specs.values():
        specs[unused_name(LATEST, specs)] = workspace.latest
    return specs


def unused_name(name: str, taken: Container[str]) -> str:
    return next(
        each for each in chain([name], (f"{name} {number}" for number in count(2))) if each not in taken
    )


def available() -> dict[str, Spec]:
    return own() or {"First model": first_model()}


def with_rivals() -> dict[str, Spec]:
    """Until the user keeps a model, a smaller and a larger one give the comparison something to say."""
    specs = available()
    if session().workspace.steps.models:
        return specs
    (spec,) = specs.values()
    names = tuple(promising(spec.columns[0])[:_MOST_IN_A_RIVAL])
    rivals = {
        "One predictor": replace(spec, terms=names[:1]),
        f"{len(names)} predictors": replace(spec, terms=names),
    }
    return {name: rival for name, rival in rivals.items() if rival != spec and len(names) > 1} | specs


def comparable(specs: Mapping[str, Spec], like: Spec | None = None) -> dict[str, Spec]:
    """Those that predict the same thing as `like`, or as the last one."""
    like = like or list(specs.values())[-1]
    aim = like.columns[0], like.family, like.event, like.weights
    return {
        name: spec
        for name, spec in specs.items()
        if (spec.columns[0], spec.family, spec.event, spec.weights) == aim
    }


def promising(response: str) -> list[str]:
    return cached(Roles.ranked, roles(), response)


def first_model() -> Spec:
    response = pickers.usual_response() or roles().default_outcome()
    if response is None:
        raise FitlineError("The data has no column of numbers, and no yes/no column, to predict.")
    spec = Spec(response, tuple(pickers.usual_predictors(response)))
    return spec if response in roles().numbers else replace(spec, family="binomial")


def pick(data: Dataset) -> tuple[str, Model]:
    specs = available()
    name = choose("model", "Model", list(specs), list(specs)[-1], width=260)
    return name, fitted(data, specs[name])
