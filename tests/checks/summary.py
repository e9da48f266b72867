"""Checks summary.json against one that NumPy and SciPy work out afresh from the same tables.

The two are compared whole, so a figure or a test that only one of them has is a fault too.
"""

import itertools
import json
import math
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

import inference
from figures import Near, Numbers, Object, histogram, moments, p_value, round_edges
from finals import Final, Pick
from inference import ALPHA, Outcome
from run_folder import Group, Layout, check_folders, groups

MOST_ARMS_IN_ALL_PAIRS = 20
FIGURES = ("test", "difference", "ci", "effect_size", "t", "df", "p", "p_bonferroni")

# A column that the check adds, under a name that no setting has.
GAIN = "(gain)"

# Two samples' names, their sizes, and their test or why there is none.
Candidate = tuple[Object, Object, tuple[int, int], Outcome]


class Study:
    def __init__(self, folder: Path, found: Object) -> None:
        self.layout = layout = Layout.read(folder)
        self.sign = {"maximize": 1, "minimize": -1}[layout.direction]
        starts = pl.read_parquet(folder / "starts.parquet")
        gain = self.sign * (pl.col("best_score") - pl.col("start_score"))
        self.starts = starts.with_columns(gain.alias(GAIN))
        self.searches = groups(layout, self.starts, ["method"])
        self.final = Final(folder, layout, found)
        self.held_out: dict[Group, Group] = {}
        if self.searches:
            games = groups(layout, pl.read_parquet(folder / "holdout.parquet"), ["method"])
            self.held_out = dict(zip(self.searches, games, strict=True))

    def summary(self) -> Object:
        layout, final = self.layout, self.final
        tests = [*self.search_tests(), *self.final_tests()]
        optional = {
            "failed_games": layout.keys["failed_games"],
            "accepted_changes": layout.keys["accepted_changes"],
            "final_files": layout.keys.get("final_files"),
            "by_instance": any(pick.is_by_instance for pick in final.picks),
        }
        return {
            "game": layout.game,
            "rules": layout.rules,
            "partial": layout.partial,
            "objective": {"outcome": layout.objective, "direction": layout.direction},
            "answer": self.answer(tests),
            "scope": layout.keys["scope"],
            **{key: value for key, value in optional.items() if value},
            "champions": [final.describe(it) for it in final.best_first(final.of("champion"))],
            "baselines": [final.describe(it) for it in final.of("baseline")],
            "top_scores": [final.describe(it) for it in final.of("top_score")],
            "searches": [self.search(group) for group in self.searches],
            "tests": tests,
        }

    def answer(self, tests: list[Object]) -> Object | None:
        answer, column = self.final.answer(), self.layout.objective
        if answer is None:
            return None

        def is_beaten(rival: Pick) -> bool:
            names = [it.group.name(column) for it in (answer, rival)]
            for test in tests:
                p, lead = test["p_bonferroni"], test["difference"]
                if isinstance(p, Near) and isinstance(lead, Near) and p.value < ALPHA:
                    order = 1 if self.sign * lead.value > 0 else -1
                    if [test["a"], test["b"]][::order] == names:
                        return True
            return False

        rivals = [it for it in self.final.contenders() if it.identity != answer.identity]
        unclear = self.final.best_first([it for it in rivals if not is_beaten(it)])
        against = [{"arm": it.group.arm, "pick": it.group.pick} for it in unclear]
        return self.final.describe(answer) | {"unclear_against": against}

    def scores(self, group: Group, column: str) -> Numbers:
        """A row for each search, and a column for each held-out game."""
        games = self.held_out[group]
        table = games[column].reshape(len(group.rows), -1)
        if games.rows["seed"].n_unique() != table.shape[1]:
            raise ValueError(f"the searches of {group.name('seed')} played different games")
        if not np.allclose(table.mean(axis=1), group[column]):
            raise ValueError(f"{group.name(column)} is not the mean of its games")
        return table

    def objection(self, group: Group) -> str | None:
        seen = self.scores(group, "best_holdout")
        if min(seen.shape) < 2:
            return inference.ONE_VALUE
        if self.layout.keys["scope"] in ("fresh_instances", "tuning_instances"):
            return inference.TUNING
        if self.final.is_flattering:
            return inference.FAILURES
        champion = next(it for it in self.final.of("champion") if it.group.arm == group.arm)
        games = champion.games(self.layout.objective)
        met = np.array([*games, *(extreme["score"] for extreme in champion.missed)])
        return inference.MISSED if np.abs(met - games.mean()).max() > 3 * np.ptp(seen) else None

    def search(self, group: Group) -> Object:
        def binned(column: str, finest: int = 0) -> Object:
            everywhere = self.starts[column].to_numpy()
            return histogram(group[column], round_edges(everywhere, finest))

        def sample(column: str) -> Object:
            values, error = group[column], inference.of_mean(group[column], skewed=False)
            if column.endswith("holdout"):
                error = None
                if not self.objection(group):
                    error = inference.crossed(self.scores(group, column))
            return moments(values, error.interval(values.mean(), ALPHA) if error else None)

        columns = ("start_score", "best_score", "start_holdout", "best_holdout", "evaluations")
        change = self.sign * (group["best_holdout"] - group["start_holdout"])
        return {
            "arm": group.arm,
            "method": group.method,
            "starts": len(group.rows),
            "games": group.rows["games"].sum(),
            "never_improved": Near(float(np.mean(change <= 0))),
            "gain": sample(GAIN),
            **{column: sample(column) for column in columns},
            "iterations": dict(Counter(str(count) for count in group.rows["iterations"])),
            "histograms": {
                "best_score": binned("best_score"),
                "gain": binned(GAIN),
                "evaluations": binned("evaluations", finest=1),
            },
        }

    def arm_pairs(self, means: list[float]) -> list[tuple[int, int]]:
        if len(means) <= MOST_ARMS_IN_ALL_PAIRS:
            return list(itertools.combinations(range(len(means)), 2))
        best = int(np.argmax(self.sign * np.array(means)))
        return [(best, arm) for arm in range(len(means)) if arm != best]

    def search_tests(self) -> Iterator[Object]:
        def results(a: Group, b: Group, column: str) -> Candidate:
            outcome: Outcome | None
            if column == "best_score":
                outcome = inference.welch(a[column], b[column])
            else:
                outcome = self.objection(a) or self.objection(b)
                outcome = outcome or inference.results(*(self.scores(it, column) for it in (a, b)))
            return a.name(column), b.name(column), (len(a.rows), len(b.rows)), outcome

        def gain(it: Group) -> Candidate:
            changes = self.scores(it, "best_holdout") - self.scores(it, "start_holdout")
            outcome = self.objection(it) or inference.gain(changes)
            return (
                it.name("best_holdout"),
                it.name("start_holdout"),
                (len(changes), len(changes)),
                outcome,
            )

        arms = [list(arm) for _, arm in itertools.groupby(self.searches, lambda group: group.arm)]
        pairs = [pair for arm in arms for pair in itertools.combinations(arm, 2)]
        yield from family("search_score", [results(*it, "best_score") for it in pairs])
        yield from family("holdout_score", [results(*it, "best_holdout") for it in pairs])
        yield from family("holdout_gain", [gain(it) for it in self.searches])

        candidates, possible = [], 0
        for name in sorted({str(group.method) for group in self.searches}):
            own = [group for group in self.searches if group.method == name]
            possible += math.comb(len(own), 2)
            for a, b in self.arm_pairs([it["best_holdout"].mean() for it in own]):
                candidates.append(results(own[a], own[b], "best_holdout"))
        yield from family("arms", candidates, possible)

    def final_tests(self) -> Iterator[Object]:
        final = self.final
        champions, answer = final.of("champion"), final.answer()
        between = self.arm_pairs([final.mean(it) for it in champions])
        own = {str(it.group.arm): it for it in champions}
        across = [
            (answer, it)
            for it in final.contenders()
            if answer
            and it.group.arm != answer.group.arm
            and "baseline" in (it.group.pick, answer.group.pick)
        ]
        questions = [
            ("final", [(champions[a], champions[b]) for a, b in between], math.comb(len(own), 2)),
            ("final", [(own[str(it.group.arm)], it) for it in final.of("baseline")], None),
            ("final", [(own[str(it.group.arm)], it) for it in final.of("top_score")], None),
            ("answer", across, 3 * math.comb(len(own), 2)),
        ]
        for column in [self.layout.objective, *self.layout.compared]:
            for name, pairs, possible in questions:
                candidates = [
                    (a.group.name(column), b.group.name(column), *final.compare(a, b, column))
                    for a, b in pairs
                ]
                yield from family(name, candidates, possible)


def family(name: str, candidates: list[Candidate], possible: int | None = None) -> Iterator[Object]:
    made = sum(not isinstance(outcome, str) for *_, outcome in candidates)
    size = math.ceil(made * possible / len(candidates)) if possible and made else made
    for a, b, (n_a, n_b), outcome in candidates:
        test: Object = {"family": name, "a": a, "b": b, "n_a": n_a, "n_b": n_b, "family_size": size}
        if isinstance(outcome, str):
            yield test | dict.fromkeys(FIGURES) | {"reason": outcome}
        else:
            corrected = {"p_bonferroni": p_value(min(1.0, outcome.p * size)), "reason": None}
            yield test | outcome.figures(ALPHA / size) | corrected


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
    return differences("summary", found, Study(folder, found).summary())


if __name__ == "__main__":
    check_folders(__doc__, faults)
