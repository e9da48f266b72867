"""Checks summary.json against one that NumPy and SciPy work out afresh from the same tables.

The two are compared whole, so a figure or a test that only one of them has is a fault too.
"""

import itertools
import json
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from figures import Near, Numbers, Object, histogram, moments, round_edges, t_test
from run_folder import Layout, check_folders

MOST_ARMS_IN_ALL_PAIRS = 20

# A column that the check adds, under a name that no setting has.
GAIN = "(gain)"


@dataclass(frozen=True, eq=False)
class Group:
    """The rows of one arm and method, and among the final games of one pick."""

    arm: Object
    method: str | None
    pick: str | None
    rows: pl.DataFrame

    def __getitem__(self, column: str) -> Numbers:
        return self.rows[column].to_numpy().astype(np.float64)

    def name(self, column: str) -> Object:
        parts = {"arm": self.arm, "method": self.method, "pick": self.pick, "column": column}
        return {key: part for key, part in parts.items() if part is not None}


Pair = tuple[Group, Group]


class Study:
    def __init__(self, folder: Path) -> None:
        self.layout = Layout.read(folder)
        self.sign = {"maximize": 1, "minimize": -1}[self.layout.direction]
        starts = pl.read_parquet(folder / "starts.parquet")
        gain = self.sign * (pl.col("best_score") - pl.col("start_score"))
        self.starts = starts.with_columns(gain.alias(GAIN))
        self.searches = self.groups(self.starts, ["method"])
        self.finalists = self.groups(pl.read_parquet(folder / "games.parquet"), ["method", "pick"])
        self.champions = [group for group in self.finalists if group.pick == "champion"]
        self.baselines = [group for group in self.finalists if group.pick == "baseline"]
        self.top_scores = [group for group in self.finalists if group.pick == "top_score"]

    def groups(self, table: pl.DataFrame, keys: list[str]) -> list[Group]:
        def group(rows: pl.DataFrame) -> Group:
            first = rows.row(0, named=True)
            arm = {key: first[key] for key in self.layout.compare}
            return Group(arm, first["method"], first["pick"] if "pick" in keys else None, rows)

        return [group(rows) for rows in table.partition_by(*self.layout.compare, *keys)]

    def best_first(self, groups: list[Group], column: str) -> list[Group]:
        return sorted(groups, key=lambda group: -self.sign * group[column].mean())

    def summary(self) -> Object:
        layout = self.layout
        champions = self.best_first(self.champions, layout.objective)
        return {
            "game": layout.game,
            "rules": layout.rules,
            "partial": layout.partial,
            "objective": {"outcome": layout.objective, "direction": layout.direction},
            "champions": [self.finalist(group) for group in champions],
            "baselines": [self.finalist(group) for group in self.baselines],
            "top_scores": [self.finalist(group) for group in self.top_scores],
            "searches": [self.search(group) for group in self.searches],
            "tests": list(self.tests()),
        }

    def finalist(self, group: Group) -> Object:
        return {
            "arm": group.arm,
            "method": group.method,
            "settings": {name: group.rows[name].unique().item() for name in self.layout.tuned},
            "final": moments(group[self.layout.objective]),
        }

    def search(self, group: Group) -> Object:
        def binned(column: str, finest: int = 0) -> Object:
            everywhere = self.starts[column].to_numpy()
            return histogram(group[column], round_edges(everywhere, finest))

        columns = ("start_score", "best_score", "start_holdout", "best_holdout", "evaluations")
        return {
            "arm": group.arm,
            "method": group.method,
            "starts": len(group.rows),
            "games": group.rows["games"].sum(),
            "never_improved": Near(float(np.mean(group[GAIN] <= 0))),
            "gain": moments(group[GAIN]),
            **{column: moments(group[column]) for column in columns},
            "iterations": dict(Counter(str(count) for count in group.rows["iterations"])),
            "histograms": {
                "best_score": binned("best_score"),
                "gain": binned(GAIN),
                "evaluations": binned("evaluations", finest=1),
            },
        }

    def arm_pairs(self, arms: list[Group], column: str) -> list[Pair]:
        if len(arms) <= MOST_ARMS_IN_ALL_PAIRS:
            return list(itertools.combinations(arms, 2))
        best = self.best_first(arms, column)[0]
        return [(best, arm) for arm in arms if arm is not best]

    def tests(self) -> Iterator[Object]:
        arms = [list(arm) for _, arm in itertools.groupby(self.searches, lambda group: group.arm)]
        pairs = [pair for arm in arms for pair in itertools.combinations(arm, 2)]
        yield from family("search_score", pairs, len(pairs), "best_score")
        yield from family("holdout_score", pairs, len(pairs), "best_holdout")

        pairs = [(group, group) for group in self.searches]
        yield from family("holdout_gain", pairs, len(pairs), "best_holdout", "start_holdout")

        names = sorted({str(group.method) for group in self.searches})
        methods = [[group for group in self.searches if group.method == name] for name in names]
        pairs = [pair for method in methods for pair in self.arm_pairs(method, "best_holdout")]
        size = sum(math.comb(len(method), 2) for method in methods)
        yield from family("arms", pairs, size, "best_holdout")

        champion = {tuple(group.arm.values()): group for group in self.champions}
        pairs = self.arm_pairs(self.champions, self.layout.objective)
        rivals = self.baselines + self.top_scores
        pairs += [(champion[tuple(rival.arm.values())], rival) for rival in rivals]
        size = math.comb(len(self.champions), 2) + len(rivals)
        yield from family("final", pairs, size, self.layout.objective)


def family(
    name: str, pairs: Iterable[Pair], size: int, column_a: str, column_b: str | None = None
) -> Iterator[Object]:
    column_b = column_b or column_a
    for a, b in pairs:
        if name == "final" and not a.rows["seed"].equals(b.rows["seed"]):
            raise ValueError(f"{a.name('seed')} and {b.name('seed')} played different games")
        paired = name in ("holdout_gain", "final")
        yield {
            "family": name,
            "a": a.name(column_a),
            "b": b.name(column_b),
            "n_a": len(a.rows),
            "n_b": len(b.rows),
            "family_size": size,
            **t_test(a[column_a], b[column_b], paired=paired, family_size=size),
        }


def differences(path: str, found: object, expected: object) -> Iterator[str]:
    if isinstance(found, dict) and isinstance(expected, dict):
        yield from (f"{path}.{key} is not checked" for key in found if key not in expected)
        for key, value in expected.items():
            yield from differences(f"{path}.{key}", found.get(key, "<missing>"), value)
    elif isinstance(found, list) and isinstance(expected, list):
        if len(found) != len(expected):
            yield f"{path} has {len(found)} entries, not {len(expected)}"
        for index, pair in enumerate(zip(found, expected, strict=False)):
            yield from differences(f"{path}[{index}]", *pair)
    elif isinstance(found, float) and isinstance(expected, Near):
        if not expected.matches(found):
            yield f"{path} is {found}, not {expected.value}"
    elif type(found) is not type(expected) or found != expected:
        yield f"{path} is {found!r}, not {expected!r}"


def faults(folder: Path) -> Iterator[str]:
    found = json.loads((folder / "summary.json").read_text(encoding="utf-8"))
    return differences("summary", found, Study(folder).summary())


if __name__ == "__main__":
    check_folders(__doc__, faults)
