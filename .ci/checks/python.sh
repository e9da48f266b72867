# Lints the Python, then holds real studies' summaries to SciPy and their tables to the dataframe libraries.
source "$(dirname "$0")/../lib.sh"
need_python

(
    cd "$ROOT"
    mapfile -t all < <(git ls-files '*.py')
    ruff check --no-cache --config tests/checks/pyproject.toml "${all[@]}"
    ruff format --no-cache --config tests/checks/pyproject.toml --check "${all[@]}"
    mypy --cache-dir "$TOOLS/mypy" --config-file tests/checks/pyproject.toml "${all[@]}"
)

uphill example quick >quick.toml
uphill example teams >teams.toml
cat >minimising.toml <<'END'
game = "pacman"
minimize = "ticks"
compare = { ghosts = ["aggressive", "legacy", "legacy2"], radius = [10, 20, 30, 40, 50, 60, 70] }
tune.power = { min = -50, max = 50 }
search = { methods = ["climb", "random"], starts = 3, games = 2 }
validate = { holdout_games = 3, final_games = 20 }
END
cat >single.toml <<'END'
game = "pacman"
tune.pill = { min = 1, max = 40 }
search = { methods = ["climb"], games = 1 }
validate = { holdout_games = 1, final_games = 1 }
END
cat >table.toml <<'END'
game = "pacman"
compare.ghosts = ["starter", "legacy"]
tune = { pill = { min = 1, max = 40, log = true }, metric.choices = ["path", "manhattan"] }
baseline.pill = 50
search = { methods = ["race", "cmaes", "table"], table = "sets.parquet", starts = 2, budget = 60 }
validate = { holdout_games = 3, final_games = 20 }
END
python - <<'END'
import polars as pl

rows = {"id": ["a", None], "pill": [1.1, 40], "metric": ["path", "manhattan"], "seed": [1, 2]}
types = {"pill": pl.Float32, "metric": pl.Categorical, "seed": pl.UInt8}
pl.DataFrame(rows, schema_overrides=types).write_parquet("sets.parquet")
END
for study in *.toml; do
    uphill run "$study" >/dev/null
done
python "$ROOT/tests/checks/summary.py" runs/*
python "$ROOT/tests/checks/readers.py" runs/*
mkdir sheets
(cd sheets && python "$ROOT/tests/checks/sheets.py")
