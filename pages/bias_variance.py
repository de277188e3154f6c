"""What a fit would have been on other samples."""

from ui.panels.lessons import bootstrapping, resampling
from ui.state.page import Page, Prompt
from ui.state.simulation import simulation
from ui.widgets import pickers


def render() -> None:
    simulated = simulation()
    with_truth = simulated is not None and not simulated.binary
    (resampling.from_the_truth if with_truth else bootstrapping.from_the_rows)(pickers.row())


PAGE: Page = Page(
    "bias_variance",
    "Bias and variance",
    "Your data is one sample of many. Bias is how far the fits miss on average; variance is how much "
    "they scatter.",
    render,
    example="line",
    prompts=(
        Prompt(
            "Resample",
            "Drag the samples up from 1. Every line is wrong, yet their average is the truth.",
            "line",
            {"draws": 1, "data.size": 15, "data.noise": 8},
        ),
        Prompt(
            "Trade bias for variance",
            "With few, noisy rows, a little ridge lowers the MSE. Drag alpha and watch the bars.",
            "line",
            {"ridge": True, "alpha": 0.3, "data.size": 10, "data.noise": 20, "tab": "bias_variance"},
            below=True,
        ),
        Prompt(
            "Fool the intervals",
            "With correlated errors the slope is still unbiased, "
            "but far fewer than 95% of intervals hold it.",
            "line",
            {"flaw": "correlated_errors", "strength": 0.8, "tab": "coverage"},
            below=True,
        ),
    ),
)


if __name__ == "__main__":  # a link to a fresh server runs this file rather than the dashboard
    from dashboard import main

    main()
