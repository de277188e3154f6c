"""The short course: some of the pages' prompts, in order."""

from typing import NamedTuple


class Lesson(NamedTuple):
    address: str
    prompt: int  # which of the page's, from 1
    sketch: str  # the id of its picture
    notice: str  # what to notice, once it has been tried


COURSE = (
    Lesson(
        "simple",
        1,
        "squares",
        "One line has a smaller total area of squares than any other. That is the least-squares line.",
    ),
    Lesson(
        "simple",
        2,
        "outlier",
        "A point at the far left or right tilts the line much more than one in the middle. That is leverage.",
    ),
    Lesson(
        "bias_variance",
        1,
        "fan",
        "Each sample gives another line, and their average is the truth. Their spread is the standard error.",
    ),
    Lesson(
        "mle",
        1,
        "bells",
        "With normal noise, the most likely line and the least-squares line are the same line.",
    ),
    Lesson(
        "gradient_descent",
        1,
        "descent",
        "Below the largest stable rate the steps reach the formula's answer. Above it, each lands higher.",
    ),
    Lesson(
        "polynomial",
        1,
        "wiggle",
        "A higher degree always fits these rows better. Past some point it predicts new rows worse.",
    ),
    Lesson(
        "categorical",
        1,
        "groups",
        "With a column for every level and an intercept, the coefficients are not unique. The lines are.",
    ),
    Lesson(
        "regularization",
        1,
        "paths",
        "The lasso sets weak coefficients to exactly zero, so it also chooses the predictors.",
    ),
    Lesson(
        "logistic",
        1,
        "sigmoid",
        "The threshold does not change the model. It trades missed events against false alarms.",
    ),
)


def step_of(address: str, prompt: object) -> int | None:
    """Its place in the course, from 0."""
    return next(
        (at for at, each in enumerate(COURSE) if (each.address, each.prompt) == (address, prompt)), None
    )
