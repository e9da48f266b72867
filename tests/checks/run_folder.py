"""What the checks share: a run folder's layout and groups of rows, and their command line."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import polars as pl

from figures import Numbers, Object

MOST_REPORTED = 20


@dataclass(frozen=True)
class Layout:
    """What a table's metadata says. Settings and outcomes map each name to its kind."""

    game: str
    rules: int
    partial: bool
    compare: dict[str, str]
    tuned: dict[str, str]
    outcomes: dict[str, str]
    passed: dict[str, str]
    objective: str
    direction: str
    compared: list[str]
    instance: str | None
    failed: str | None
    # The whole object, for its flags and counts.
    keys: dict[str, Any]

    @staticmethod
    def read(folder: Path) -> "Layout":
        metadata = pl.read_parquet_metadata(folder / "games.parquet")
        layout = json.loads(metadata["uphill.layout"])
        compare, tuned, outcomes, passed = (
            {column["name"]: column["kind"] for column in layout[key]}
            for key in ("compare", "tuned", "outcomes", "passed")
        )
        names = dict(enumerate(outcomes))
        return Layout(
            game=layout["game"],
            rules=int(metadata["uphill.rules"]),
            partial=layout["partial"],
            compare=compare,
            tuned=tuned,
            outcomes=outcomes,
            passed=passed,
            objective=names[layout["objective"]["outcome"]],
            direction=layout["objective"]["direction"],
            compared=[names[place] for place in layout.get("compared", [])],
            instance=names.get(layout["sample_instance"]),
            failed=names.get(layout["failed_outcome"]),
            keys=layout,
        )


@dataclass(frozen=True, eq=False)
class Group:
    """The rows of one arm and method, and among the final games of one pick."""

    arm: Object
    method: str | None
    pick: str | None
    rows: pl.DataFrame

    def __getitem__(self, column: str) -> Numbers:
        return self.rows[column].cast(pl.Float64).to_numpy()

    def name(self, column: str) -> Object:
        parts = {"arm": self.arm, "method": self.method, "pick": self.pick, "column": column}
        return {key: part for key, part in parts.items() if part is not None}


def groups(layout: Layout, table: pl.DataFrame, keys: list[str]) -> list[Group]:
    def group(rows: pl.DataFrame) -> Group:
        first = rows.row(0, named=True)
        arm = {key: first[key] for key in layout.compare}
        return Group(arm, first["method"], first["pick"] if "pick" in keys else None, rows)

    return [group(rows) for rows in table.partition_by(*layout.compare, *keys)]


def check_folders(description: str | None, faults: Callable[[Path], Iterable[str]]) -> None:
    """Reports the faults of each folder on the command line, and exits 1 if there are any."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folders", nargs="+", type=Path, metavar="DIR", help="a run's folder")
    failed = False
    for folder in parser.parse_args().folders:
        found = list(faults(folder))
        print(f"{folder}: {len(found)} wrong" if found else f"{folder}: ok")
        for fault in found[:MOST_REPORTED]:
            print(f"  {fault}")
        failed |= bool(found)
    sys.exit(failed)
