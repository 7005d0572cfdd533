"""95% confidence intervals."""

import math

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
