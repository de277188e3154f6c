"""The ways to fit, and what each allows. core/model/methods.py holds their solutions and covariances."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Method:
    id: str
    # Its solution has a triangular factor, and so standard errors, intervals and leverage.
    has_tests: bool = True
    # The fit is the family's own maximum, so that Newton steps on the rows reproduce any refit.
    maximises_likelihood: bool = False
    # It pulls the user's own columns towards zero, so these cannot be recoded and df is effective.
    shrinks: bool = False
    # New rows scatter around the fit as the family says, so they can be given an interval.
    trusts_scatter: bool = True
    takes_frequencies: bool = True
    reduces_bias: bool = False  # so that it needs fewer events
    # Those of the family's residual checks that still mean something; None for all.
    residual_checks: tuple[str, ...] | None = None

    name: str | None = None  # to begin a sentence with
    label: str | None = None  # beside the model's name, as in a table's heading
    description: str | None = None  # {group}
    check_note: str | None = None  # where residuals are judged on a plain fit that stands in
    refusal: str = "This way of fitting does not give {what}."
    alternative: str = ""  # for a family that it does not apply to
    coefficient_note: str | None = None
    comparison_note: str | None = None
    errors_note: str = "Standard errors are classical."


PLAIN = Method(id="plain", maximises_likelihood=True)
PENALISED = Method(
    id="penalised",
    has_tests=False,
    shrinks=True,
    residual_checks=("curvature", "influence"),
    check_note="This is judged without the penalty.",
    refusal="A penalty shrinks the estimates, so {what} would mislead. Remove the penalty.",
    coefficient_note="The penalty pulls these figures towards zero, so they have no intervals.",
    comparison_note="Under a penalty df is the effective number of coefficients, and no test applies.",
)
FIRTH = Method(
    id="firth",
    reduces_bias=True,
    name="Firth's method",
    label="Firth",
    alternative="Switch it off: it is for yes/no responses.",
    description="The fit is by Firth's bias-reduced method, which keeps every estimate finite. "
    "Tests and intervals are Wald's, which are cautious under separation.",
    refusal="Firth's method does not give {what}. Switch it off to see that for the plain fit.",
    errors_note="Standard errors are Wald's, at Firth's estimates.",
    comparison_note="Firth's method does not maximise the likelihood, so its AIC and BIC are a little high.",
)
HUBER = Method(
    id="huber",
    trusts_scatter=False,
    takes_frequencies=False,
    residual_checks=("curvature", "variance", "order", "groups", "influence"),
    name="Huber's method",
    label="Huber",
    alternative="Switch it off, and see the check of influential rows instead.",
    description="The fit is by Huber's method (robust regression): rows far from the fit count less.",
    check_note="This is judged with outliers pulled in, as Huber's method does.",
    refusal="Huber's method does not give {what}. Switch it off to see that for least squares.",
    errors_note="Standard errors are Huber's, from the residuals with outliers pulled in.",
    comparison_note="Huber's method has no likelihood, so no AIC or BIC. Outliers weigh heavily in R² and "
    "RMSE, which therefore favour least squares.",
)
RANDOM_INTERCEPT = Method(
    id="random_intercept",
    takes_frequencies=False,
    residual_checks=("curvature", "variance", "normality", "influence"),
    name="A random intercept",
    label="random intercept",
    alternative="Remove it, and cluster the errors by those groups instead.",
    description="Each group of {group} has a random intercept (a mixed model), fitted by REML. Tests use "
    "Satterthwaite's degrees of freedom.",
    check_note="This is judged within the groups.",
    refusal="A model with a random intercept does not give {what}. Remove the groups to see that.",
    comparison_note="AIC and BIC come from a refit by maximum likelihood, because REML cannot rank different "
    "predictors. R² counts the predictors alone.",
    errors_note="Standard errors allow for the likeness of rows in the same group of {group}.",
)
METHODS = (PLAIN, PENALISED, FIRTH, HUBER, RANDOM_INTERCEPT)
NAMED_METHODS = {"firth": FIRTH, "huber": HUBER}  # the choices of a Spec's `method`
