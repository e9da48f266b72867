"""What the peers share: a search's settings, and its games. `peers/script.rs` is the other end."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pipe

Point = list[float]
Answers = dict[str, Point]


@dataclass(frozen=True)
class Axis:
    """A setting's range. A choice's values are its indexes."""

    type: str
    min: float = 0
    max: float = 0
    log: bool = False
    count: int = 0


class Search:
    def __init__(self, request: dict[str, Any]) -> None:
        self.axes = [Axis(**axis) for axis in request["domain"]["axes"]]
        # For each setting that applies only at times, its parent and the choice that it needs.
        self.when: dict[int, tuple[int, int]] = {
            rule["setting"]: (rule["parent"], rule["choice"]) for rule in request["domain"]["when"]
        }
        self.baseline: Point | None = request["baseline"]
        self.seed: int = request["seed"]
        self.trials: int = request["trials"]
        self.trials_left: int = self.trials
        self._visits: Counter[tuple[float, ...]] = Counter()

    def can_play(self, trials: int = 1) -> bool:
        return trials <= self.trials_left

    def play(self, points: list[Point], block: int) -> list[float]:
        """Each point's mean cost on one block of seeds."""
        pipe.send({"play": [(point, block) for point in points]})
        self.trials_left -= len(points)
        costs: list[float] = pipe.receive()
        return costs

    def cost(self, point: Point) -> float:
        """All points play the same seeds, but one that is asked for again gets fresh ones."""
        self._visits[tuple(point)] += 1
        return self.play([point], self._visits[tuple(point)])[0]


def serve(peer: Callable[[Search], Answers]) -> None:
    for request in pipe.requests():
        pipe.send({"answers": peer(Search(request))})
