"""Measures the bars and dots in a run's plots against their axes, and compares them with Polars."""

import re
import xml.etree.ElementTree as ET
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import polars as pl

from run_folder import Layout, check_folders

# Coordinates are rounded to a tenth of a pixel, and an axis is read from two of them.
PIXELS = 0.5
# A y tick's label has its baseline this far below the tick, and no bar is lower than this.
BASELINE, LOWEST_BAR = 4.0, 0.7

Scale = Callable[[float], float]


def number(text: str | None) -> float:
    return float((text or "").replace(",", "").replace("\N{MINUS SIGN}", "-"))


def axis(panel: ET.Element, name: str) -> Scale:
    """Where a value belongs, going by the first and the last tick as a reader would."""
    first, *_, last = panel.findall(f"{{*}}g[@class='{name}']/{{*}}text")
    low, high = number(first.text), number(last.text)
    start, end = (number(tick.get(name)) - BASELINE * (name == "y") for tick in (first, last))
    return lambda value: start + (value - low) / (high - low) * (end - start)


def panels(plot: Path, table: pl.DataFrame, key: str) -> Iterator[tuple[ET.Element, pl.DataFrame]]:
    """Each arm's panel, and its rows."""
    found = ET.parse(plot).findall("{*}g[@class='panel']")
    assert len(found) == table[key].n_unique(), f"{plot} has {len(found)} panels"
    for panel in found:
        yield panel, table.filter(pl.col(key) == panel.findtext("{*}text[@class='title']"))


def bars(panel: ET.Element, rows: pl.DataFrame, series: str, value: pl.Expr) -> Iterator[str]:
    x, y = axis(panel, "x"), axis(panel, "y")
    drawn: Counter[str] = Counter()
    for bar in panel.findall("{*}rect[@class='bar']"):
        tip = bar.findtext("{*}title", "")
        parts = re.fullmatch(r"(\w+), (\S+)(?: to (\S+))?: (\S+)", tip)
        assert parts, tip
        name, low = parts[1], number(parts[2])
        low, high = (low, number(parts[3])) if parts[3] else (low - 0.5, low + 0.5)
        count = rows.filter(pl.col(series) == name, value >= low, value < high).height
        left, width, top = (number(bar.get(side)) for side in ("x", "width", "y"))
        is_in_bin = x(low) - PIXELS <= left and left + width <= x(high) + PIXELS
        is_as_high = abs(top - min(y(count), y(0) - LOWEST_BAR)) <= PIXELS
        if not (number(parts[4]) == count and is_in_bin and is_as_high):
            yield f"the bar '{tip}' is not drawn as {count} rows in its bin"
        drawn[name] += count
    if not drawn or drawn != Counter(name for name in rows[series] if name in drawn):
        yield f"the bars leave rows out: {drawn}"


def dots(panel: ET.Element, rows: pl.DataFrame) -> Iterator[str]:
    x, y = axis(panel, "x"), axis(panel, "y")
    paths = "".join(it.get("d", "") for it in panel.findall("{*}g[@class='dots']/{*}path"))
    drawn = [(float(a), float(b)) for a, b in re.findall(r"M([\d.]+) ([\d.]+)", paths)]
    if len(drawn) != rows.height:
        yield f"{len(drawn)} dots for {rows.height} searches"
    for score, holdout in rows.select("best_score", "best_holdout").iter_rows():
        if not any(max(abs(a - x(score)), abs(b - y(holdout))) <= PIXELS for a, b in drawn):
            yield f"no dot at {score}, {holdout}"


def faults(folder: Path) -> Iterator[str]:
    """For a study that maximises, and compares up to six words under one key."""
    layout, plots = Layout.read(folder), folder / "plots"
    (key,) = layout.compare
    starts = pl.read_parquet(folder / "starts.parquet")
    finals = pl.read_parquet(folder / "games.parquet").filter(pl.col("pick") == "champion")
    for name, table, series, value in [
        ("best-histogram", starts, "method", pl.col("best_score")),
        ("gain-histogram", starts, "method", pl.col("best_score") - pl.col("start_score")),
        ("iterations", starts, "method", pl.col("iterations")),
        ("evaluations", starts, "method", pl.col("evaluations")),
        ("final-histogram", finals, key, pl.col(layout.objective)),
    ]:
        for panel, rows in panels(plots / f"{name}.svg", table, key):
            yield from (f"{name}: {fault}" for fault in bars(panel, rows, series, value))
    for panel, rows in panels(plots / "luck.svg", starts, key):
        yield from (f"luck: {fault}" for fault in dots(panel, rows))


if __name__ == "__main__":
    check_folders(__doc__, faults)
