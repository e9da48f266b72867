"""What the checks share: a run folder's layout, and the command line that takes such folders."""

import argparse
import json
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

import polars as pl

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

    @staticmethod
    def read(folder: Path) -> "Layout":
        metadata = pl.read_parquet_metadata(folder / "games.parquet")
        layout = json.loads(metadata["uphill.layout"])
        compare, tuned, outcomes, passed = (
            {column["name"]: column["kind"] for column in layout[key]}
            for key in ("compare", "tuned", "outcomes", "passed")
        )
        return Layout(
            game=layout["game"],
            rules=int(metadata["uphill.rules"]),
            partial=layout["partial"],
            compare=compare,
            tuned=tuned,
            outcomes=outcomes,
            passed=passed,
            objective=list(outcomes)[layout["objective"]["outcome"]],
            direction=layout["objective"]["direction"],
        )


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
