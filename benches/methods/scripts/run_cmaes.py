"""CMA-ES from the `cmaes` package, begun as Optuna's sampler begins it.

The sampler itself hides the distribution's mean, draws choices at random and never restarts. Here a
choice is its index, and a run that has converged is followed by one with twice the population.
"""

import math

import numpy as np
from cmaes import CMA  # type: ignore[import-not-found, import-untyped, unused-ignore]
from peer import Answers, Axis, Point, Search, serve

SIGMA = 1 / 6


def ends(axis: Axis) -> tuple[float, float]:
    """The numbers, or their logarithms, at either end of the unit interval."""
    if axis.type == "choice":
        return -0.5, axis.count - 0.5
    margin = 0.5 if axis.type == "int" else 0
    low, high = axis.min - margin, axis.max + margin
    return (math.log(low), math.log(high)) if axis.log else (low, high)


class Cube:
    """The settings, seen as the unit cube."""

    def __init__(self, axes: list[Axis]) -> None:
        self.low, self.high = np.array([ends(axis) for axis in axes]).T
        self.is_log = np.array([axis.log for axis in axes])
        self.is_whole = np.array([axis.type != "real" for axis in axes])
        self.min = np.array([axis.min for axis in axes])
        self.max = np.array([axis.count - 1 if axis.count else axis.max for axis in axes])

    def points(self, places: list[Point]) -> list[Point]:
        numbers = self.low + (self.high - self.low) * np.array(places)
        np.exp(numbers, out=numbers, where=self.is_log)
        numbers = np.where(self.is_whole, numbers.round(), numbers)
        points: list[Point] = numbers.clip(self.min, self.max).tolist()
        return points

    def place(self, point: Point) -> Point:
        numbers = np.array(point, dtype=float)
        np.log(numbers, out=numbers, where=self.is_log)
        return list((numbers - self.low) / (self.high - self.low))


def optimize(search: Search) -> Answers:
    cube, size = Cube(search.axes), len(search.axes)
    bounds, rng = np.array([[0.0, 1.0]] * size), np.random.default_rng(search.seed)
    start = cube.place(search.baseline) if search.baseline else [0.5] * size
    best = (math.inf, cube.points([start])[0])
    if search.baseline:
        best = (search.play([search.baseline], 0)[0], search.baseline)
    strategy = CMA(np.array(start), SIGMA, bounds, seed=search.seed)
    block = 0
    while search.can_play(strategy.population_size):
        places = [strategy.ask() for _ in range(strategy.population_size)]
        points = cube.points(places)
        costs = search.play(points, block)
        block += 1
        strategy.tell(list(zip(places, costs, strict=True)))
        best = min(best, *zip(costs, points, strict=True))
        population = 2 * strategy.population_size
        if strategy.should_stop() and search.can_play(population):
            seed = int(rng.integers(1 << 31))
            strategy = CMA(rng.random(size), SIGMA, bounds, seed=seed, population_size=population)
    return {"best": best[1], "mean": cube.points([strategy.mean])[0]}


if __name__ == "__main__":
    serve(optimize)
