"""What the outside problems share. `suites/outside.rs` is the other end."""

from collections.abc import Callable
from typing import Any, Protocol

import pipe


class Task(Protocol):
    """A setting of a point is None if it does not apply."""

    def domain(self) -> dict[str, Any]: ...

    def cost(self, point: list[Any], seed: int) -> float: ...

    def loss(self, point: list[Any]) -> float: ...


def axis(kind: str, low: float, high: float, *, log: bool = False) -> dict[str, Any]:
    return {"type": kind, "min": low, "max": high, "log": log}


def serve(open_task: Callable[[Any], Task]) -> None:
    task: Task
    for request in pipe.requests():
        if "open" in request:
            task = open_task(request["open"])
            pipe.send(task.domain())
        elif "play" in request:
            pipe.send([task.cost(point, seed) for point, seed in request["play"]])
        else:
            pipe.send(task.loss(request["loss"]))
