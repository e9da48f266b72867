"""Checks that a `table` is read in each codec and type that pandas, Polars and DuckDB write."""

import datetime as dt
import subprocess
import uuid
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal

import duckdb
import pandas as pd
import polars as pl

STUDY = """game = "pacman"
tune.pill = {{ min = 1, max = 40 }}
search = {{ table = "{table}", games = 1 }}
validate = {{ holdout_games = 1, final_games = 1 }}
"""
MOMENT = dt.datetime(2024, 3, 1, 12, 30, 0, 250_000)
ID = "123e4567-e89b-12d3-a456-426614174000"

# Each column's value as it is written, and as it must be read.
Columns = Mapping[str, tuple[Any, object]]

DUCKDB: Columns = {
    "pill": ("2.50::DECIMAL(4, 2)", 2.5),
    "span": ("INTERVAL '14 months 3 days 04:05:06.5'", "1 year 2 months 3 days 04:05:06.5"),
    "spans": ("[INTERVAL 1 MONTH, NULL]", "[1 month, null]"),
    "id": (f"UUID '{ID}'", ID),
    "moment": (f"TIMESTAMP '{MOMENT}'", "2024-03-01 12:30:00.25"),
    "nanos": ("TIMESTAMP_NS '1969-12-31 23:59:59.000000001'", "1969-12-31 23:59:59.000000001"),
    "zoned": ("TIMESTAMPTZ '2024-03-01 13:30:00+01'", "2024-03-01 12:30:00+00:00"),
    "never": ("'infinity'::TIMESTAMP", "infinity"),
    "day": ("DATE '1815-06-18'", "1815-06-18"),
    "clock": ("TIME '07:08:09'", "07:08:09"),
    "serial": ("12345678901234567891::DECIMAL(38, 0)", "12345678901234567891"),
    "mood": ("'glad'::ENUM('sad', 'glad')", "glad"),
    "blob": (r"'\x00\xFF'::BLOB", "0x00ff"),
    "record": (f"{{a: 1, b: UUID '{ID}'}}", f"{{a: 1, b: {ID}}}"),
    "lookup": ("MAP {'k': DATE '2024-03-01'}", "{k: 2024-03-01}"),
    "doc": ("""'{"a": 1}'::JSON""", '{"a": 1}'),
}
PANDAS: Columns = {
    "pill": ([Decimal("2.50")], 2.5),
    "moment": ([pd.Timestamp(MOMENT).as_unit("ns")], "2024-03-01 12:30:00.25"),
    "zoned": ([pd.Timestamp(MOMENT, tz="Europe/Paris")], "2024-03-01 11:30:00.25+00:00"),
    "day": ([MOMENT.date()], "2024-03-01"),
    "took": ([pd.Timedelta(hours=49, seconds=1.5)], "2 days 01:00:01.5"),
    "id": ([uuid.UUID(ID)], ID),
    "group": (pd.Categorical(["b"], ["a", "b"]), "b"),
    "bin": (pd.arrays.IntervalArray.from_breaks([0, 5]), "{left: 0, right: 5}"),
    "month": ([pd.Period(MOMENT, "M")], "2024-03"),
    "week": ([pd.Period(MOMENT, "W")], "2024-02-26/2024-03-03"),
    "quarter": ([pd.Period(MOMENT, "Q")], "2024Q1"),
}
POLARS: Columns = {
    "pill": (pl.Series([2.5], dtype=pl.Float32), 2.5),
    "moment": ([MOMENT], "2024-03-01 12:30:00.25"),
    "clock": ([MOMENT.time()], "12:30:00.25"),
    "took": ([-dt.timedelta(minutes=90)], "-01:30:00"),
    "price": ([Decimal("-0.10")], -0.1),
    "group": (pl.Series(["b"], dtype=pl.Enum(["a", "b"])), "b"),
    "sizes": ([[1, 2]], "[1, 2]"),
    "pair": (pl.Series([[0.1, 2]], dtype=pl.Array(pl.Float32, 2)), "[0.1, 2]"),
    "large": (pl.Series([2**64 - 1], dtype=pl.UInt64), str(2**64 - 1)),
}


def check(table: str, columns: Columns) -> None:
    study = Path(table).with_suffix(".toml")
    study.write_text(STUDY.format(table=table))
    run = ["uphill", "run", str(study), "--out", study.stem]
    ended = subprocess.run(run, capture_output=True, text=True, check=False)
    assert ended.returncode == 0, ended.stderr
    row = pl.read_parquet(f"{study.stem}/evaluations.parquet").row(0, named=True)
    wrong = {name: row[name] for name, (_, right) in columns.items() if row[name] != right}
    assert not wrong, f"{table}: {wrong}"


def written(columns: Columns) -> dict[str, Any]:
    return {name: value for name, (value, _) in columns.items()}


def main() -> None:
    select = ", ".join(f'{value} AS "{name}"' for name, value in written(DUCKDB).items())
    for codec in ("uncompressed", "snappy", "gzip", "brotli", "lz4", "lz4_raw", "zstd"):
        table = f"duckdb-{codec}.parquet"
        duckdb.sql(f"COPY (SELECT {select}) TO '{table}' (COMPRESSION {codec})")
        check(table, DUCKDB)

    shared: tuple[Literal["snappy", "gzip", "brotli", "lz4", "zstd"], ...]
    shared = ("snappy", "gzip", "brotli", "lz4", "zstd")
    for name in shared:
        pd.DataFrame(written(PANDAS)).to_parquet(f"pandas-{name}.parquet", compression=name)
        check(f"pandas-{name}.parquet", PANDAS)
        pl.DataFrame(written(POLARS)).write_parquet(f"polars-{name}.parquet", compression=name)
        check(f"polars-{name}.parquet", POLARS)
    print("tables from pandas, Polars and DuckDB are read")


if __name__ == "__main__":
    main()
