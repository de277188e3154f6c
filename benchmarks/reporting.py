"""Tables, means, slopes and marginal effects, each with its fit, against R and statsmodels."""

from collections.abc import Iterator

import statsmodels.api as sm

from core import Factor, Interaction, adjusted_means, fit, marginal_effects, regression_table, simple_slopes
from core.reporting.frames import tabulated
from core.reporting.html import page_html
from core.specs.terms import Term

from .harness import Line, at_most, case, in_r, race, versus
from .tables import MILLION, numbers, predictors, with_factor

_ROWS = 200_000
_EMMEANS = (
    "suppressMessages(library(emmeans)); emm_options(msg.interaction = FALSE); frame$g <- factor(frame$g)"
)


@case
def means_and_slopes() -> Iterator[Line]:
    frame = with_factor(numbers(_ROWS, 10), "g", 8)
    frame["g"] = frame["g"].cat.codes
    terms: list[Term] = [*predictors(frame)[:-1], Factor("g"), Interaction("x0", Factor("g"))]
    means, slopes = race(
        lambda: adjusted_means(fit(frame, "y", terms), "g")[["estimate", "std_error"]].T,
        lambda: simple_slopes(fit(frame, "y", terms), "x0", by="g")[["estimate", "std_error"]].T,
    )
    model = "lm(y ~ . + x0:g, frame)"
    for job, ours, call in (
        ("Adjusted means", means, f'emmeans({model}, "g")'),
        ("Simple slopes", slopes, f'emtrends({model}, "g", "x0")'),
    ):
        peer = in_r(frame, _EMMEANS, f"unlist(summary({call})[2:3])", 2)
        yield versus(f"{job}, 200,000 × 10 and 8 levels", ours, "emmeans", peer, target=2)


@case
def average_marginal_effects() -> Iterator[Line]:
    frame = numbers(_ROWS, 10, binary=True)
    names = predictors(frame)

    def peer() -> object:
        effects = sm.Logit(frame["y"], sm.add_constant(frame[names])).fit(disp=False).get_margeff()
        return [effects.margeff, effects.margeff_se]

    ours, theirs = race(
        lambda: marginal_effects(fit(frame, "y", names, family="binomial"))[["estimate", "std_error"]].T, peer
    )
    yield versus("Marginal effects, 200,000 × 10", ours, "statsmodels", theirs, target=2, tolerance=1e-6)


@case
def result_tables() -> Iterator[Line]:
    frame = numbers(MILLION, 20)
    names = predictors(frame)
    models = {f"Model {count}": fit(frame, "y", names[: 4 * count], errors="HC1") for count in range(1, 6)}
    table, largest = regression_table(models), models["Model 5"]
    jobs = {
        "Regression table of five fitted models, 1M × 20": (lambda: regression_table(models), 1.0),
        "The same in APA style": (lambda: regression_table(models, style="apa"), 2.0),
        "That table as Word": (table.to_docx, 0.2),
        "21 coefficients as HTML, as in a drag": (
            lambda: page_html(tabulated("", largest.coefficients)),
            0.005,
        ),
    }
    for job, (work, limit) in jobs.items():
        (run,) = race(work)
        yield at_most(f"{job}, seconds", run.seconds, limit, run)
