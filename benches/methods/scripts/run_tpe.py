"""Optuna's tree-structured Parzen estimator, with its defaults."""

from optuna.samplers import TPESampler
from optuna_study import optimize
from peer import serve

if __name__ == "__main__":
    serve(lambda search: optimize(search, TPESampler(seed=search.seed)))
