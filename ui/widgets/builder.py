"""A spec from pointing and clicking, and the way back from a spec to those controls."""

from dataclasses import replace
from itertools import combinations

from core.data.dataset import Dataset
from core.design.rows import Columns, Rows
from core.messages import FitlineError
from core.specs.spec import Spec
from core.specs.terms import (
    MAX_DEGREE,
    Factor,
    Interaction,
    Log,
    Poly,
    Term,
    Variable,
    column_of,
    variable_of,
)

from ..state.session import cached, session
from ..state.sources import roles
from . import pickers
from .controls import choose, choose_many, listed_choice, menu, switch

MOST_CLASSES = 30
_MOST_TO_CROSS, _MOST_TO_TRIPLE, _MOST_BASELINES = 40, 6, 300


def levels_of(data: Dataset, name: str) -> list[str]:
    columns = Columns(data.frame)
    present = columns.categories(name)[0] >= 0
    return list(Rows(columns, None if present.all() else present.nonzero()[0]).level_counts(name))


def outcome(data: Dataset) -> Spec:
    """A yes/no response and its event, as a spec with no terms yet."""
    options = roles().with_levels(MOST_CLASSES)
    if not options:
        raise FitlineError("This page needs a column with two values, or a few, and the data has none.")
    default = pickers.usual_response()
    default = default if default in options else roles().default_outcome()
    return with_event(data, choose("y", "Response", options, default, width=150))


def with_event(data: Dataset, response: str) -> Spec:
    levels = cached(levels_of, data, response)
    if not levels:
        raise FitlineError("The response is blank in every row that the filters keep.")
    hint = "The model gives the probability of this value, against all the others."
    return Spec(
        response, (), "binomial", event=choose("event", "Event", levels, levels[-1], width=130, help=hint)
    )


def build(
    data: Dataset, start: Spec, default: list[str] | None = None, inference: bool = True
) -> tuple[Spec, float]:
    """Adds predictors and options to a response. Also gives the confidence level."""
    response = column_of(start.response)
    options = [name for name in roles().predictors if name != response]
    names = choose_many(
        "xs", "Predictors", options, pickers.usual_predictors(response) if default is None else default
    )
    with menu("Terms", "function"):
        logged = start.family == "gaussian" and switch("log_y", "Take the log of the response")
        terms = _terms(data, names)
        intercept = switch("intercept", "Intercept", True)
        weights = choose(
            "weights",
            "Precision weights",
            [pickers.NONE, *(name for name in roles().numbers if name != response)],
            help="A row with twice the weight has half the variance. They are not counts or survey weights.",
        )
    level, errors = pickers.inference_menu() if inference else (0.95, {})
    spec = replace(
        start,
        terms=terms,
        intercept=intercept,
        weights=None if weights == pickers.NONE else weights,
        **errors,
    )
    return replace(spec, response=Log(response) if logged else response), level


def _terms(data: Dataset, names: list[str]) -> tuple[Term, ...]:
    numeric = set(roles().numbers)
    numbers = [name for name in names if name in numeric]
    as_category = choose_many("categories", "Numbers to treat as categories", numbers)
    numbers = [name for name in numbers if name not in as_category]
    logged = choose_many("logs", "Take the log of", numbers)
    variables: dict[str, Variable] = {name: Log(name) if name in logged else name for name in names}
    terms: dict[str, Term] = dict(variables)
    for name in choose_many("powers", "Add powers of", numbers):
        terms[name] = Poly(
            variables[name],
            choose(f"degree:{name}", f"Highest power of {name}", range(2, MAX_DEGREE + 1)),
        )

    products = [list(pair) for pair in combinations(sorted(names), 2)] if len(names) <= _MOST_TO_CROSS else []
    products += (
        [list(triple) for triple in combinations(sorted(names), 3)] if len(names) <= _MOST_TO_TRIPLE else []
    )
    hint = "Lets one predictor's effect depend on another."
    crossed = choose_many("interactions", "Interactions", products, shown=" × ".join, help=hint)

    for name in (name for name in names if name not in numeric or name in as_category):
        levels = cached(levels_of, data, name)[:_MOST_BASELINES]
        baseline = choose(f"baseline:{name}", f"Baseline of {name}", levels) if levels else None
        if name in as_category or baseline not in levels[:1]:
            terms[name] = Factor(name, baseline)
    parts = {name: Factor(name) if name in as_category else variables[name] for name in names}
    return (
        *terms.values(),
        *(Interaction(*(parts[name] for name in names if name in each)) for each in crossed),
    )


def chosen_predictors(start: Spec) -> list[str]:
    """What the user picked for this response on the page that builds its unpenalised model."""
    page, choices = page_for(start), session().workspace.choices
    same = (
        choices.get(f"{page}.y", pickers.usual_response() if page == "multiple" else start.response)
        == start.response
    )
    return list(map(str, listed_choice(choices.get(f"{page}.xs"), [], []))) if same else []


def page_for(spec: Spec) -> str:
    if spec.penalty is not None and (spec.penalty.l1_ratio or spec.penalty.tuned):
        return "regularization"
    return "logistic" if spec.family == "binomial" else "multiple"


def choices_for(spec: Spec) -> dict[str, object]:
    """The controls of `page_for(spec)` that give this spec."""
    parts = spec.parts
    degrees = {column_of(part): part.degree for part in parts if isinstance(part, Poly) and part.degree > 1}
    factors = [part for part in parts if isinstance(part, Factor)]
    choices: dict[str, object] = {
        "y": column_of(spec.response),
        "xs": list(spec.predictors),
        "log_y": isinstance(spec.response, Log) or None,
        "event": spec.event,
        "logs": [column_of(part) for part in parts if isinstance(variable_of(part), Log)] or None,
        "categories": [factor.column for factor in factors] or None,
        "powers": list(degrees) or None,
        "interactions": [
            sorted(map(column_of, term.parts)) for term in spec.terms if isinstance(term, Interaction)
        ]
        or None,
        "intercept": None if spec.intercept else False,
        "weights": spec.weights,
        **error_choices(spec),
    }
    choices |= {f"degree:{name}": degree for name, degree in degrees.items()}
    choices |= {
        f"baseline:{factor.column}": factor.baseline for factor in factors if factor.baseline is not None
    }
    if penalty := spec.penalty:
        choices |= {"ridge": True, "mix": penalty.l1_ratio, "standardise": penalty.standardize}
        choices |= {"alpha": None if penalty.tuned else penalty.alpha, "rule": penalty.tuned}
    return choices


def error_choices(spec: Spec) -> dict[str, object]:
    return {"errors": "clustered" if spec.cluster else spec.errors, "cluster": spec.cluster}
