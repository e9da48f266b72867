"""A search by one of Optuna's samplers."""

import statistics
import warnings
from collections import defaultdict

import optuna
from peer import Answers, Point, Search

optuna.logging.set_verbosity(optuna.logging.ERROR)
warnings.simplefilter("ignore")


def suggest(trial: optuna.Trial, search: Search) -> Point:
    point: Point = []
    for index, axis in enumerate(search.axes):
        name, rule = f"x{index}", search.when.get(index)
        if rule and (f"x{rule[0]}" not in trial.params or point[rule[0]] != rule[1]):
            point.append(axis.min)
        elif axis.type == "choice":
            point.append(trial.suggest_categorical(name, range(axis.count)))
        elif axis.type == "int":
            point.append(trial.suggest_int(name, int(axis.min), int(axis.max), log=axis.log))
        else:
            point.append(trial.suggest_float(name, axis.min, axis.max, log=axis.log))
    return point


def optimize(search: Search, sampler: optuna.samplers.BaseSampler) -> Answers:
    study = optuna.create_study(sampler=sampler)
    if search.baseline:
        values = enumerate(zip(search.axes, search.baseline, strict=True))
        study.enqueue_trial(
            {f"x{i}": x if axis.type == "real" else int(x) for i, (axis, x) in values}
        )
    costs: defaultdict[tuple[float, ...], list[float]] = defaultdict(list)
    while search.can_play():
        trial = study.ask()
        point = suggest(trial, search)
        cost = search.cost(point)
        study.tell(trial, cost)
        costs[tuple(point)].append(cost)
    # Optuna's own answer is the luckiest trial. The mean differs where points were repeated.
    return {
        "best": list(min(costs, key=lambda point: min(costs[point]))),
        "best mean": list(min(costs, key=lambda point: statistics.fmean(costs[point]))),
    }
