"""Formulas on screen: the language at a glance, and a mistake marked where it is."""

from html import escape

from core.data.formulas.parsing import FormulaError

_AROUND = 80

FORMULA_HELP = """\
Write as in a spreadsheet. A name with spaces goes in brackets: `[Read score]`.

| | |
|---|---|
| Arithmetic | `+ - * / ^` `log` (natural) `log10` `exp` `sqrt` `abs` `round` `floor` `ceiling` `mod` |
| Tests | `= <> < <= > >=` `and` `or` `not` `oneof(x, "a", "b")` `if(test, yes, no)` |
| Of a column | `mean(x)` `sd` `median` `min` `max` `sum` `count` `quantile(x, 0.25)` `standardize` |
| Across a row | `mean(a, b)` `sum` `min` `max` |
| Groups | `bins(x, 18, 65)` `quantile_bins(x, 4)` `recode(x, 1, "low", 2, "high")` `lump(x, 10)` |
| Earlier rows | `lag(x, 1)` `diff(x, 1, year, country)` |
| Dates | `year` `quarter` `month` `day` `weekday` `date("2025-12-31")` |
| Gaps | `ismissing(x)` `ifmissing(x, 0)` `missing()` |
"""


def mistake(error: FormulaError) -> str:
    text, start, end = error.formula, error.start, error.end
    before, part, after = map(
        escape, (text[:start][-_AROUND:], text[start:end][:_AROUND], text[end:][:_AROUND])
    )
    marked = f'<div class="fl-formula">{before}<mark>{part or " "}</mark>{after}</div>'
    return f'<div class="fl-note fl-problem" role="alert">{marked}{escape(error.problem)}</div>'
