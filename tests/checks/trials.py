"""Holds an outside simulator's tables and final statistics to its trials.parquet, with SciPy."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import polars as pl
from scipy import stats

from run_folder import Layout, check_folders


def faults(folder: Path) -> Iterator[str]:
    layout, path = Layout.read(folder), folder / "trials.parquet"
    trials = pl.read_parquet(path)
    if not trials.shape == pd.read_parquet(path).shape == duckdb.read_parquet(str(path)).shape:
        yield "the readers differ on trials.parquet"

    keys = [*layout.compare, "method", "start", "evaluation"]
    searched = trials.filter(pl.col("phase") == "search").group_by(keys, maintain_order=True)
    means = searched.agg(pl.col(layout.objective).cast(pl.Float64).mean().alias("mean"), pl.len())
    evaluations = pl.read_parquet(folder / "evaluations.parquet")
    if not np.array_equal(means["len"], evaluations["games"]):
        yield "the evaluations have other games than the trials"
    elif not np.allclose(means["mean"], evaluations["score"]):
        yield "the evaluations are not the means of their trials"

    summary = json.loads((folder / "summary.json").read_text())
    games = pl.read_parquet(folder / "games.parquet")

    def sample(who: dict[str, Any], pick: str, column: str) -> pl.Series:
        rows = games.filter(pl.col("method").eq_missing(who.get("method")), pick=pick, **who["arm"])
        values = pl.col(column).cast(pl.Float64)
        if summary.get("by_instance"):
            return rows.group_by("instance").agg(values.mean()).sort("instance")[column]
        return rows.select(values)[column]

    rates = set()
    for champion in summary["champions"]:
        samples = {layout.objective: champion["final"], **champion.get("outcomes", {})}
        for column, ours in samples.items():
            values = sample(champion, "champion", column).drop_nulls().to_numpy()
            if len(values) < 2:
                continue
            if ours.get("rate"):
                rates.add(column)
                ci = stats.binomtest(int(values.sum()), len(values)).proportion_ci(method="wilson")
                theirs = np.array([ci.low, ci.high])
            else:
                margin = stats.t.ppf(0.975, len(values) - 1) * stats.sem(values)
                theirs = values.mean() + np.array([-margin, margin])
            if not np.allclose(ours["ci"], theirs):
                yield f"the interval of {column} is {ours['ci']}, and SciPy's {theirs}"

    for test in summary["tests"]:
        if test["family"] == "final" and test["p"] is not None:
            a, b = (sample(it, it["pick"], it["column"]) for it in (test["a"], test["b"]))
            gaps = (a - b).drop_nulls().to_numpy()
            if test["a"]["column"] in rates:
                p = float(stats.binomtest(int((gaps > 0).sum()), int((gaps != 0).sum())).pvalue)
            else:
                p = float(stats.ttest_1samp(gaps, 0).pvalue)
            if not np.isclose(test["p"], p, rtol=1e-5, atol=0):
                yield f"p for {test['a']['column']} is {test['p']}, and SciPy's {p}"


if __name__ == "__main__":
    check_folders(__doc__, faults)
