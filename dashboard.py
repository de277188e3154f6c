"""Fitline's list of pages. Start it with `streamlit run dashboard.py`."""

from pages import (
    bias_variance,
    categorical,
    compare,
    data,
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
    "Fit": (
        data.PAGE,
        simple.PAGE,
        multiple.PAGE,
        polynomial.PAGE,
        categorical.PAGE,
        logistic.PAGE,
        regularization.PAGE,
    ),
    "Understand": (mle.PAGE, gradient_descent.PAGE, bias_variance.PAGE),
    "Decide": (compare.PAGE, predict.PAGE, report.PAGE),
}


def main() -> None:
    frame.run(home.PAGE, GROUPS)


if __name__ == "__main__":
    main()
