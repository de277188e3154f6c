"""Fitline's list of pages. Start it with `streamlit run dashboard.py`."""

from pages import (
    bias_variance,
    categorical,
    compare,
    counts,
    data,
    forecast,
    gradient_descent,
    home,
    logistic,
    mle,
    multiple,
    polynomial,
    predict,
    regularization,
    report,
    simple,
)
from ui.shell import frame

GROUPS = {
    "Fit your data": (
        data.PAGE,
        simple.PAGE,
        multiple.PAGE,
        categorical.PAGE,
        polynomial.PAGE,
        logistic.PAGE,
        counts.PAGE,
        regularization.PAGE,
    ),
    "Use your model": (compare.PAGE, predict.PAGE, forecast.PAGE, report.PAGE),
    "Learn how it works": (mle.PAGE, gradient_descent.PAGE, bias_variance.PAGE),
}


def main() -> None:
    frame.run(home.PAGE, GROUPS)


if __name__ == "__main__":
    main()
