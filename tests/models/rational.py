"""Least squares in exact rational arithmetic, on the very numbers that float64 holds."""

from fractions import Fraction

import numpy as np

fractions = np.vectorize(lambda value: Fraction(float(value)), otypes=[object])


def inverse(matrix):
    """By Gauss-Jordan elimination, which needs no pivoting on a positive definite matrix."""
    size = len(matrix)
    rows = np.hstack([matrix, fractions(np.eye(size))])
    for at in range(size):
        pivot = rows[at] / rows[at, at]
        rows = rows - np.outer(rows[:, at], pivot)
        rows[at] = pivot
    return rows[:, size:]


class ExactFit:
    """`columns` are arrays of fractions, so that powers and products are not rounded either."""

    def __init__(self, columns, response, weights=None):
        self.x, y = np.column_stack(columns), fractions(response)
        self.weights = fractions(np.ones(len(y)) if weights is None else weights)
        self.inverse = inverse((self.x.T * self.weights) @ self.x)
        coefficients = self.inverse @ ((self.x.T * self.weights) @ y)
        self.estimates, self.residuals = coefficients.astype(float), y - self.x @ coefficients
        self.dispersion = self.weights @ self.residuals**2 / (len(y) - len(columns))
        self.errors = np.sqrt((self.inverse.diagonal() * self.dispersion).astype(float))

    def leverage(self):
        return (self.x @ self.inverse * self.x).sum(axis=1) * self.weights

    def hc3_errors(self):
        changes = self.inverse @ self.x.T * (self.weights * self.residuals / (1 - self.leverage()))
        return np.linalg.norm(changes.astype(float), axis=1)

    def cooks_distances(self):
        leverage = self.leverage()
        squares = self.weights * self.residuals**2 * leverage / (1 - leverage) ** 2
        return (squares / self.dispersion / len(self.inverse)).astype(float)
