"""Fits that no common Python library gives as R does, written out for the script.

Each goes from `x`, `y`, `weights` and any groups' `codes` to `beta`, `covariance` and `figures`.
"""

from typing import NamedTuple


class Algorithm(NamedTuple):
    code: str
    scipy: tuple[str, ...] = ()
    df: str | None = None  # of each of the `combinations`, where each has its own


FIRTH = Algorithm("""
# Firth's method, as R's brglm2: each row also counts a little as an event, and a little as none.
beta = np.zeros(x.shape[1])
for step_count in range(10_000):
    chance = stats.logistic.cdf(x @ beta)
    information = weights * chance * stats.logistic.sf(x @ beta)
    covariance = np.linalg.inv(x.T * information @ x)
    leverage = information * (x @ covariance * x).sum(axis=1)
    if step_count < 25:  # brglm2 starts from equal leverages
        leverage = np.full(len(x), x.shape[1] / len(x))
    step = covariance @ x.T @ (weights * (y - chance) + leverage * (0.5 - chance))
    beta += step / max(1 + (leverage / weights).max(), abs(x @ step).max() / 2)  # whole steps can diverge
    if step_count >= 25 and (abs(step) < 1e-11 * np.sqrt(np.diag(covariance))).all():
        break
figures = {"deviance": -2 * weights @ stats.logistic.logcdf((2 * y - 1) * (x @ beta))}""")

HUBER = Algorithm("""
# Huber's method, as R's MASS::rlm. statsmodels' RLM has a slightly different scale and errors.
x, y, (n, p) = x * np.sqrt(weights)[:, None], y * np.sqrt(weights), x.shape
root, residual = np.ones(n), y
for _ in range(2_000):
    beta = np.linalg.lstsq(x * root[:, None], y * root, rcond=None)[0]
    before, residual = residual, y - x @ beta
    scale = np.median(abs(residual)) / 0.6745
    limit = 1.345 * scale
    root = np.sqrt(limit / np.maximum(abs(residual), limit))
    if abs(residual - before).max() < 1e-11 * scale:
        break
within = abs(residual) <= limit
correction = (1 + p * within.var(ddof=1) / (n * within.mean() ** 2)) / within.mean()
variance = np.square(residual.clip(-limit, limit)).sum() / (n - p) * correction**2
covariance = variance * np.linalg.pinv(x) @ np.linalg.pinv(x).T
figures = {"sigma": scale}""")

RANDOM_INTERCEPT = Algorithm(
    """
# A random intercept by REML, as R's lmerTest. statsmodels' MixedLM has no Satterthwaite df.
sizes, both = np.bincount(codes, weights), np.column_stack([x, y])
means = np.array([np.bincount(codes, weights * column) / sizes for column in both.T]).T


def fit_at(ratio):  # the groups' standard deviation over the residual's
    share = 1 - 1 / np.sqrt(1 + ratio**2 * sizes)
    r = np.linalg.qr((both - (share[:, None] * means)[codes]) * np.sqrt(weights)[:, None], "r")
    logs = np.log1p(ratio**2 * sizes).sum() + 2 * np.log(abs(np.diag(r)[:-1])).sum()
    inverse = np.linalg.inv(r[:-1, :-1])
    return inverse @ r[:-1, -1], inverse @ inverse.T, r[-1, -1] ** 2, logs


def criterion(ratio, log_variance=None):
    _, _, squares, logs = fit_at(ratio)
    log_variance = np.log(squares / df_residual) if log_variance is None else log_variance
    return logs + df_residual * log_variance + squares / np.exp(log_variance)


def satterthwaite(each):  # by central differences in the ratio and the log of the variance
    at, steps = np.array([ratio, np.log(variance)]), np.diag([1e-3 * max(ratio, 0.1), 1e-3])
    curvature = [[sum(i * j * criterion(*(at + i * a + j * b)) for i in (1, -1) for j in (1, -1)) / 4
                  for a in steps] for b in steps]
    low, high = (np.log(each @ fit_at(ratio + i * steps[0, 0])[1] @ each) for i in (-1, 1))
    slope = np.array([(high - low) / 2, steps[1, 1]])
    return 1 / (slope @ np.linalg.solve(curvature, slope))


df_residual = len(x) - x.shape[1]
guess = min(np.geomspace(1e-2, 1e4, 13) / np.sqrt(sizes.mean()), key=criterion)
ratio = abs(optimize.minimize_scalar(criterion, (guess, 1.1 * guess), tol=1e-10).x)
beta, unscaled, squares, _ = fit_at(ratio)
variance = squares / df_residual
covariance = variance * unscaled
figures = {"group SD": ratio * np.sqrt(variance), "sigma": np.sqrt(variance)}""",
    ("optimize",),
    "[satterthwaite(each) for each in combinations]",
)
