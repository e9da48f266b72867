"""The plain figures of summary.json, and how near they must be."""

import itertools
import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
Object = dict[str, object]
Ends = tuple[float, float]

MOST_BINS = 20


@dataclass(frozen=True)
class Near:
    """A computed number, which matches to within rounding. Anything else must match exactly."""

    value: float
    relative: float = 1e-9
    absolute: float = 1e-9

    def matches(self, found: float) -> bool:
        return math.isclose(found, self.value, rel_tol=self.relative, abs_tol=self.absolute)


def p_value(p: float) -> Near:
    return Near(p, relative=1e-6, absolute=1e-300)


def interval(low: float, high: float) -> list[Near]:
    return [Near(end, absolute=1e-6 * (high - low)) for end in (low, high)]


def varies(values: Numbers) -> bool:
    return bool(values.min() < values.max())


def moments(values: Numbers, ci: Ends | None) -> Object:
    if len(values) == 0:
        return {"n": 0, **dict.fromkeys(("mean", "sd", "ci", "min", "max"))}
    sd = float(values.std(ddof=1)) if varies(values) else 0.0
    return {
        "n": len(values),
        "mean": Near(float(values.mean())),
        "sd": Near(sd) if len(values) > 1 else None,
        "ci": interval(*ci) if ci else None,
        "min": Near(float(values.min())),
        "max": Near(float(values.max())),
    }


def round_edges(values: Numbers, finest: int) -> list[float]:
    """The narrowest bins, 1, 2 or 5 times a power of ten wide, of which 20 cover the values."""
    low, high = (Fraction(repr(float(end))) for end in (values.min(), values.max()))
    size = max(abs(low), abs(high))
    span = max(high - low, size / 10**12) if low < high else size
    least = max(span / MOST_BINS or Fraction(1), Fraction(finest))
    powers = (Fraction(10) ** power for power in itertools.count(math.floor(math.log10(least))))
    widths = (digit * power for power in powers for digit in (1, 2, 5))
    width = next(w for w in widths if w >= least and high // w - low // w < MOST_BINS)
    return [float(index * width) for index in range(low // width, high // width + 2)]


def histogram(values: Numbers, edges: list[float]) -> Object:
    return {"edges": edges, "counts": np.histogram(values, edges)[0].tolist()}
