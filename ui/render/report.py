"""The report, from the same tables, charts and words as the screen. No Streamlit."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby

from core.checks import run_checks
from core.data.dataset import Dataset
from core.data.describing import table_one
from core.folds import TEN_FOLDS, Folds
from core.forecast import outlook, wording
from core.forecast.backtest import backtest
from core.forecast.plan import Forecast
from core.forecast.terms import others_of
from core.inference import STANDARDIZED_CONVENTION, standardized
from core.inference.separate import fit_separately
from core.inference.slopes import Moderation, moderations
from core.messages import FitlineError
from core.model.labels import with_labels
from core.model.model import Model
from core.progress import checkpoint, step, tracked
from core.reporting import model_tables
from core.reporting.contents import Bullets, Heading, Paragraph
from core.reporting.diagnostics import named_statistic
from core.reporting.frames import tabulated
from core.reporting.paragraphs import methods_paragraph, results_paragraphs
from core.reporting.readings import readings_table
from core.reporting.separate import separate_table, slopes_verdict
from core.reporting.table import Table
from core.wording import describe_method, explain_coefficients, explain_fit
from core.wording.equation import equation, is_abridged, whole_equation
from core.work.ranking import rank_models
from core.work.tables import Selection, excluded_in_full

from ..charts import estimates, fits, forecasts
from . import markup, tables
from .documents import Part, Styled

SECTIONS = {
    "methods": "Methods paragraph",
    "results": "Results paragraph",
    "table": "Regression table",
    "forecast": "Forecast",
    "data": "Data and descriptive statistics",
    "words": "In plain words",
    "coefficients": "Coefficients",
    "tests": "Tests of whole terms (ANOVA)",
    "means": "Adjusted means",
    "slopes": "Simple slopes",
    "separate": "Separate fits",
    "readings": "Calibration readings",
    "charts": "Charts",
    "checks": "Checks",
    "comparison": "Comparison",
}
Sections = dict[str, Callable[[], Iterator[Part]]]
_MOST_EFFECTS, _MOST_FACTORS, _MOST_DESCRIBED = 8, 4, 30


@dataclass(frozen=True)
class Reported:
    """A model under the name that the report gives it."""

    name: str
    data: Dataset
    model: Model
    selection: Selection = field(compare=False)  # `data` stands for it
    label: str | None = None  # the column that names each row
    forecast: str | None = None  # the settings of the Forecast page as JSON, for a model that was made there
    separately: str | None = None  # the column by whose groups the user has fitted it
    is_calibration: bool = False
    measured: float | None = None  # a response that the user has typed, to read the predictor from

    @property
    def provenance(self) -> list[str]:
        """Where the rows came from, how the columns were made, and which rows were left out."""
        receipt = [str(note) for note in self.data.notes if note.kind != "excluded"]
        made = self.selection.made(self.model.spec.columns)
        return [f"Data: {self.data.name}.", *receipt, *made, *excluded_in_full(self.selection.excluded)]


@dataclass(frozen=True, eq=False)
class Report:
    entries: tuple[Reported, ...]
    detailed: tuple[Reported, ...]  # those that get sections of their own
    table: Table
    level: float = 0.95
    sections: tuple[str, ...] = tuple(SECTIONS)
    steps: tuple[tuple[str, float], ...] = ()
    folds: Folds = TEN_FOLDS

    @property
    def title(self) -> str:
        if len(self.entries) > 1:
            return self.table.title
        return f"{self.entries[0].name}: {self.entries[0].model.spec.response}"

    def parts(self) -> list[Part]:
        is_named, parts = len(self.entries) > 1, list[Part]()
        opening = {"methods": self._methods, "results": self._results, "table": lambda: iter([self.table])}
        chapters: list[tuple[str | None, Sections]] = [(None, opening)]
        for entry in self.detailed:
            own = _OneModel(entry, self.level, dict(self.steps))
            chapters.append((entry.name if is_named else None, own.sections))
        chapters.append((None, {"comparison": self._comparison}))
        wanted = [
            (name, key, make) for name, own in chapters for key, make in own.items() if key in self.sections
        ]
        headed = set[str | None]([None])
        with step("Writing the report"):
            for name, key, make in tracked(wanted):
                if section := _section(key, make, 1 if name is None else 2):
                    parts += section if name in headed else [Heading(str(name)), *section]
                    headed.add(name)
        return parts

    @property
    def _models(self) -> dict[str, Model]:
        return {entry.name: entry.model for entry in self.entries}

    def _methods(self) -> Iterator[Part]:
        notes = {
            entry.name: [
                f"The data are from {entry.data.name}.",
                *entry.selection.made(entry.model.spec.columns),
                *(str(note) for note in entry.data.notes if note.kind == "filter"),
                *replace(entry.selection, filters=()).left_out(),
            ]
            for entry in self.entries
        }
        yield Paragraph(methods_paragraph(self._models, self.level, notes))

    def _results(self) -> Iterator[Part]:
        yield from map(Paragraph, results_paragraphs(self._models, self.level, dict(self.steps)))

    def _comparison(self) -> Iterator[Part]:
        if len(self.entries) < 2:
            return
        ranking = rank_models([(entry.name, entry.data, entry.model) for entry in self.entries], self.folds)
        notes = tuple(map(str, ranking.notes))
        if (found := ranking.comparison) is None:
            yield Bullets(notes)
            return
        held_out = _FOLDS[self.folds.scheme].format(
            count=len(found.validations[found.best].fold_losses), column=self.folds.column or "the rows"
        )
        yield tabulated("Held-out error", tables.comparison_table(found), [held_out, *notes])
        yield fits.comparison_chart(found)


_FOLDS = {
    "random": "Held out by {count} random folds.",
    "group": "Held out by {count} folds, each with whole groups of {column}.",
    "time": "Held out by {count} folds in the order of {column}, each predicted from the rows before it.",
}
_HEADINGS = {"methods": "Methods", "results": "Results", "data": "Data", "coefficients": "Estimates"}


def _section(key: str, make: Callable[[], Iterator[Part]], level: int) -> list[Part]:
    """One that does not apply to the model is left out, and one that fails says why."""
    parts: list[Part] = []
    with step(f"Writing the report: {SECTIONS[key]}"):
        try:
            for part in make():
                parts.append(part)
                checkpoint()
        except FitlineError as error:
            parts.append(Paragraph(str(error)))
    return [Heading(_HEADINGS.get(key, SECTIONS[key]), level), *parts] if parts else []


@dataclass(frozen=True)
class _OneModel:
    entry: Reported
    level: float
    steps: Mapping[str, float]

    @property
    def model(self) -> Model:
        return self.entry.model

    @property
    def sections(self) -> Sections:
        tested = {"tests": self._tests, "means": self._means, "slopes": self._slopes}
        return {
            "forecast": self._forecast,
            "words": self._words,
            "data": self._data,
            "coefficients": self._coefficients,
            **(tested if self.model.has_tests and self.model.has_terms else {}),
            "separate": self._separate,
            "readings": self._readings,
            "charts": self._charts,
            "checks": self._checks,
        }

    def _forecast(self) -> Iterator[Part]:
        if self.entry.forecast is None:
            return
        model, line = self.model, outlook.timeline(self.model)
        forecast = Forecast(model, line, json.loads(self.entry.forecast), self.level)
        tested = backtest(model, line, len(forecast.times), self.level)
        forecast, past = replace(forecast, tested=tested), outlook.history(model, line)
        yield Paragraph(f"{forecast.finding} {wording.describe_timeline(line)}")
        yield forecasts.outlook(forecast, past)
        assumed = forecast.future[others_of(model.spec)].add_prefix("Assumed: ")
        yield tabulated(
            "Forecast", forecast.table.join(assumed), [wording.MEDIAN] if model.predicts_median else []
        )
        if tested:
            yield Bullets(tuple(wording.describe_backtest(model, line, tested, self.level)))
            yield forecasts.backtest(model, past, tested)

    def _words(self) -> Iterator[Part]:
        model, line = self.model, equation(self.model)
        yield Styled(
            markup.headline(line, [*tables.key_figures(model), tables.rows_used(model)]), Paragraph(line)
        )
        if is_abridged(model):
            yield Paragraph(f"In full: {whole_equation(model)}")
        yield Bullets((explain_fit(model), *explain_coefficients(model, self.level, self.steps)))

    def _data(self) -> Iterator[Part]:
        model = self.model
        yield Bullets((*self.entry.provenance, *map(str, model.notes), *describe_method(model)))
        if model.spec.frequencies is None:  # otherwise a row is not one case
            names = [model.response, *model.spec.predictors][:_MOST_DESCRIBED]
            described = table_one(model.cells(names), names, model.response if model.has_classes else None)
            yield tabulated("Descriptive statistics of the rows used", described)

    def _coefficients(self) -> Iterator[Part]:
        model, figures = self.model, tables.further_figures(self.model)
        yield tabulated("Coefficients", tables.coefficient_table(model, self.level))
        yield Styled(
            markup.figures(figures), Paragraph("; ".join(f"{each.label} {each.value}" for each in figures))
        )
        if model.words.ratio and model.has_terms:
            yield estimates.forest(model, self.steps, self.level)
            can_move_alone = len(model.inputs.tied) < len(model.spec.predictors)
            if model.has_tests and not model.is_separated and can_move_alone:
                yield model_tables.marginal_table(model, self.steps, self.level)

    def _tests(self) -> Iterator[Part]:
        yield model_tables.anova_table(self.model)

    def _means(self) -> Iterator[Part]:
        names = model_tables.compared_factors(self.model)[:_MOST_FACTORS]
        for name in names:
            yield model_tables.means_table(self.model, name, self.level)
            yield model_tables.pairs_table(self.model, name, self.level)
        yield from (estimates.means_chart(self.model, name, self.level) for name in names)

    def _slopes(self) -> Iterator[Part]:
        """Each pair of interacting columns once."""
        pairs = sorted(moderations(self.model).items(), key=lambda pair: sorted(pair[0]))
        firsts = [next(both) for _, both in groupby(pairs, lambda pair: sorted(pair[0]))]
        for (_, by), predictor in firsts[:_MOST_FACTORS]:
            moderation = Moderation(self.model, predictor, by)
            yield model_tables.slopes_table(moderation, None, self.level)
            for term in moderation.terms[:_MOST_FACTORS]:
                if moderation.is_continuous:
                    yield Bullets(tuple(model_tables.region_sentences(moderation, self.level, term)))
                chart = estimates.slope_chart(moderation, term, self.level)
                yield replace(chart, title=f"Effect of {term} by {by}")

    def _separate(self) -> Iterator[Part]:
        if (by := self.entry.separately) is not None:
            found = fit_separately(self.entry.data.frame, self.model.spec, by)
            yield Paragraph(slopes_verdict(found, self.level))
            yield separate_table(found, self.level)

    def _readings(self) -> Iterator[Part]:
        if self.entry.is_calibration and (
            table := readings_table(self.model, self.entry.measured, self.level)
        ):
            yield table

    def _charts(self) -> Iterator[Part]:
        model = self.model
        yield fits.actual_against_predicted(fits.sample_of(model, self.entry.label))
        if not model.words.ratio and len(
            slopes := standardized(model, self.level)[int(model.spec.intercept) :]
        ):
            chart = fits.coefficient_plot(with_labels(model, slopes), "Standardised coefficient")
            yield replace(chart, caption=chart.caption + STANDARDIZED_CONVENTION)
        yield from fits.typical_effects(model, model.inputs.varied[:_MOST_EFFECTS], self.level)

    def _checks(self) -> Iterator[Part]:
        checks = run_checks(self.model)
        for check in checks:
            yield Styled(markup.check_heading(check), Heading(markup.plain_verdict(check), 3))
            consequence = "" if check.verdict == "ok" else check.consequence
            sentences = (check.finding, consequence, named_statistic(self.model, check.key))
            yield Paragraph(" ".join(filter(None, sentences)))
        yield from (replace(fits.check_chart(check), title=check.heading) for check in checks)
