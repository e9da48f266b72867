"""Checks that pandas, Polars and DuckDB each load every table in one call, as documented."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import duckdb
import pandas as pd
import polars as pl

from run_folder import Layout, check_folders

KINDS = ("bool", "int", "real", "text")
TYPES = {
    "pandas": ("bool", "int64", "float64", "str"),
    "Polars": ("Boolean", "Int64", "Float64", "String"),
    "DuckDB": ("BOOLEAN", "BIGINT", "DOUBLE", "VARCHAR"),
}


class Table(NamedTuple):
    columns: dict[str, str]
    keys: list[str]


def documented_tables(layout: Layout) -> dict[str, Table]:
    def of(kind: str, *names: str) -> dict[str, str]:
        return dict.fromkeys(names, kind)

    def headed(settings: dict[str, str], prefix: str = "") -> dict[str, str]:
        headings = layout.keys.get("headings", {})
        return {prefix + headings.get(name, name): kind for name, kind in settings.items()}

    tuned = headed(layout.tuned)
    group = headed(layout.compare) | of("text", "method")
    played = tuned | of("int", "seed", "games") | of("real", "score", "sd")
    tables = {
        "starts": Table(
            group
            | of("int", "start", "iterations", "evaluations", "games")
            | headed(layout.tuned, "start_")
            | headed(layout.tuned, "best_")
            | of("real", "start_score", "best_score", "start_holdout", "best_holdout"),
            [*group, "start"],
        ),
        "evaluations": Table(
            group | of("int", "start", "evaluation", "iteration") | played | layout.passed,
            [*group, "start", "evaluation"],
        ),
        "playoff": Table(group | of("int", "start", "round") | played, [*group, "start", "round"]),
        "games": Table(
            group | of("text", "pick") | tuned | of("int", "seed") | layout.outcomes,
            [*group, "pick", "seed"],
        ),
    }
    if layout.tuned:
        columns = group | of("int", "start", "seed") | of("real", "start_holdout", "best_holdout")
        tables["holdout"] = Table(columns, [*group, "start", "seed"])
    return tables


def reading_faults(path: Path, table: Table) -> Iterator[str]:
    """Each reader must find the documented columns, and all of them the same values."""
    pandas, polars, duck = (
        pd.read_parquet(path),
        pl.read_parquet(path),
        duckdb.read_parquet(str(path)),
    )
    for reader, names, types, values in (
        ("pandas", list(pandas), [str(t) for t in pandas.dtypes], pl.from_pandas(pandas)),
        ("Polars", polars.columns, [str(t) for t in polars.dtypes], polars),
        ("DuckDB", duck.columns, [str(t) for t in duck.types], duck.pl()),
    ):
        found = list(zip(names, types, strict=True))
        kinds = table.columns
        if reader == "pandas":
            # Its default integers have no null, so it reads a column that has one as doubles.
            gapped = [name for name in polars.columns if polars[name].has_nulls()]
            kinds = kinds | {name: "real" for name in gapped if kinds.get(name) == "int"}
        wanted = [(name, TYPES[reader][KINDS.index(kind)]) for name, kind in kinds.items()]
        if found != wanted:
            yield f"{reader} finds the columns {found}, not {wanted}"
        if not values.equals(polars):
            yield f"{reader} and Polars find different values"


def row_faults(path: Path, table: Table, layout: Layout) -> Iterator[str]:
    rows = pl.read_parquet(path)
    keys = rows.select(table.keys)
    # Mixed values are sorted by their kinds, and not as the text that spells them.
    has_mixed_arms = any(name in layout.compare for name in layout.keys.get("mixed", []))
    if not has_mixed_arms and not keys.equals(keys.sort(table.keys)):
        yield f"the rows are not sorted by {table.keys}"
    if keys.is_duplicated().any():
        yield f"two rows have the same {table.keys}"

    nulls = {}
    if "pick" in table.keys:
        nulls["method"] = (pl.col("pick") == "baseline") | (not layout.tuned)
    if "sd" in table.columns:
        nulls["sd"] = pl.col("games") == 1
    passed = layout.passed if "evaluation" in table.keys else {}
    for name in rows.drop(list(passed)).columns:
        if not rows.filter(pl.col(name).is_null() != nulls.get(name, False)).is_empty():
            yield f"`{name}` is null in the wrong rows"


def metadata_faults(path: Path, layout: Layout) -> Iterator[str]:
    metadata = pl.read_parquet_metadata(path)
    text = (path.parent / "study.toml").read_text(encoding="utf-8")
    if metadata.get("uphill.study") != text:
        yield "its metadata does not hold study.toml"
    if (metadata.get("uphill.format"), metadata.get("uphill.rules")) != ("1", str(layout.rules)):
        yield "its metadata lacks the versions of the format and the rules"
    study = tomllib.loads(text)
    for section, columns in (("compare", layout.compare), ("tune", layout.tuned)):
        if set(study.get(section, {})) != set(columns):
            yield f"its columns are not the keys of [{section}]"


def faults(folder: Path) -> Iterator[str]:
    layout = Layout.read(folder)
    for name, table in documented_tables(layout).items():
        path = folder / f"{name}.parquet"
        found = list(reading_faults(path, table)) or list(row_faults(path, table, layout))
        yield from (f"{path.name}: {fault}" for fault in (*found, *metadata_faults(path, layout)))


if __name__ == "__main__":
    check_folders(__doc__, faults)
