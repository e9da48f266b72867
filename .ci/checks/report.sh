# Holds the plots to the tables, opens reports in Chromium, and runs the dataframe page's code.
source "$(dirname "$0")/../lib.sh"
need_debian chromium fonts-liberation
need_python
need_conda r r-arrow

uphill example quick >quick.toml
uphill example teams | sed 's/^final_games.*/final_games = 200/' >teams.toml
for study in *.toml; do
    uphill run "$study" >/dev/null
done
python "$ROOT/tests/checks/plots.py" runs/quick
python "$ROOT/tests/checks/browser.py" runs/*

# Each block of code on the page must print every arm's mean that summary.json has.
awk '/^```(python|r)$/ { file = "block" ++n "." substr($0, 4); next } /^```/ { file = "" }
    file { print >file }' "$ROOT/docs/dataframes.md"
blocks=(block*)
((${#blocks[@]} == 4)) || fail "the page has ${#blocks[@]} blocks of code"
means=$(python -c 'import json; print(*(it["best_holdout"]["mean"]
    for it in json.load(open("runs/quick/summary.json"))["searches"]))')
for block in "${blocks[@]}"; do
    if [[ $block == *.r ]]; then printed=$(Rscript "$block"); else printed=$(python "$block"); fi
    for mean in $means; do
        awk -v mean="$mean" '{ for (i = 1; i <= NF; i++) found += ($i - mean) ^ 2 < 1e-4 }
            END { exit !found }' <<<"$printed" || fail "$block does not print $mean: $printed"
    done
done
