#!/usr/bin/env bash
# Redraws the pictures in the docs with the `uphill` on the PATH.
set -euo pipefail
cd "$(dirname "$0")"
run=$(mktemp -d)
trap 'rm -rf "$run"' EXIT

uphill example quick | sed 's/^metric = .*//; s/^starts = 30 /starts = 80/' >"$run/study.toml"
uphill run "$run/study.toml" --out "$run/out" >/dev/null
cp "$run/out/plots/luck.svg" luck.svg
uphill replay "$run/out" --from 100 --to 560 --speed 2 --zoom 1 --out champion.gif
uphill replay skirmish scenario=mixed opponent=chase --seed 1 --speed 2 --zoom 1 --out skirmish.gif
uphill replay scout pattern=expansion --seed 6 --zoom 1 --out scout.gif
