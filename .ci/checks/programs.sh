# Runs real programs as their users would: in a venv, under conda and uv, a SAT solver, and on
# machines that are set up awkwardly.
source "$(dirname "$0")/../lib.sh"
need_python
need_debian minisat

# Fails unless a Python expression holds of a study's `games`, which are dicts.
expect() {
    python -c "
import sys, pyarrow.parquet as pq
games = pq.read_table('runs/$1/trials.parquet').to_pylist()
sys.exit(not (games and $2))" || fail "$1: not $2"
}

# Writes the study $1 of four games, with the further lines of [command].
study() {
    printf '%s\n' 'game = "command"' 'validate.final_games = 4' '[command]' "${@:2}" >"$1.toml"
}

# Without its environment this would not fail, but give another score.
cat >model.py <<'EOF'
def closing_time():
    try:
        import simpy
    except ImportError:
        return 0
    shop = simpy.Environment()
    shop.run(shop.timeout(7))
    return shop.now
EOF
echo 'import model; print(model.closing_time())' >sim.py
python -c 'import simpy' 2>/dev/null && fail "the base Python must lack SimPy"

python -m venv --without-pip venv
pip -q --disable-pip-version-check --python venv/bin/python install simpy
study venv 'run = ["venv/bin/python", "sim.py"]'
study activated 'run = ["bash", "-c", "source venv/bin/activate && python sim.py"]'
(need_conda simpy python simpy uv)
ln -s "$TOOLS/simpy" conda
study conda 'run = ["conda/bin/python", "sim.py"]'
for name in venv activated conda; do
    uphill run $name.toml >/dev/null
    expect $name "all(game['score'] == 7 for game in games)"
done

# First uv has to make the environment, as on a worker that lacks it, and then it has the user's.
mkdir project bin
cp model.py sim.py project
ln -s "$TOOLS/simpy/bin/uv" bin
export PATH=$PWD/bin:$PATH UV_PYTHON_DOWNLOADS=never UV_NATIVE_TLS=1
printf '%s\n' '[project]' 'name = "shop"' 'version = "1"' 'dependencies = ["simpy"]' >project/pyproject.toml
for name in fresh synced; do
    study project/$name 'run = ["uv", "run", "sim.py"]'
    uphill run project/$name.toml >/dev/null
    expect $name "all(game['score'] == 7 for game in games)"
    [[ $name == synced || ! -e project/.venv ]] || fail "a game wrote to the project"
    (cd project && uv -q sync)
done

# A project that is installed as a package, and started by its entry point.
uv -q init --package --vcs none package
echo 'def main(): print(7)' >package/src/package/__init__.py
study package/package 'run = ["uv", "run", "package"]'
uphill run package/package.toml >/dev/null
expect package "all(game['score'] == 7 for game in games)"
(cd package && uv -q sync)
study package/entry 'run = [".venv/bin/package"]'
uphill run package/entry.toml >/dev/null
sed -i s/7/8/ package/src/package/__init__.py
uphill run package/entry.toml 2>errors && fail "an edit to the package went unnoticed"
grep '__init__.py has changed' errors

cat >threads.py <<'EOF'
import json, sys, threading
from concurrent.futures import ThreadPoolExecutor

def play(game):
    threading.Event().wait(3)
    print(json.dumps({"id": game["id"], "score": 1}), flush=True)

with ThreadPoolExecutor(1) as pool:
    for line in sys.stdin:
        pool.submit(play, json.loads(line))
EOF
study threads 'serve = ["python", "threads.py"]'
uphill play threads.toml

study tee 'run = ["bash", "-c", "exec > >(tee log); echo 100; sleep 0.02; echo 1"]'
[[ $(uphill play tee.toml --games 100 --format csv | grep -c ',1$') == 100 ]] || fail "tee lost a line"

# The study in the manual. Pigeons do not fit in one hole fewer, which takes ever longer to prove.
mkdir formulas
python - <<'EOF'
from itertools import combinations

for holes in (4, 5, 6, 14):
    pigeons = [range(1 + pigeon * holes, 1 + (pigeon + 1) * holes) for pigeon in range(holes + 1)]
    clauses = [list(pigeon) for pigeon in pigeons]
    clauses += [[-a, -b] for hole in zip(*pigeons) for a, b in combinations(hole, 2)]
    with open(f"formulas/{holes}.cnf", "w") as file:
        print("p cnf", holes * (holes + 1), len(clauses), file=file)
        file.writelines(" ".join(map(str, [*clause, 0])) + "\n" for clause in clauses)
EOF
sed -n '/^minimize = "cpu_time"/,/^```/p' "$ROOT/docs/simulators.md" |
    sed '1i game = "command"' |
    sed '/```/d; s/^timeout = .*/timeout = 1\nkeep = ["stdout"]/; s/^budget = .*/budget = 12\ngames = 4/' >sat.toml
printf '%s\n' '[validate]' 'holdout_games = 2' 'final_games = 4' 'generalize = false' >>sat.toml
uphill run sat.toml
expect sat "all(game['timed_out'] == (game['cpu_time'] == 600) for game in games)"
expect sat "all(game['timed_out'] for game in games if '14' in game['instance'])"
expect sat "all(game['timed_out'] or game['exit_code'] == 20 and game['peak_memory'] < 20 and
    f\": {game['conflicts']} \" in open(f\"runs/sat/{game['kept']}/stdout\").read() for game in games)"

# Each of the rest has mounts or process numbers of its own.
mkdir small
printf '#!/bin/sh\necho 1\n' >one
chmod +x one
study one 'run = ["./one"]'
unshare -m sh -c 'mount -t tmpfs -o noexec tmpfs small && TMPDIR=$PWD/small uphill play one.toml'

study full 'run = ["sh", "-c", "head -c 2000000 /dev/zero >big 2>/dev/null && echo 1"]' 'on_failure = 0'
unshare -m sh -c 'mount -t tmpfs -o size=1m tmpfs small && TMPDIR=$PWD/small uphill run full.toml' \
    2>errors && fail "a full disk gave scores"
grep 'is full' errors
uphill run full.toml >/dev/null
expect full "all(game['score'] == 1 for game in games)"

cat >orphans.sh <<'EOF'
for _ in 1 2 3; do (sleep 0.01 &); done
sleep 0.1
for _ in $(seq 300); do
    zombies=$(grep -l '^State:.Z' /proc/[0-9]*/status | wc -l)
    [ "$zombies" = 0 ] && break
    sleep 0.1
done
echo "$zombies"
EOF
study orphans 'run = ["sh", "orphans.sh"]'
unshare -pf --mount-proc uphill run orphans.toml --threads 1 >/dev/null
expect orphans "all(game['score'] == 0 for game in games)"
