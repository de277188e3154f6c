"""The scikit-learn estimator that minimises the same objective as a model."""

from .messages import FitlineError
from .model.model import Model
from .specs.families.family import Estimator


def sklearn_equivalent(model: Model) -> Estimator:
    """If the penalty standardises, it follows a StandardScaler(with_mean=intercept) on the same weights."""
    spec, weights = model.spec, model.matrix.weights()
    if not (model.has_refits or model.is_shrunk):
        raise FitlineError("scikit-learn has no estimator that gives this fit. Use the Python or R script.")
    if spec.exposure is not None:
        raise FitlineError("scikit-learn takes no exposure. Use the R script.")
    alpha, mix = (float(spec.penalty.alpha), float(spec.penalty.l1_ratio)) if spec.penalty else (0.0, 0.0)
    estimator = model.family.estimator(alpha, mix, model.n if weights is None else float(weights.sum()))
    if not spec.intercept:
        estimator.arguments["fit_intercept"] = False
    return estimator
