"""The kinds of response. All that differs between them is here, one file each."""

from .binomial import Binomial
from .family import Family, Loss
from .gaussian import Gaussian
from .poisson import Poisson

FAMILIES: dict[str, Family] = {"gaussian": Gaussian(), "binomial": Binomial(), "poisson": Poisson()}
DEFAULT_FAMILY = "gaussian"

__all__ = ["DEFAULT_FAMILY", "FAMILIES", "Family", "Loss"]
