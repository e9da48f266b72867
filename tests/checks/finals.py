"""The final's part of summary.json: each pick's sample, the answer, and the tests between picks."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

import inference
from figures import Ends, Numbers, Object, moments, varies
from inference import ALPHA, Error, Outcome
from run_folder import Group, Layout, groups


@dataclass(frozen=True, eq=False)
class Pick:
    group: Group
    settings: Object
    failed: Numbers
    is_by_instance: bool
    # The extremes that it missed are taken as uphill found them, and only their effect is checked.
    missed: list[dict[str, Any]]

    @property
    def identity(self) -> str:
        return str((self.group.arm, self.settings))

    def games(self, column: str) -> Numbers:
        return self.group[column][~np.isnan(self.group[column])]


class Final:
    def __init__(self, folder: Path, layout: Layout, found: dict[str, Any]) -> None:
        self.layout, self.scope = layout, layout.keys["scope"]
        self.sign = {"maximize": 1, "minimize": -1}[layout.direction]
        self.evaluations = pl.read_parquet(folder / "evaluations.parquet")
        games = pl.read_parquet(folder / "games.parquet")
        failed = pl.col(layout.failed) if layout.failed else pl.lit(value=False)
        score = pl.col(layout.objective).cast(pl.Float64)
        real = games.filter(~failed).select(score).to_numpy()
        self.is_flattering = bool(layout.keys["flattering_stand_ins"])
        if len(real) > 0:
            flatters = failed & (self.sign * score > self.sign * float(real.mean()))
            self.is_flattering |= not games.filter(flatters).is_empty()
            worse = self.sign * float((self.sign * real).min() - np.ptp(real))
            games = games.with_columns(
                pl.when(flatters).then(worse).otherwise(score).alias(layout.objective)
            )

        def pick(group: Group) -> Pick:
            settings = {name: group.rows[name].unique().item() for name in layout.tuned}
            theirs = (
                it
                for it in found[f"{group.pick}s"]
                if (it["arm"], it["method"]) == (group.arm, group.method)
            )
            instances = group.rows[layout.instance].n_unique() if layout.instance else 0
            by_instance = instances > (self.scope == "these_instances")
            marks = group[layout.failed] if layout.failed else np.zeros(len(group.rows))
            return Pick(group, settings, marks, by_instance, next(theirs).get("missed", []))

        self.picks = [pick(group) for group in groups(layout, games, ["method", "pick"])]
        self.alpha = ALPHA / max(len({it.identity for it in self.contenders()}), 1)

    def of(self, kind: str) -> list[Pick]:
        return [it for it in self.picks if it.group.pick == kind]

    def is_failing(self, pick: Pick) -> bool:
        return bool(pick.failed.all() or (self.is_flattering and pick.failed.mean() > 0.05))

    def contenders(self) -> list[Pick]:
        picks = [it for it in self.picks if it.group.pick != "top_score" and not it.failed.all()]
        return [it for it in picks if not self.is_failing(it)] or picks

    def mean(self, pick: Pick) -> float:
        return float(self.values(pick, pick.group[self.layout.objective]).mean())

    def best_first(self, picks: list[Pick]) -> list[Pick]:
        return sorted(picks, key=lambda pick: -self.sign * self.mean(pick))

    def answer(self) -> Pick | None:
        def standing(pick: Pick) -> tuple[float, bool]:
            mean, is_baseline = self.mean(pick), pick.group.pick == "baseline"
            for it in pick.missed:
                if self.of("baseline") and not is_baseline and self.sign * (it["score"] - mean) < 0:
                    mean += (it["score"] - mean) * it["games"] / (it["among"] + len(pick.failed))
            return self.sign * mean, is_baseline

        return max(self.contenders(), key=standing, default=None)

    def strata(self, pick: Pick, games: Numbers) -> list[Numbers]:
        """Some values of a pick's games, by their instances if those are the sample."""
        is_known = ~np.isnan(games)
        if not pick.is_by_instance or self.layout.instance is None:
            return [games[is_known]]
        instances = pick.group.rows[self.layout.instance].to_numpy()[is_known]
        return [games[is_known][instances == name] for name in np.unique(instances)]

    def values(self, pick: Pick, games: Numbers) -> Numbers:
        strata = self.strata(pick, games)
        if not pick.is_by_instance:
            return strata[0]
        return np.array([it.mean() if varies(it) else it[0] for it in strata])

    def is_drawn(self, pick: Pick, games: Numbers) -> bool:
        is_repeated = all(len(it) > 1 for it in self.strata(pick, games))
        return pick.is_by_instance and not (self.scope == "these_instances" and is_repeated)

    def error(self, pick: Pick, games: Numbers, missed: Ends) -> Error | None:
        values, strata = self.values(pick, games), self.strata(pick, games)
        if pick.is_by_instance and not self.is_drawn(pick, games):
            error, chances = inference.of_strata(strata), sum(map(len, strata))
        else:
            error, chances = inference.of_mean(values), len(values)
        return replace(error, missed=missed, chances=chances) if error else None

    def missed(self, pick: Pick, column: str) -> Ends:
        if column != self.layout.objective:
            return 0.0, 0.0
        offsets = [0.0, *(it["score"] - pick.games(column).mean() for it in pick.missed)]
        return -min(offsets), max(offsets)

    def objection(self, pick: Pick, column: str) -> str | None:
        if self.scope == "tuning_instances":
            return inference.TUNING
        lacks = np.isnan(pick.group[column][pick.failed == 1]).any()
        return inference.FAILURES if lacks or self.is_failing(pick) else None

    def seed_matters(self, column: str) -> bool:
        def moves(name: str) -> bool:
            strata = (it for pick in self.picks for it in self.strata(pick, pick.group[name]))
            return any(len(it) > 0 and varies(it) for it in strata)

        layout = self.layout
        if moves(column) or (column != layout.objective and layout.outcomes[column] != "bool"):
            return moves(column)
        if (
            self.scope == "games"
            and (self.evaluations["sd"] > 1e-7 * self.evaluations["score"].abs()).any()
        ):
            return True
        numbers = (name for name, kind in layout.outcomes.items() if kind != "text")
        return not layout.keys["open_outcomes"] and any(map(moves, numbers))

    def all_games(self, column: str) -> Numbers:
        return np.concatenate([pick.games(column) for pick in self.picks])

    def is_rate(self, column: str) -> bool:
        games, is_flag = self.all_games(column), self.layout.outcomes[column] == "bool"
        may_be = is_flag or (self.layout.keys["open_outcomes"] and len(games) > 0 and varies(games))
        samples = (self.values(pick, pick.group[column]) for pick in self.picks)
        return bool(may_be and all(np.isin(it, (0, 1)).all() for it in samples))

    def interval(self, pick: Pick, column: str) -> Ends | None:
        games, everywhere = pick.group[column], self.all_games(column)
        values, played = self.values(pick, games), pick.games(column)
        if self.objection(pick, column) or len(values) < 2:
            return None
        mean, error = float(values.mean()), self.error(pick, games, self.missed(pick, column))
        ends = error.interval(mean, self.alpha) if error else None

        is_declared = column == self.layout.objective or self.layout.outcomes[column] == "bool"
        is_points = np.isin(everywhere, (0, 0.5, 1)).all() and (is_declared or varies(everywhere))
        if is_points and not self.seed_matters(column) and not self.is_drawn(pick, games):
            return None
        if is_points and (ends is None or self.is_rate(column)):
            chances = len(values if self.is_drawn(pick, games) else played)
            ends = inference.wilson(mean, chances, self.alpha)
        elif is_points and ends and np.isin(played, (0, 1)).all():
            low, high = inference.wilson(mean, len(played), self.alpha)
            ends = min(low, ends[0]), max(high, ends[1])

        sizes = (len(self.values(it, it.group[column])) for it in self.picks)
        if ends and everywhere.min() >= 0 and (is_points or all(n == 0 or n >= 5 for n in sizes)):
            ceiling = next(it for it in (1, 100, np.inf) if everywhere.max() <= it)
            met = [0, *(it["score"] for it in pick.missed if column == self.layout.objective)]
            floor = 0.0 if min(met) >= 0 else -np.inf
            ends = (
                max(ends[0], floor),
                min(ends[1], float(ceiling) if max(met) <= ceiling else np.inf),
            )
        return ends

    def describe(self, pick: Pick) -> Object:
        def sample(column: str) -> Object:
            figures = moments(self.values(pick, pick.group[column]), self.interval(pick, column))
            return figures | ({"rate": True} if self.is_rate(column) else {})

        optional = {
            "missed": pick.missed,
            "outcomes": {it: sample(it) for it in self.layout.compared},
        }
        return {
            "arm": pick.group.arm,
            "pick": pick.group.pick,
            "method": pick.group.method,
            "settings": pick.settings,
            "final": sample(self.layout.objective),
            "failed": int(pick.failed.sum()),
            **{key: value for key, value in optional.items() if value},
        }

    def compare(self, a: Pick, b: Pick, column: str) -> tuple[tuple[int, int], Outcome]:
        if not a.group.rows["seed"].equals(b.group.rows["seed"]):
            raise ValueError(
                f"{a.group.name('seed')} and {b.group.name('seed')} played different games"
            )
        games, instance = a.group[column] - b.group[column], self.layout.instance
        objection = self.objection(a, column) or self.objection(b, column)
        if instance and not a.group.rows[instance].equals(b.group.rows[instance]):
            if self.scope != "these_instances":
                ours, theirs = (self.values(it, it.group[column]) for it in (a, b))
                return (len(ours), len(theirs)), objection or inference.welch(ours, theirs)
            a = replace(a, is_by_instance=False)
        gaps = self.values(a, games)
        if objection:
            is_equal = len(gaps) > 0 and not np.nan_to_num(games).any()
            return (len(gaps), len(gaps)), inference.IDENTICAL if is_equal else objection
        return (len(gaps), len(gaps)), self.paired(a, b, column)

    def paired(self, a: Pick, b: Pick, column: str) -> Outcome:
        games = a.group[column] - b.group[column]
        gaps, is_drawn = self.values(a, games), self.is_drawn(a, games)
        if len(gaps) < 2:
            return inference.ONE_VALUE
        is_stratified = a.is_by_instance and not is_drawn
        if self.is_rate(column) and not is_stratified:
            is_repeated = gaps.any() and not self.seed_matters(column) and not is_drawn
            return inference.NO_VARIANCE if is_repeated else inference.mcnemar(gaps)
        (a_below, a_above), (b_below, b_above) = (self.missed(it, column) for it in (a, b))
        missed = max(a_below, b_above), max(a_above, b_below)
        error, scale = self.error(a, games, missed), np.abs(self.all_games(column)).max()
        if error and error.se > 1e-14 * scale:
            return inference.t_test("paired", float(gaps.mean()), error, float(gaps.std(ddof=1)))
        if np.abs(gaps).max() <= 1e-14 * scale:
            return inference.IDENTICAL
        if is_stratified or not varies(self.values(a, a.group[column])):
            return inference.NO_VARIANCE
        return (
            inference.MISSED if any(missed) else inference.sign_test(float(gaps.mean()), len(gaps))
        )
