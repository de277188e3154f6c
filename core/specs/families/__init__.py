"""The kinds of response. All that differs between them is here, one file each."""

from .binomial import Binomial
from .family import Family, Loss
from .gaussian import Gaussian
from .negative_binomial import NegativeBinomial
from .poisson import Poisson

FAMILIES: dict[str, Family] = {
    "gaussian": Gaussian(),
    "binomial": Binomial(),
    "poisson": Poisson(),
    "negative_binomial": NegativeBinomial(),
}
DEFAULT_FAMILY = "gaussian"

__all__ = ["DEFAULT_FAMILY", "FAMILIES", "Family", "Loss", "simplest_family"]


def simplest_family(name: str) -> str:
    """The first that scores predictions as this one does. Models that share it can be ranked together."""
    return next(other for other, family in FAMILIES.items() if family.loss == FAMILIES[name].loss)
