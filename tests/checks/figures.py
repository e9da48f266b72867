"""The figures of summary.json, by NumPy and SciPy."""

import itertools
import math
import warnings
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Numbers = NDArray[np.float64]
Object = dict[str, object]

MOST_BINS = 20

# SciPy warns of a sample whose values are all equal, though the other one may vary.
warnings.filterwarnings("ignore", "Precision loss", RuntimeWarning)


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


def moments(values: Numbers) -> Object:
    n, mean = len(values), float(values.mean())
    sd = float(values.std(ddof=1)) if varies(values) else 0.0
    margin = float(stats.t.ppf(0.975, n - 1)) * sd / math.sqrt(n)
    return {
        "n": n,
        "mean": Near(mean),
        "sd": Near(sd) if n > 1 else None,
        "ci": interval(mean - margin, mean + margin) if n > 1 else None,
        "min": float(values.min()),
        "max": float(values.max()),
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


def untested(reason: str) -> Object:
    figures = ("difference", "ci", "effect_size", "t", "df", "p", "p_bonferroni")
    return {**dict.fromkeys(figures), "reason": reason}


def t_test(a: Numbers, b: Numbers, *, paired: bool, family_size: int) -> Object:
    if min(len(a), len(b)) < 2:
        return untested("a sample has only one value")
    if paired:
        if np.array_equal(a, b):
            return untested("they are equal in every pair")
        if not varies(a - b):
            return untested("every pair differs by the same amount")
        result = stats.ttest_rel(a, b)
        effect = result.statistic / math.sqrt(len(a))
    else:
        if not varies(a) and not varies(b):
            return untested("neither sample varies")
        result = stats.ttest_ind(a, b, equal_var=False)
        cohens_d = stats.ttest_ind(a, b).statistic * math.sqrt(1 / len(a) + 1 / len(b))
        effect = cohens_d * (1 - 3 / (4 * (len(a) + len(b)) - 9))
    low, high = result.confidence_interval(0.95)
    return {
        "difference": Near(float(a.mean() - b.mean())),
        "ci": interval(float(low), float(high)),
        "effect_size": Near(float(effect)),
        "t": Near(float(result.statistic)),
        "df": Near(float(result.df)),
        "p": p_value(float(result.pvalue)),
        "p_bonferroni": p_value(min(1.0, float(result.pvalue) * family_size)),
        "reason": None,
    }
