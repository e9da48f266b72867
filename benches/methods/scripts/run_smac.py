"""SMAC3's facade for hyperparameter optimisation, a random forest, with its defaults."""

import logging
import tempfile
import warnings
from pathlib import Path

import ConfigSpace as cs  # type: ignore[import-not-found, import-untyped, unused-ignore]
import smac  # type: ignore[import-not-found, import-untyped, unused-ignore]
from peer import Answers, Point, Search, serve


def configuration_space(search: Search) -> cs.ConfigurationSpace:
    space = cs.ConfigurationSpace(seed=search.seed)
    for index, axis in enumerate(search.axes):
        name = f"x{index}"
        if axis.type == "choice":
            space.add(cs.Categorical(name, list(range(axis.count))))
        else:
            kind = cs.Integer if axis.type == "int" else cs.Float
            space.add(kind(name, (axis.min, axis.max), log=axis.log))
    for index, (parent, choice) in search.when.items():
        space.add(cs.EqualsCondition(space[f"x{index}"], space[f"x{parent}"], choice))
    return space


def point(search: Search, configuration: cs.Configuration) -> Point:
    values = dict(configuration)
    return [float(values.get(f"x{index}", axis.min)) for index, axis in enumerate(search.axes)]


def facade(search: Search, folder: Path) -> smac.HyperparameterOptimizationFacade:
    space = configuration_space(search)
    scenario = smac.Scenario(
        space, output_directory=folder, n_trials=search.trials, seed=search.seed
    )
    first = []
    if search.baseline:
        values = enumerate(zip(search.axes, search.baseline, strict=True))
        named = {f"x{i}": x if axis.type == "real" else int(x) for i, (axis, x) in values}
        first.append(cs.util.deactivate_inactive_hyperparameters(named, space))
    kind = smac.HyperparameterOptimizationFacade
    design = kind.get_initial_design(scenario, additional_configs=first)
    return kind(scenario, initial_design=design, logging_level=False)


def optimize(search: Search) -> Answers:
    with tempfile.TemporaryDirectory() as folder:
        optimizer = facade(search, Path(folder))
        blocks: dict[int, int] = {}
        while search.can_play():
            try:
                trial = optimizer.ask()
            except (StopIteration, smac.main.exceptions.ConfigurationSpaceExhaustedException):
                break
            block = blocks.setdefault(trial.seed, len(blocks))
            [cost] = search.play([point(search, trial.config)], block)
            optimizer.tell(trial, smac.runhistory.TrialValue(cost), save=False)
        return {"best": point(search, optimizer.intensifier.get_incumbent())}


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")
    serve(optimize)
