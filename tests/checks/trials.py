"""Holds an outside simulator's evaluations to its trials.parquet."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import polars as pl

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


if __name__ == "__main__":
    check_folders(__doc__, faults)
