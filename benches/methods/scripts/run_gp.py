"""Optuna's Gaussian process, with its defaults."""

import importlib

from optuna.samplers import GPSampler
from optuna_study import optimize
from peer import serve

if __name__ == "__main__":
    # Optuna would miss it only in the middle of a search.
    importlib.import_module("torch")
    serve(lambda search: optimize(search, GPSampler(seed=search.seed)))
