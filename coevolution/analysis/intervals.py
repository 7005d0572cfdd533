"""95% confidence intervals."""

import math

_Z = 1.959964


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """Wilson's score interval for a rate, which stays sensible near 0 and 1."""
    centre = (successes + _Z**2 / 2) / (trials + _Z**2)
    reach = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4) / (trials + _Z**2)
    return (0.0 if successes == 0 else centre - reach), (1.0 if successes == trials else centre + reach)
