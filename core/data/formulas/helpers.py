"""Small functions for scripts, where R or Python has none that treats gaps as a formula does.

A script gets only those that it uses. Each may use the ones above it.
"""

import re

_R = r"""
finite <- function(x) ifelse(is.finite(x), x, NA)
power <- function(a, b) ifelse(is.na(a + b), NA, a^b)
logarithm <- function(x, base = exp(1)) suppressWarnings(log(x, ifelse(base > 0, base, NA)))
rounded <- function(x, digits = 0) {  # halves go away from zero
  scale <- 10^trunc(digits)
  sign(x) * floor(abs(x) * scale * (1 + 2^-52) + 0.5) / scale
}
all_of <- function(...) rowSums(cbind(...) == 0) == 0
any_of <- function(...) rowSums(cbind(...) != 0) > 0
pick <- function(test, yes, no) ifelse(rep_len(test, nrow(data)) != 0, yes, no)
one_of <- function(x, ...) Reduce(`+`, lapply(list(...), `==`, x)) > 0
if_missing <- function(x, other) pick(is.na(x), other, x)
as_text <- function(x) if (is.character(x)) x else ifelse(is.na(x), NA, sprintf("%.15g", x + 0))
bins <- function(x, ...) {
  cuts <- as_text(c(...))
  middle <- sprintf("%s to < %s", head(cuts, -1), cuts[-1])
  c(paste("<", cuts[1]), middle, paste("\u2265", tail(cuts, 1)))[findInterval(x, c(...)) + 1]
}
recode <- function(x, ...) {  # old, new, old, new, and perhaps a value for all others
  given <- list(...)
  pairs <- 2 * seq_len(length(given) %/% 2)
  new <- unlist(given[pairs])
  others <- if (is.character(new)) as_text(x) else if (is.character(x) && !all(is.na(new))) NA else x
  if (length(given) %% 2) others <- given[[length(given)]]
  at <- match(x, unlist(given[pairs - 1]))
  pick(is.na(x), NA, pick(is.na(at), others, new[at]))
}
lagged <- function(x, rows = 1, time = seq_along(x), ...) {
  result <- x[rep(NA_integer_, length(x))]
  sorted <- order(time, na.last = NA)
  for (at in if (...length()) split(sorted, lapply(list(...), `[`, sorted)) else list(sorted)) {
    from <- seq_along(at) - rows
    result[at] <- x[at[ifelse(from > 0, from, NA_integer_)]]
  }
  result
}
change <- function(x, ...) x - lagged(x, ...)
as_time <- function(days) as.POSIXct(round(days * 86400, 3), origin = "1970-01-01", tz = "UTC")
date_part <- function(days, code) as.numeric(format(as_time(days), code))
date_text <- function(days) sub(" 00:00:00", "", format(as_time(days), "%Y-%m-%d %H:%M:%S"))
as_days <- function(x, month = NULL, day = 1) {
  if (!is.null(month)) x <- x * 10000 + month * 100 + day
  digits <- gsub("\\D", "", gsub("\\b(\\d)\\b", "0\\1", as_text(x), perl = TRUE))
  digits <- paste0(digits, substring("00000101000000", nchar(digits) + 1))
  as.numeric(as.POSIXct(digits, format = "%Y%m%d%H%M%S", tz = "UTC")) / 86400
}
concat <- function(...) {
  Reduce(function(a, b) pick(is.na(a) | is.na(b), NA, paste0(a, b)), Map(as_text, list(...)))
}
contains <- function(x, part) ifelse(is.na(x), NA, grepl(tolower(part), tolower(as_text(x)), fixed = TRUE))
"""

_PYTHON = r'''
def column(x):
    return pd.Series(x, data.index)
def side_by_side(*values):
    return pd.concat(map(column, values), axis=1)
def known(result, *values):
    """Missing wherever one of the values is."""
    return column(result).where(side_by_side(*values).notna().all(axis=1))
def finite(x):
    return column(x).replace([np.inf, -np.inf], np.nan)
def power(a, b):
    return known(column(a).astype(float) ** b, a, b)
def logarithm(x, base=np.e):
    return np.log(column(x)) / np.log(np.where(base > 0, base, np.nan))
def rounded(x, digits=0):
    """Halves go away from zero."""
    scale = 10.0 ** np.trunc(digits)
    return np.sign(x) * np.floor(abs(x) * scale * (1 + 2**-52) + 0.5) / scale
def compare(a, sign, b):
    method = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}[sign]
    return known(getattr(column(a), method)(b).astype(float), a, b)
def all_of(*tests):
    return known(side_by_side(*tests).ne(0).all(axis=1).astype(float), *tests)
def any_of(*tests):
    return known(side_by_side(*tests).ne(0).any(axis=1).astype(float), *tests)
def pick(test, yes, no):
    return known(column(yes).astype(object).where(column(test) != 0, no), test).infer_objects()
def one_of(x, *options):
    return any_of(*(compare(x, "==", option) for option in options))
def if_missing(x, other):
    return pick(column(x).isna(), other, x)
def row_mean(*values):
    return sum(values) / len(values)
def row_min(*values):
    return side_by_side(*values).min(axis=1, skipna=False)
def row_max(*values):
    return side_by_side(*values).max(axis=1, skipna=False)
def as_text(x):
    return column(x).map(lambda one: one if isinstance(one, str) else f"{one + 0:.15g}", na_action="ignore")
def bins(x, *cuts):
    middle = [f"{low:.15g} to < {high:.15g}" for low, high in zip(cuts, cuts[1:])]
    names = np.array([f"< {cuts[0]:.15g}", *middle, f"\u2265 {cuts[-1]:.15g}"])
    return known(names[np.searchsorted(cuts, x, "right")], x)
def recode(x, *given):
    """Old, new, old, new, and perhaps a value for all others."""
    x, new = column(x), dict(reversed(list(zip(given[::2], given[1::2]))))
    if len(given) % 2:
        others = given[-1]
    elif any(isinstance(each, str) for each in new.values()):
        others = as_text(x)
    else:
        others = x if pd.api.types.is_numeric_dtype(x) or pd.isna(list(new.values())).all() else np.nan
    return known(pick(x.isin(list(new)), x.map(new), others), x)
def lagged(x, rows=1, time=None, *groups):
    order = data.index if time is None else time.dropna().sort_values(kind="stable").index
    ordered = x.loc[order].groupby([each.loc[order] for each in groups]) if groups else x.loc[order]
    return ordered.shift(int(rows)).reindex(data.index)
def change(x, *settings):
    return x - lagged(x, *settings)
def as_dates(days):
    return pd.to_datetime((column(days) * 86_400_000).round(), unit="ms")
def date_text(days):
    return as_dates(days).dt.strftime("%Y-%m-%d %H:%M:%S").str.removesuffix(" 00:00:00")
def as_days(x, month=None, day=1):
    text = as_text(x if month is None else x * 10000 + month * 100 + day)
    moments = pd.to_datetime(text, errors="coerce", format="ISO8601", utc=True)
    return (moments - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(days=1)
def concat(*values):
    return known(side_by_side(*map(as_text, values)).fillna("").astype(str).agg("".join, axis=1), *values)
def contains(x, part):
    return as_text(x).map(lambda text: float(part.lower() in text.lower()), na_action="ignore").astype(float)
'''


def _by_name(code: str) -> dict[str, str]:
    blocks = re.split(r"\n(?=\w)", code.strip())
    return {re.split(r"\W", block.removeprefix("def "))[0]: block for block in blocks}


HELPERS = {"r": _by_name(_R), "python": _by_name(_PYTHON)}
