"""95% confidence intervals."""

import math
import statistics
from collections.abc import Sequence

_Z = 1.959964


def wilson(successes: float, trials: int) -> tuple[float, float]:
    """Wilson's score interval for a rate, which stays sensible near 0 and 1."""
    centre = (successes + _Z**2 / 2) / (trials + _Z**2)
    reach = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4) / (trials + _Z**2)
    return (0.0 if successes == 0 else centre - reach), (1.0 if successes == trials else centre + reach)


def paired_difference(only_first: int, only_second: int, trials: int) -> tuple[float, float]:
    """For the difference of two rates over the same trials, from the trials on which only one succeeded.

    Bonett and Price's adjusted Wald interval.
    """
    first, second = (only_first + 1) / (trials + 2), (only_second + 1) / (trials + 2)
    reach = _Z * math.sqrt((first + second - (first - second) ** 2) / (trials + 2))
    return max(first - second - reach, -1.0), min(first - second + reach, 1.0)


def mean_interval(sample: Sequence[float]) -> tuple[float, float]:
    """Student's t interval for a mean; NaN for fewer than two values."""
    return _t_interval(statistics.fmean(sample), [sample])


def welch_interval(first: Sequence[float], second: Sequence[float]) -> tuple[float, float]:
    """For the first of two independent samples' means less the second's, whatever their variances."""
    return _t_interval(statistics.fmean(first) - statistics.fmean(second), [first, second])


def _t_interval(centre: float, samples: Sequence[Sequence[float]]) -> tuple[float, float]:
    from scipy.special import stdtrit  # Slow to import, and `pursuit match` has no use for it.

    if min(map(len, samples)) < 2:
        return math.nan, math.nan
    parts = [(statistics.variance(sample) / len(sample), len(sample) - 1) for sample in samples]
    if not (variance := sum(part for part, _ in parts)):
        return centre, centre
    freedom = 1 / sum((part / variance) ** 2 / degrees for part, degrees in parts)
    reach = float(stdtrit(freedom, 0.975)) * math.sqrt(variance)
    return centre - reach, centre + reach
