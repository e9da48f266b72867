"""Optuna with its defaults and ten fresh games a trial, for main.rs to drive."""

import statistics
import sys

import optuna

GAMES_A_TRIAL = 10
SAMPLERS = {"optuna-tpe": optuna.samplers.TPESampler, "optuna-cmaes": optuna.samplers.CmaEsSampler}


def suggest(trial: optuna.Trial, name: str, span: str) -> float:
    kind, low, high = span.split(":")
    if kind == "i":
        return trial.suggest_int(name, int(low), int(high))
    return trial.suggest_float(name, float(low), float(high))


def search(sampler: str, games: int, number: int, ranges: list[str]) -> None:
    def cost(trial: optuna.Trial) -> float:
        values = [suggest(trial, f"x{axis}", span) for axis, span in enumerate(ranges)]
        first = number * games + trial.number * GAMES_A_TRIAL
        for seed in range(first, first + GAMES_A_TRIAL):
            print("play", seed, *values)
        print("go", flush=True)
        return statistics.fmean(map(float, sys.stdin.readline().split()))

    study = optuna.create_study(sampler=SAMPLERS[sampler](seed=number))
    study.optimize(cost, n_trials=games // GAMES_A_TRIAL)
    print("best", *(study.best_params[f"x{axis}"] for axis in range(len(ranges))))


if __name__ == "__main__":
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    for number in range(int(sys.argv[3])):
        search(sys.argv[1], int(sys.argv[2]), number, sys.argv[4:])
