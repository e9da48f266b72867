# Runs the examples of outside simulators as a new user would, and irace's own examples.
source "$(dirname "$0")/../lib.sh"
need_python

# Fails unless a Python expression holds of a study's summary `s`.
expect() {
    python -c "import json, sys; s = json.load(open('runs/$1/summary.json')); sys.exit(not ($2))" ||
        fail "$1: not $2"
}
best="s['champions'][0]['final']"

uphill example sim.py >sim.py
for name in python shell gymnasium; do
    uphill example $name >$name.toml
    uphill run $name.toml
done
uphill check python.toml | grep 'gives the same score'
expect python "$best['ci'][0] > s['baselines'][0]['final']['ci'][1]"
expect shell "$best['mean'] < 2"
expect gymnasium "$best['mean'] > 400"

sed -i 's/, flush=True//' sim.py
env -u PYTHONUNBUFFERED uphill play python.toml 2>unflushed && fail "a reply came without a flush"
grep 'waiting for another game.*must be flushed' unflushed

# Only the package's examples are wanted, and not R.
apt-get -qq download r-cran-irace 2>/dev/null ||
    { apt-get -qq -o DPkg::Lock::Timeout=300 update && apt-get -qq download r-cran-irace; }
dpkg -x r-cran-irace*.deb package
examples=$PWD/package/usr/lib/R/site-library/irace/examples

# Imports the scenario in a folder, and runs it with a smaller budget.
tune() {
    uphill import irace "$2/scenario.txt" --out "$2/$1.toml"
    sed -i "s/^budget = .*/budget = $3/" "$2/$1.toml"
    HOME=$PWD uphill run "$2/$1.toml"
}

# Writes a stand-in solver, which prints the value of one switch as the real one would its cost.
solver() {
    mkdir -p "$(dirname "$1")"
    printf '#!/bin/sh\nwhile [ "$1" != %s ]; do shift; done\necho "%s $2"\n' "$2" "$3" >"$1"
    chmod +x "$1"
}

instances() {
    mkdir "$1"
    touch "$1"/{a,b,c}
}

# Its runner asks for the system's Python.
[[ -x /usr/bin/python3 ]] || need_debian python3-minimal
tune trivial "$examples/target-runner-python/trivial" 200
expect trivial "$best['mean'] < 20"

solver "$examples/acotsp/ACOTSP-1.03/acotsp" --ants Best
instances "$examples/acotsp/Instances"
tune acotsp "$examples/acotsp" 200
expect acotsp "$best['mean'] < 25"

solver bin/Spear-32_1.2.1 --sp-first-restart 'c runtime'
instances "$examples/Spear/SWV-scrambled-first302"
instances "$examples/Spear/SWV-scrambled-last302"
tune spear-cat "$examples/Spear" 100
sed -i 's/parameters-cat/parameters-mixed/' "$examples/Spear/scenario.txt"
tune spear-mixed "$examples/Spear" 100
expect spear-cat "$best['mean'] == 25 and s['by_instance']"
expect spear-mixed "$best['mean'] == 25 and s['by_instance']"

python "$ROOT/tests/checks/trials.py" runs/*
python "$ROOT/tests/checks/summary.py" runs/*
