"""Bootstrap and approximately unbiased values, from resamples of several sizes.

If a branch comes back with probability p in resamples of r times the usual size, then the normal
quantile of 1 - p is about v√r + c/√r. Here v is the data's signed distance from the edge of the
region that gives the branch, and c the curvature of that edge. BP is 1 - Φ(v + c). AU is
1 - Φ(v - c), in which the bias from the curvature is gone.

Shimodaira (2002), Systematic Biology 51, 492-508; Suzuki and Shimodaira (2006), Bioinformatics 22,
1540-1542.
"""

import math
from statistics import NormalDist

import numpy as np

from dendria._types import Floats, Ints

FEWEST_SIZES = 3

_TENTHS = np.arange(5, 15)
_RARE = 0.001  # shares this near to 0 or 1 say little about their quantile
_quantile = np.vectorize(NormalDist().inv_cdf, otypes=[float])
_probability = np.vectorize(NormalDist().cdf, otypes=[float])


def sample_sizes(n_columns: int) -> Ints:
    """From half of the columns to 1.4 times as many."""
    return np.unique(np.maximum(n_columns * _TENTHS // 10, 1))


def _density(z: Floats) -> Floats:
    return np.asarray(np.exp(-(z**2) / 2) / math.sqrt(2 * math.pi))


def fitted_values(found: Ints, tries: Ints, ratios: Floats) -> tuple[Floats, Floats, Floats]:
    """BP, AU and AU's standard error, from how often each branch (across) was found at each size.

    The fit is by weighted least squares. A branch that is nearly always or nearly never found
    allows none: its BP is its plain share, and its AU is 1 or 0.
    """
    shares = (found / np.maximum(tries, 1)[:, None]).T
    bp = shares[:, np.flatnonzero(ratios == 1)[0]].copy()
    au, error = (shares[:, tries > 0].mean(axis=1) >= 0.5).astype(float), np.zeros(len(shares))
    is_telling = (shares > _RARE) & (shares < 1 - _RARE)
    fits = is_telling.sum(axis=1) >= FEWEST_SIZES

    shares = np.where(is_telling, shares, 0.5)[fits]
    z = -_quantile(shares)
    weights = is_telling[fits] * tries * _density(z) ** 2 / (shares * (1 - shares))
    design = np.column_stack([ratios**0.5, ratios**-0.5])
    covariance = np.linalg.inv(np.einsum("bs,si,sj->bij", weights, design, design))
    distance, curvature = np.einsum("bij,bs,sj->ib", covariance, weights * z, design)
    bp[fits], au[fits] = _probability(-distance - curvature), _probability(curvature - distance)
    variance = covariance[:, 0, 0] + covariance[:, 1, 1] - 2 * covariance[:, 0, 1]
    error[fits] = _density(curvature - distance) * np.sqrt(variance)
    return bp, au, error
