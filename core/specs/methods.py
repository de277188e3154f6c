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
    # Those of the family's residual checks that still mean something; None for all.
    residual_checks: tuple[str, ...] | None = None

    refusal: str = "This way of fitting does not give {what}."
    coefficient_note: str | None = None
    comparison_note: str | None = None


PLAIN = Method(id="plain", maximises_likelihood=True)
PENALISED = Method(
    id="penalised",
    has_tests=False,
    shrinks=True,
    residual_checks=("curvature", "influence"),
    refusal="A penalty shrinks the estimates, so {what} would mislead. Remove the penalty.",
    coefficient_note="The penalty pulls these figures towards zero, so they have no intervals.",
    comparison_note="Under a penalty df is the effective number of coefficients, and no test applies.",
)
METHODS = (PLAIN, PENALISED)
