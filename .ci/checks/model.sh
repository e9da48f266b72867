# Reads `uphill model`'s predictions as a user would, and holds its printed figures to them.
source "$(dirname "$0")/../lib.sh"
need_python

compare() {
    uphill model "$@" --out predictions.parquet | tee printed.txt
    python - <<'PYTHON'
import itertools
import statistics

import pandas

table = pandas.read_parquet("predictions.parquet")
printed = open("printed.txt", encoding="utf-8").read().splitlines()
assert (table["correct"] == (table["move"] == table["predicted"])).all()
assert table["predictor"].nunique() == 5
for predictor, rows in table.groupby("predictor"):
    cells = []
    for moves in rows, rows[rows["junction"]]:
        runs = [
            len(list(run))
            for _, game in moves.groupby("recording")
            for correct, run in itertools.groupby(game["correct"])
            if correct
        ]
        cells += [f"{moves['correct'].mean():.1%}", f"{statistics.mean(runs):.2f}"]
        cells += ["±", f"{statistics.stdev(runs):.2f}"] if len(runs) > 1 else []
        cells += [f"{max(runs):,}"]
    expected = predictor.split() + cells
    assert expected in [line.split() for line in printed], expected
PYTHON
}

for seed in 1 2; do
    uphill replay pacman agent=lookahead slips=0.1 --seed $seed --out $seed.txt
done
compare 1.txt 2.txt
grep -q '^Style: Conqueror, clearly' printed.txt || fail "the style was not recovered"

# The framework's recordings may not be copied here.
recordings=$ROOT/../shared/reference/replays
if [[ -d $recordings ]]; then
    compare "$recordings"
else
    echo "skipped the framework's recordings: there is no $recordings"
fi
