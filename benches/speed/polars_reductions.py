"""Prints the seconds that Polars takes for the main reductions of `uphill analyze` on a folder.

It leaves out starting Python, the tests' p-values, and drawing and writing anything.
"""

import sys
import time
from pathlib import Path

import polars as pl

BINS = 20


def describe(table: pl.LazyFrame, keys: list[str], columns: list[str]) -> list[pl.LazyFrame]:
    """Each group's moments, and a histogram of the first column."""
    figures = [
        getattr(pl.col(columns), figure)().name.suffix(figure)
        for figure in ["mean", "std", "min", "max"]
    ]
    score = pl.col(columns[0])
    place = ((score - score.min()) / (score.max() - score.min() + 1) * BINS).floor()
    return [table.group_by(keys).agg(figures), table.group_by(*keys, place).len()]


def reductions(folder: Path) -> list[pl.LazyFrame]:
    starts, evaluations, games = (
        pl.scan_parquet(folder / f"{name}.parquet") for name in ["starts", "evaluations", "games"]
    )
    names = games.collect_schema().names()
    arm = names[: names.index("method")]
    series, pick = [*arm, "method"], [*arm, "method", "pick"]
    scores = ["best_score", "start_score", "start_holdout", "best_holdout", "iterations"]
    by_seed = games.group_by("seed").agg(gap=pl.col("score").first() - pl.col("score").last())
    best_so_far = pl.col("score").cum_max().over(*series, "start")
    return [
        *describe(starts, series, scores),
        *describe(games, pick, names[names.index("seed") + 1 :]),
        by_seed.select(pl.col("gap").mean().alias("mean"), pl.col("gap").std()),
        evaluations.with_columns(best_so_far)
        .group_by(*series, "evaluation")
        .agg(pl.col("score").median()),
    ]


if __name__ == "__main__":
    began = time.perf_counter()
    pl.collect_all(reductions(Path(sys.argv[1])))
    print(time.perf_counter() - began)
