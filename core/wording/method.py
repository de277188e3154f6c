"""How a model was fitted: the options that its equation does not show."""

from ..formatting import number
from ..messages import listed, quoted
from ..model.model import Model
from ..solvers.serial import usual_lag
from ..specs.spec import Spec, family_of, method_of

_NEWEY_WEST = "Standard errors are Newey-West (HAC) with lag {lag}, with the rows in the table's order."
_NEWEY_WEST_BY_TIME = "Standard errors are Newey-West (HAC) with lag {lag}, with the rows in order of {time}."
_PENALTY = "The penalty has alpha {alpha} and l1_ratio {l1_ratio}, on standardised columns."
_UNSCALED_PENALTY = "The penalty has alpha {alpha} and l1_ratio {l1_ratio}, on unstandardised columns."


def describe_method(model: Model, *, with_defaults: bool = False) -> list[str]:
    spec, said = model.spec, []
    if spec.weights is not None:
        said.append(f"Rows have the precision weights {quoted(spec.weights_name)}.")
    if spec.frequencies is not None:
        said.append(
            f"Each row stands for as many cases as {quoted(spec.frequencies)} says (frequency weights): "
            f"{number(model.summary.n)} in all."
        )
    if spec.exposure is not None:
        said.append(f"The exposure is {quoted(spec.exposure)}, so coefficients are for rates per unit of it.")
    if (description := model.method.description) is not None:
        said.append(description.format(group=quoted(spec.group)))
    if model.has_refits and (spec.has_robust_errors or with_defaults):
        said.append(describe_errors(model))
    if penalty := spec.penalty:
        text = _PENALTY if penalty.standardize else _UNSCALED_PENALTY
        said.append(text.format(alpha=number(penalty.alpha), l1_ratio=number(penalty.l1_ratio)))
    return said


def describe_errors(model: Model) -> str:
    spec = model.spec
    if spec.cluster is not None:
        return f"Standard errors are clustered by {quoted(spec.cluster)}."
    if spec.errors == "HAC":
        text = _NEWEY_WEST if spec.time is None else _NEWEY_WEST_BY_TIME
        return text.format(lag=usual_lag(model.n), time=quoted(spec.time))
    if spec.has_robust_errors:
        return f"Standard errors are robust ({spec.errors})."
    return model.method.errors_note.format(group=quoted(spec.group))


def describe_spec(spec: Spec) -> str:
    """In one line, with all that tells it from another model of the same columns."""
    options = {
        "a random intercept for each {}": spec.group,
        "the exposure {}": spec.exposure,
        "the weights {}": spec.weights_name,
        "the frequencies {}": spec.frequencies,
        "errors clustered by {}": spec.cluster,
        "{} errors": spec.errors if spec.has_robust_errors and spec.cluster is None else None,
        "{}": method_of(spec).name if spec.method else None,
        "a penalty of alpha {}": spec.penalty and number(spec.penalty.alpha),
    }
    said = [text.format(value) for text, value in options.items() if value]
    kind, terms = family_of(spec).words.model, ", ".join(map(str, spec.terms)) or "its mean"
    start = f"A {kind} of {spec.response} on {terms}"
    return f"{start}, with {listed(said, len(said))}." if said else f"{start}."
