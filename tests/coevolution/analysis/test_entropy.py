import itertools

import numpy as np
import pytest

from coevolution.analysis.entropy import entropy, entropy_contour, order, period

DE_BRUIJN = "00000100011001010011101011011111"


def test_a_de_bruijn_sequence_looks_random_until_window_five():
    sequence = (DE_BRUIJN * 32)[:1000]
    contour = entropy_contour(sequence)
    assert contour[:5] == pytest.approx(1, abs=1e-3)
    assert not contour[5:].any()
    assert (order(sequence), period(sequence)) == (5, 32)
    # Exactly, when whole cycles are scored.
    assert entropy_contour(DE_BRUIJN * 9, largest=32)[:6].tolist() == [1, 1, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("cycle", "expected"),
    [("0", 0), ("01", 1), ("0011", 2), ("NESW", 1), ([None, (1, 2), "x", "x"], 2), ("1" * 13 + "0", 13)],
)
def test_order_and_period_of_any_symbols(cycle, expected):
    assert (order(cycle * 100), period(cycle * 100)) == (expected, len(cycle))


def test_entropy_is_in_bits_whatever_the_alphabet(rng):
    assert entropy("NESW" * 50, 0) == 2
    sticky = np.cumsum(rng.random(100_000) < 0.1) % 2
    assert entropy(sticky, 1) == pytest.approx(0.469, abs=0.01)
    assert order(sticky, largest=6) == 1


def test_a_short_random_sequence_seems_predictable_from_large_windows(rng):
    short, long = (entropy_contour(rng.integers(2, size=length), largest=12) for length in (1_000, 200_000))
    assert (np.diff(short) <= 0).all()
    assert short[12] < 0.3 < 0.9 < short[6] < 0.98 < long[12]


def test_pooled_windows_never_span_two_sequences():
    assert entropy_contour("aaaa", "bbbb", "a", largest=1).tolist() == [1, 0]


def test_period_agrees_with_a_search_on_every_short_sequence():
    for length in range(13):
        for sequence in itertools.product("ab", repeat=length):
            tail = sequence[length // 2 :]
            fits = (shift for shift in range(1, len(tail) // 2 + 1) if tail[shift:] == tail[:-shift])
            assert period(sequence) == next(fits, None)


def test_a_window_as_long_as_the_sequence_is_refused():
    with pytest.raises(ValueError, match="longer sequence"):
        entropy("0101", 4)
