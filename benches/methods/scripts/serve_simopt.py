"""SimOpt's simulations with their default factors. A game is one replication."""

import statistics
import warnings
from typing import Any

from mrg32k3a import rust  # type: ignore[import-not-found, import-untyped, unused-ignore]
from outside import axis, serve
from simopt import directory, problem  # type: ignore[import-not-found, import-untyped, unused-ignore]

# SimOpt's ranges have no upper ends. These hold its own starts.
AXES = {
    "SSCONT-1": [axis("real", 0, 2_000)] * 2,
    "SAN-1": [axis("real", 0.1, 10)] * 13,
    "IRONORE-1": [axis("real", 10, 200), axis("int", 1_000, 10_000), *[axis("real", 10, 200)] * 2],
}

# Every answer is judged on the same fresh games, from a stream that no search plays.
FRESH_GAMES = 500
FRESH_STREAM, SEARCH_STREAM = 0, 1
SUBSUBSTREAMS = 1 << 47


class Simulation:
    def __init__(self, name: str) -> None:
        self.axes = AXES[name]
        self.problem = directory.problem_directory[name]()

    def domain(self) -> dict[str, Any]:
        return {"axes": self.axes}

    def cost(self, point: list[float], seed: int, stream: int = SEARCH_STREAM) -> float:
        places = [[stream, rng, seed % SUBSUBSTREAMS] for rng in range(self.problem.model.n_rngs)]
        values = zip(self.axes, point, strict=True)
        solution = problem.Solution(
            tuple(int(x) if axis["type"] == "int" else x for axis, x in values),
            [rust.MRG32k3a(s_ss_sss_index=place) for place in places],
        )
        self.problem.simulate(solution, 1)
        return float(-self.problem.minmax[0] * solution.objectives_mean[0])

    def loss(self, point: list[float]) -> float:
        return statistics.fmean(self.cost(point, seed, FRESH_STREAM) for seed in range(FRESH_GAMES))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    serve(Simulation)
