"""The columns that a page opens on: those last chosen on another page, or else those that suit the data."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from core.data.roles import Roles
from core.data.samples import SAMPLES, Sample
from core.messages import FitlineError, quoted

from .cache import cached
from .data import roles
from .session import document
from .simulation import preset
from .slots import SHARED, setting


def usual_response() -> str | None:
    if sample := _sample():
        return sample.response
    return "y" if preset() else roles().default_response()


def response_among(options: Sequence[str]) -> str:
    wanted = (_last_chosen("y"), usual_response(), roles().default_response())
    return next((name for name in wanted if name is not None and name in options), options[0])


def yes_or_no_response(options: Sequence[str]) -> str:
    """A number that was chosen on another page is no outcome, unless it has just two values."""
    wanted = (_last_chosen("y"), usual_response(), roles().default_outcome())
    outcomes = [name for name in options if name not in roles().numbers or roles().level_counts[name] == 2]
    return next((name for name in wanted if name is not None and name in outcomes), wanted[-1] or options[0])


def count_response() -> str:
    """Of columns that no one has chosen, one that reaches down to 0 and has more values than yes and no."""
    options, sample = roles().counts, roles().sample
    likely = [name for name in options if sample[name].min() == 0 and sample[name].max() > 1]
    return response_among(options if _last_chosen("y") in options else likely or options)


def usual_exposure(response: str) -> str | None:
    sample = _sample()
    return sample.exposure if sample and sample.response == response else None


def numeric_response() -> str:
    if not roles().numbers:
        raise FitlineError("This page needs a column of numbers to predict, and the data has none.")
    return response_among(roles().numbers)


def predictor_among(options: Sequence[str], response: str) -> str | None:
    return _last_chosen("x") if _last_chosen("x") in options else strongest(response, options)


def numeric_predictor(response: str) -> str:
    others = [name for name in roles().numbers if name != response]
    if not others:
        raise FitlineError(f"This page needs a second column of numbers, besides {quoted(response)}.")
    return predictor_among(others, response) or others[0]


def usual_predictors(response: str) -> tuple[str, ...]:
    """A good first model."""
    sample, simulated = _sample(), preset()
    if simulated and response == "y":
        return simulated.predictors
    if sample and sample.response == response:
        own = (name for name in roles().predictors if not roles().codebook.column(name).is_made)
        return sample.predictors or tuple(name for name in own if name != response)
    return tuple(cached(Roles.first_model, roles(), response))


def promising(response: str) -> list[str]:
    """Predictors worth a default, the most related first."""
    return cached(Roles.ranked, roles(), response) if response in roles().kinds else []


def strongest(response: str, among: Collection[str]) -> str | None:
    sample = _sample()
    favourites = sample.predictors if sample and sample.response == response else ()
    return next((name for name in (*favourites, *promising(response)) if name in among), None)


def _sample() -> Sample | None:
    """Under the names that its columns have now. Once reshaped, it is a table like any other."""
    sample, preparation = SAMPLES.get(document().sample or ""), document().selection.preparation
    if sample is None or preparation.reshaping:
        return None
    response, *predictors = map(preparation.name_of, (sample.response, *sample.predictors))
    if preparation.column(response).kind == "category":
        return None
    exposure = sample.exposure and preparation.name_of(sample.exposure)
    return replace(sample, response=response, predictors=tuple(predictors), exposure=exposure)


def _last_chosen(name: str) -> str | None:
    found = setting(SHARED + name)
    return None if found is None else str(found)
