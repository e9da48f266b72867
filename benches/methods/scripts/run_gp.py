"""Optuna's Gaussian process, with its defaults."""

import dataclasses
import importlib

from optuna.samplers import GPSampler
from optuna_study import optimize
from peer import Answers, Search, serve

# It takes twenty times as long over wide ranges of integers, so it sees those as reals.
WIDEST_INTEGERS = 50


def optimize_rounded(search: Search) -> Answers:
    for index, axis in enumerate(search.axes):
        if axis.type == "int" and axis.max - axis.min > WIDEST_INTEGERS:
            search.axes[index] = dataclasses.replace(axis, type="real")
    return optimize(search, GPSampler(seed=search.seed))


if __name__ == "__main__":
    # Optuna would miss it only in the middle of a search.
    importlib.import_module("torch")
    serve(optimize_rounded)
