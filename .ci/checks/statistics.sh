# Holds the summaries of awkward studies to SciPy: each kind of sample, interval and test.
source "$(dirname "$0")/../lib.sh"
need_python

cat >sim.py <<'END'
import json, math, random, sys

for line in sys.stdin:
    game = json.loads(line)
    a, x, place = game["settings"].get("a", 1), game["settings"].get("x", 0.5), game.get("instance", 0)
    own, common = random.Random(repr((game["seed"], a, x))), random.Random(game["seed"])
    level = 0.3 * a + x + random.Random(repr((place, a))).gauss(0, 0.5)
    noisy = level + common.gauss(0, 1) + own.gauss(0, 0.5)
    score = {
        "normal": noisy,
        "skewed": math.exp(noisy),
        "win": noisy > -1.2,
        "points": min(2, max(0, round(noisy + 1.5))) / 2,
        "shifted": a + common.randrange(9),
        "unseeded": level,
        "risky": level + own.gauss(0, 0.2) - 100 * (own.random() < 0.01),
        "failing": None if a == 2 and noisy > 2 else 9 - noisy,
    }[sys.argv[1]]
    print(json.dumps({"id": game["id"], "score": score, "time": 5 + noisy}), flush=True)
END

# Runs a study of this name and kind of score, with the further lines.
study() {
    printf '%s\n' "game = 'command'" "command.serve = ['python', 'sim.py', '$2']" "${@:3}" >"$1.toml"
    uphill run "$1.toml" >"$1.txt" 2>"$1.log" || { cat "$1.log"; fail "$1"; }
}
arms='compare.a = [1, 2, 3]'
short='validate.final_games = 60'
tuned=('tune.x = { min = 0, max = 1 }' 'baseline.x = 0.5')
many="search = { methods = ['random', 'cmaes'], starts = 3, budget = 40 }"
maps="command.instances = [$(seq -s, 12)]"

for kind in normal skewed win points shifted unseeded; do
    study "$kind" $kind "$arms" "${tuned[@]}" "$many" "$short" "validate.outcomes = ['time']"
    study "$kind-maps" $kind "$arms" "$maps" "$short"
    study "$kind-these" $kind "$arms" "$maps" "${tuned[@]}" "$many" "$short" 'validate.generalize = false'
done
study held-out normal "$maps" "${tuned[@]}" "$many"
study tuning normal "$maps" "${tuned[@]}" "$many" 'validate.holdout_share = 0'
study risky risky "${tuned[@]}" "search = { methods = ['random'], budget = 400 }" 'validate.final_games = 20'
study failing failing "$arms" "$short" 'command.on_failure = 99' "validate.outcomes = ['time']"
study flattered failing 'minimize = "score"' "$arms" "${tuned[@]}" "$many" "$short" 'command.on_failure = 0'

python "$ROOT/tests/checks/summary.py" runs/*
for figure in '"test": "'{welch,paired,mcnemar,sign} '"missed"' '"family": "answer"' 'games failed'; do
    grep -qF "$figure" runs/*/summary.json || fail "no study had $figure"
done
