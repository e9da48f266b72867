"""COCO's suite `bbob-noisy`. As in COCO, the loss is that of the function without its noise."""

from typing import Any

import cocoex  # type: ignore[import-not-found, import-untyped, unused-ignore]
from outside import axis, serve

# The function in the suite `bbob` that each noisy one is made from.
NOISE_FREE = {104: 8, 115: 7, 120: 14, 128: 21}


class Function:
    def __init__(self, key: list[int]) -> None:
        function, self.size, instance = key
        options = (
            f"function_indices:{function - 100} dimensions:{self.size} instance_indices:{instance}"
        )
        # A new suite begins the noise anew, so searches can be repeated though seeds are ignored.
        self.suite = cocoex.Suite("bbob-noisy", "", options)
        self.noisy = self.suite[0]
        self.noise_free = cocoex.BareProblem("bbob", NOISE_FREE[function], self.size, instance)

    def domain(self) -> dict[str, Any]:
        return {"axes": [axis("real", -5, 5)] * self.size}

    def cost(self, point: list[float], seed: int) -> float:
        return float(self.noisy(point))

    def loss(self, point: list[float]) -> float:
        return float(self.noise_free(point) - self.noise_free.best_value())


if __name__ == "__main__":
    serve(Function)
