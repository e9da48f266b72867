"""The intervals and tests of docs/statistics.md, by SciPy and from their textbook forms."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import optimize, stats

from figures import Ends, Near, Numbers, Object, interval, p_value, varies

ALPHA = 0.05

ONE_VALUE = "a sample has only one value"
NO_VARIANCE = "neither sample varies"
IDENTICAL = "they are equal in every pair"
TUNING = "the games were on the tuning instances"
MISSED = "the games missed rare extremes that others met"
FAILURES = "some of the games failed"

# SciPy warns of a sample whose values are all equal, though the other one may vary.
warnings.filterwarnings("ignore", "Precision loss", RuntimeWarning)


@dataclass(frozen=True)
class Error:
    """An estimate's standard error, and the skewness of its distribution."""

    se: float
    df: float
    skew: float = 0.0
    missed: Ends = (0.0, 0.0)
    chances: int = 1

    def margin(self, side: int, critical: float) -> float:
        """Toward a truth below the estimate if `side` is -1, and above it if 1."""
        skew = max(side * self.skew, 0.0)

        def hall(t: float) -> float:
            return t + skew * t**2 / 3 + skew**2 * t**3 / 27 + skew / 6 + critical

        errors = max(critical, -optimize.brentq(hall, -1e3 * (critical + 1), 0, xtol=1e-13))
        rate = critical**2 / (self.chances + critical**2)
        return float(errors * self.se + rate * self.missed[side > 0])

    def interval(self, estimate: float, alpha: float) -> Ends:
        critical = float(stats.t.isf(alpha / 2, self.df))
        return estimate - self.margin(-1, critical), estimate + self.margin(1, critical)

    def p(self, estimate: float) -> float:
        def excess(critical: float) -> float:
            return self.margin(1 if estimate < 0 else -1, critical) - abs(estimate)

        if excess(0) >= 0:
            return 1.0
        critical = optimize.brentq(excess, 0, 2 * abs(estimate) / self.se, xtol=1e-13)
        return float(2 * stats.t.sf(critical, self.df))


@dataclass(frozen=True)
class Test:
    name: str
    difference: float
    p: float
    ci: Callable[[float], Ends] | None = None
    effect: float | None = None
    error: Error | None = None

    def figures(self, alpha: float) -> Object:
        return {
            "test": self.name,
            "difference": Near(self.difference),
            "ci": interval(*self.ci(alpha)) if self.ci else None,
            "effect_size": None if self.effect is None else Near(self.effect),
            "t": Near(self.difference / self.error.se) if self.error else None,
            "df": Near(self.error.df) if self.error else None,
            "p": p_value(self.p),
        }


# A test, or why it cannot be made.
Outcome = Test | str


def t_test(name: str, difference: float, error: Error, spread: float) -> Test:
    effect = difference / spread if spread > 0 else None
    return Test(
        name,
        difference,
        error.p(difference),
        lambda alpha: error.interval(difference, alpha),
        effect,
        error,
    )


def cautious(skew: float, n: int) -> float:
    """The skewness of a mean of n, from that of its sample."""
    return (skew + math.copysign(max(abs(skew) - 2 * math.sqrt(6 / n), 0), skew)) / math.sqrt(n)


def of_mean(values: Numbers, *, skewed: bool = True) -> Error | None:
    if len(values) < 2 or not varies(values):
        return None
    skew = cautious(float(np.nan_to_num(stats.skew(values))), len(values)) if skewed else 0.0
    return Error(float(stats.sem(values)), len(values) - 1, skew)


def satterthwaite(parts: list[tuple[float, float]], skew: float = 0.0) -> Error | None:
    """From the parts of a variance, each with its degrees of freedom."""
    total = sum(part for part, _ in parts)
    if total < 1e-24:
        return None
    return Error(math.sqrt(total), max(total**2 / sum(it**2 / df for it, df in parts), 1.0), skew)


def of_strata(strata: list[Numbers]) -> Error | None:
    count, n = len(strata), sum(map(len, strata))
    varied = [(it.var(ddof=1) / len(it) / count**2, it) for it in strata if varies(it)]
    if not varied:
        return None
    third = sum(stats.skew(it) / math.sqrt(len(it)) * part**1.5 for part, it in varied)
    skew = cautious(third / sum(part for part, _ in varied) ** 1.5 * math.sqrt(n), n)
    return satterthwaite([(part, len(it) - 1) for part, it in varied], skew)


def crossed(*tables: Numbers) -> Error | None:
    """Of one table's mean, or of two tables' difference, by the analysis of searches and games."""
    games = tables[0].shape[1]
    own: list[tuple[float, float]] = []
    shared: list[tuple[float, float]] = []
    for table in tables:
        searches = len(table)
        own.append((table.mean(axis=1).var(ddof=1) / searches, searches - 1))
        residuals = table - table.mean(axis=0) - table.mean(axis=1)[:, None] + table.mean()
        df = (searches - 1) * (games - 1)
        shared.append((-(residuals**2).sum() / df / table.size, df))
    by_game = tables[0].mean(axis=0) - sum(table.mean(axis=0) for table in tables[1:])
    between, noise = by_game.var(ddof=1) / games, -sum(part for part, _ in shared)
    # The two are equal, but for rounding, when only one search differs from the rest.
    if between <= noise * (1 + 1e-9):
        return satterthwaite(own)
    return satterthwaite([*own, *shared, (between, games - 1)])


def hedges(a: Numbers, b: Numbers) -> float:
    """What a difference is divided by to give Hedges' g."""
    df = len(a) + len(b) - 2
    return math.sqrt((len(a) * a.var() + len(b) * b.var()) / df) / (1 - 3 / (4 * df - 1))


def welch(a: Numbers, b: Numbers) -> Outcome:
    if min(len(a), len(b)) < 2:
        return ONE_VALUE
    if not varies(a) and not varies(b):
        return NO_VARIANCE
    result, difference = stats.ttest_ind(a, b, equal_var=False), float(a.mean() - b.mean())
    error = Error(math.hypot(stats.sem(a), stats.sem(b)), float(result.df))

    def ci(alpha: float) -> Ends:
        low, high = result.confidence_interval(1 - alpha)
        return float(low), float(high)

    return Test("welch", difference, float(result.pvalue), ci, difference / hedges(a, b), error)


def sign_test(difference: float, pairs: int) -> Test:
    return Test("sign", difference, float(stats.binomtest(pairs, pairs).pvalue))


def results(a: Numbers, b: Numbers) -> Outcome:
    difference, error = float(a.mean() - b.mean()), crossed(a, b)
    if error is None:
        return sign_test(difference, a.shape[1]) if difference and varies(a) else NO_VARIANCE
    return t_test("welch", difference, error, hedges(a.mean(axis=1), b.mean(axis=1)))


def gain(changes: Numbers) -> Outcome:
    error = crossed(changes)
    if error is None:
        return NO_VARIANCE if changes.any() else IDENTICAL
    return t_test("paired", float(changes.mean()), error, float(changes.mean(axis=1).std(ddof=1)))


def wilson(rate: float, n: int, alpha: float) -> Ends:
    """As the roots of the score test. Near a bound, the exact end is taken if it is further."""
    z2 = float(stats.norm.isf(alpha / 2)) ** 2 / n
    low, high = sorted(np.roots([1 + z2, -(2 * rate + z2), rate**2]).real)
    ones, zeros = rate * n, (1 - rate) * n
    if 0 < ones < 3.5:
        low = min(low, stats.beta.ppf(alpha / 2, ones, zeros + 1))
    if 0 < zeros < 3.5:
        high = max(high, stats.beta.isf(alpha / 2, ones + 1, zeros))
    return float(low), float(high)


def mcnemar(gaps: Numbers) -> Outcome:
    n, wins, losses = len(gaps), int((gaps > 0).sum()), int((gaps < 0).sum())
    if wins + losses == 0:
        return IDENTICAL
    exact = stats.binomtest(max(wins, losses), wins + losses)

    def ci(alpha: float) -> Ends:
        lead, split = abs(wins - losses), wins + losses
        margin = stats.norm.isf(alpha / 2) * math.sqrt(split + 1 - lead**2 / (n + 2))
        near, far = np.clip(np.array([lead - margin, lead + margin]) / (n + 2), -1, 1)
        if (near > 0) != (exact.pvalue < alpha):
            near = (2 * exact.proportion_ci(1 - alpha).low - 1) * split / n
        return (near, far) if wins >= losses else (-far, -near)

    effect = wins / (wins + losses) - 0.5
    return Test("mcnemar", float(gaps.mean()), float(exact.pvalue), ci, effect)
