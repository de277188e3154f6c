"""Maximum likelihood, and why it lands on the least-squares line."""

from core.formatting import number
from core.lessons import likelihood
from core.lessons.line import line_sums, round_to
from ui.charts import palette
from ui.panels.lessons import assumptions, guess
from ui.panels.lessons.likelihood import Lessons
from ui.panels.model import stage
from ui.panels.model.tabs import model_tabs
from ui.render import show
from ui.render.markup import Figure
from ui.render.show import Tab
from ui.state.data import current_data
from ui.state.models import drawn_rows, fitted
from ui.state.page import Page, Prompt
from ui.state.slots import reset_on_change
from ui.widgets import pickers
from ui.widgets.slider import slider


def render() -> None:
    with pickers.row():
        draft = pickers.numeric_pair()
        level = pickers.inference_menu(draft)
    model = fitted(current_data(), draft.spec)
    response, (predictor,) = draft.spec.response_column, draft.spec.predictors
    sums, sample = line_sums(model), drawn_rows(model)
    best_sigma = likelihood.best_sigma(sums)
    reset_on_change((response, predictor), "slope", "height", "sigma")

    top, controls, main, side = stage.stage()
    with controls:
        line = guess.guess_line(sums, sums.through_means(0.7 * sums.best.slope))
        start = round_to(1.3 * best_sigma, best_sigma / 20)
        sigma = slider(
            "sigma", "Your σ", best_sigma / 5, 5 * best_sigma, start, log=True, colour=palette.GUESS
        )
        guess.snap_button(sums.best, sigma=best_sigma)
        show.caption(
            "Each bell is where your line expects y. A point's size is its likelihood: "
            "the bell's height there."
        )
    yours = float(likelihood.log_likelihood(sums.n, sums.sse(line.slope, line.height), sigma))
    figures = (
        Figure("Your log-likelihood", number(yours, 5), palette.GUESS),
        Figure("Highest", number(model.summary.log_likelihood, 5), palette.FIT),
    )
    stage.headline(top, model, *figures)

    lessons = Lessons(model, sums, line, sigma)
    with main:
        show.chart(lessons.densities(sample), selectable=True)
    with side:
        show.chart(guess.surface("Equal log-likelihood", sums, line))

    stage.notes(model)
    model_tabs(
        model,
        level,
        lessons.maths,
        Tab("two_surfaces", "Two surfaces", lessons.surfaces),
        Tab("product_or_logs", "Product or logs", lambda: lessons.product(sample)),
        Tab("at_the_top", "At the top", lessons.at_the_maximum),
        Tab("assumptions", "Assumptions", lambda: assumptions.assumptions(model)),
    )


PAGE: Page = Page(
    "mle",
    "Maximum likelihood",
    "Which line, with how much noise, makes the data that we saw most probable?",
    render,
    example="line",
    known_as="MLE",
    short_title="Likelihood",
    prompts=(
        Prompt(
            "See SSE and likelihood agree",
            "Move your line. Whatever lowers SSE raises the likelihood, so the pit and the peak coincide.",
            "line",
            {"tab": "two_surfaces"},
            below=True,
        ),
        Prompt(
            "Underflow the product",
            "Multiply 500 likelihoods and the computer gives exactly 0. The sum of their logs is fine.",
            "line",
            {"tab": "product_or_logs", "data.size": 500},
            below=True,
        ),
        Prompt(
            "Break an assumption",
            "The noise now grows with x. Mend it, break the others, and see which plot notices.",
            "line",
            {"tab": "assumptions", "unequal_variance": 0.7, "data.size": 300},
            below=True,
        ),
    ),
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
