"""The report: one HTML file, from the same tables, charts and words as the screen. No Streamlit."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from html import escape

from core.characters import xml_safe
from core.checks import run_checks
from core.data.dataset import Dataset
from core.inference import STANDARDIZED_CONVENTION, standardized
from core.messages import FitlineError
from core.model.model import Model
from core.wording import describe_method, explain_coefficients, explain_fit
from core.wording.equation import equation
from core.work.ranking import Entry, rank_models
from core.work.tables import excluded_in_full

from ..charts import fits, images
from ..charts.plot import Chart
from . import markup, tables

_MOST_EFFECTS = 8
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


@dataclass(frozen=True, eq=False)
class Report:
    name: str
    data: Dataset
    model: Model
    level: float
    label: str | None = None  # the column that names each row
    rivals: tuple[Entry, ...] = ()  # with this model
    excluded: tuple[int, ...] = ()

    @property
    def provenance(self) -> list[str]:
        """Where the rows came from, and which were left out."""
        receipt = [str(note) for note in self.data.notes if note.kind != "excluded"]
        return [f"Data: {self.data.name}.", *receipt, *excluded_in_full(self.excluded)]

    def parts(self) -> Iterator[str | Chart]:
        model, level = self.model, self.level
        yield markup.headline(equation(model), [*tables.key_figures(model), tables.rows_used(model)])
        yield "<h2>In plain words</h2>" + markup.bullets(
            [explain_fit(model), *explain_coefficients(model, level)]
        )
        yield "<h2>Data</h2>" + markup.bullets([*self.provenance, *model.notes, *describe_method(model)])
        yield "<h2>Coefficients</h2>" + tables.estimates_html(
            tables.coefficient_table(model, level), most=len(model.coefficient_names)
        )
        yield markup.figures(tables.further_figures(model))
        if model.has_tests and model.has_terms:
            yield "<h2>Tests of whole terms</h2>" + markup.table(tables.term_tests(model))
        yield "<h2>Charts</h2>"
        yield fits.actual_against_predicted(fits.sample_of(model, self.label))
        with suppress(FitlineError):
            if len(slopes := standardized(model, level)[int(model.spec.intercept) :]):
                chart = fits.coefficient_plot(slopes, "Standardised coefficient")
                yield replace(chart, caption=chart.caption + STANDARDIZED_CONVENTION)
        yield from fits.typical_effects(model, model.spec.predictors[:_MOST_EFFECTS], level)
        yield from self._checks()
        yield from self._comparison()

    def _checks(self) -> Iterator[str | Chart]:
        checks = run_checks(self.model)
        yield "<h2>Checks</h2>"
        for check in checks:
            yield markup.check_heading(check)
            yield markup.paragraph(
                check.finding if check.verdict == "ok" else f"{check.finding} {check.consequence}"
            )
        yield from (replace(fits.check_chart(check), title=check.heading) for check in checks)

    def _comparison(self) -> Iterator[str | Chart]:
        if len(self.rivals) < 2:
            return
        yield "<h2>Comparison</h2>"
        try:
            ranking = rank_models(self.rivals)
        except FitlineError as error:
            yield markup.note(error, "caution")
            return
        if (found := ranking.comparison) is None:
            yield markup.bullets(ranking.notes)
            return
        yield markup.table(tables.comparison_table(found)) + markup.bullets(
            ["Held out by 10 random folds.", *ranking.notes]
        )
        yield fits.comparison_chart(found)

    def html(self) -> str:
        """It holds no script and loads nothing."""
        parts = list(self.parts())
        charts = [part for part in parts if isinstance(part, Chart)]
        drawn = dict(zip(charts, images.pictures(charts, "svg", 440), strict=True))

        def picture(chart: Chart) -> str:
            source = base64.b64encode(drawn[chart]).decode()
            words = markup.paragraph(f"{chart.title}. {chart.caption}", "quiet")
            return (
                f'<figure><img alt="{escape(chart.title)}" '
                f'src="data:image/svg+xml;base64,{source}">{words}</figure>'
            )

        title = f"{self.name}: {self.model.spec.response}"
        body = "\n".join(part if isinstance(part, str) else picture(part) for part in parts)
        style = markup.asset("content.css") + markup.asset("report.css")
        return xml_safe(
            '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
            f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
            f"<title>{escape(title)}</title><style>{style}</style></head>\n"
            f"<body><h1>{escape(title)}</h1>\n{body}\n</body></html>\n"
        )
