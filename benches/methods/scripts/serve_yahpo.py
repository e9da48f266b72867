"""YAHPO Gym's surrogates at full fidelity, which have no noise. The cost is the error in percent.

`YAHPO_DATA` names a copy of slds-lmu/yahpo_data. The models are run directly, as the package
`yahpo-gym` needs older versions of NumPy and ConfigSpace than SMAC3 allows.
"""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime  # type: ignore[import-not-found, import-untyped, unused-ignore]
from outside import axis, serve

DATA = Path(os.environ["YAHPO_DATA"])
FULL_FIDELITY = {"epoch": 52, "trainsize": 1, "repl": 10}
# Our conditions name one choice, so only the boosters that grow trees are left.
LEFT_OUT = "gblinear"


@dataclass(frozen=True)
class Scenario:
    """A model's inputs in their order, and its output. The first of the names is the data set."""

    names: str
    numbers: str
    accuracy_column: int = 0
    full_accuracy: float = 1


SCENARIOS = {
    "lcbench": Scenario(
        "OpenML_task_id",
        "epoch batch_size learning_rate momentum weight_decay num_layers max_units max_dropout",
        accuracy_column=1,
        full_accuracy=100,
    ),
    "rbv2_rpart": Scenario(
        "task_id num.impute.selected.cpo", "cp maxdepth minbucket minsplit trainsize repl"
    ),
    "rbv2_xgboost": Scenario(
        "task_id booster num.impute.selected.cpo",
        "nrounds eta gamma lambda alpha subsample max_depth min_child_weight colsample_bytree"
        " colsample_bylevel rate_drop skip_drop trainsize repl",
    ),
}


def choices(setting: dict[str, Any]) -> list[str]:
    return [choice for choice in setting["choices"] if choice != LEFT_OUT]


def describe(setting: dict[str, Any]) -> dict[str, Any]:
    if setting["type"] == "categorical":
        return {"type": "choice", "count": len(choices(setting))}
    kind = "int" if setting["type"] == "uniform_int" else "real"
    return axis(kind, setting["lower"], setting["upper"], log=setting["log"])


class Surrogate:
    def __init__(self, key: list[str]) -> None:
        name, data_set = key
        self.scenario = SCENARIOS[name]
        self.fixed = {**FULL_FIDELITY, self.scenario.names.split()[0]: data_set}
        space = json.loads((DATA / name / "config_space.json").read_text())
        self.settings = [it for it in space["hyperparameters"] if it["name"] not in self.fixed]
        self.conditions = [it for it in space["conditions"] if it["type"] == "EQ"]
        self.codes = json.loads((DATA / name / "encoding.json").read_text())
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.model = onnxruntime.InferenceSession(DATA / name / "model.onnx", options)

    def domain(self) -> dict[str, Any]:
        names = [setting["name"] for setting in self.settings]
        when = []
        for condition in self.conditions:
            child, parent = names.index(condition["child"]), names.index(condition["parent"])
            choice = choices(self.settings[parent]).index(condition["value"])
            when.append({"setting": child, "parent": parent, "choice": choice})
        return {"axes": [describe(setting) for setting in self.settings], "when": when}

    def cost(self, point: list[Any], seed: int) -> float:
        return self.loss(point)

    def loss(self, point: list[Any]) -> float:
        values = dict(self.fixed)
        for setting, x in zip(self.settings, point, strict=True):
            # The models take 0 for a number that does not apply.
            values[setting["name"]] = choices(setting)[int(x)] if "choices" in setting else x or 0
        names = [self.codes[name][values[name]] for name in self.scenario.names.split()]
        numbers = [values[name] for name in self.scenario.numbers.split()]
        inputs = {"x_cat": np.array([names], np.int32), "x_cont": np.array([numbers], np.float32)}
        accuracy = float(self.model.run(None, inputs)[0][0, self.scenario.accuracy_column])
        return 100 * (1 - accuracy / self.scenario.full_accuracy)


if __name__ == "__main__":
    serve(Surrogate)
