# Holds the scout's paths to every line of two Moving AI scenarios, and explores their maps.
source "$(dirname "$0")/../lib.sh"

# The benchmarks may not be copied here.
maps=$ROOT/../shared/reference/maps
if [[ ! -d $maps ]]; then
    echo "skipped: there is no $maps"
    exit
fi

# Reads our games, and prints how many have the scenario's length. Any other must be a trip whose
# length is wrong for this map, by a plain search that shares nothing with ours.
cat >agreeing.py <<'EOF'
import csv, heapq, math, sys

rows = open(sys.argv[1]).read().translate(str.maketrans("GSO", "..@")).splitlines()[4:]
terrain = {(x, y): kind for y, row in enumerate(rows) for x, kind in enumerate(row)}
trips = [line.split()[-5:] for line in open(sys.argv[1] + ".scen")][1:]


def shortest(start, goal):
    kind, done = terrain[start], set()
    queue = [(0, 0, start)] if terrain[goal] == kind else []
    while queue:
        _, length, (x, y) = heapq.heappop(queue)
        if (x, y) == goal:
            return length
        if (x, y) in done:
            continue
        done.add((x, y))
        for to in {(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)} - done:
            if terrain.get(to) == terrain.get((to[0], y)) == terrain.get((x, to[1])) == kind:
                further = length + math.dist((x, y), to)
                short, long = sorted((abs(to[0] - goal[0]), abs(to[1] - goal[1])))
                heapq.heappush(queue, (further + long + (math.sqrt(2) - 1) * short, further, to))
    return math.inf


agreeing = 0
for (*ends, given), game in zip(trips, csv.DictReader(sys.stdin), strict=True):
    x, y, goal_x, goal_y = map(int, ends)
    ours = float(game["distance"]) if game["finished"] == "true" else math.inf
    # The scenarios round to two decimals, or to six digits.
    if abs(ours - float(given)) <= 0.51 * 10 ** -max(2, len(given.partition(".")[2])):
        agreeing += 1
    elif not math.isclose(ours, true := shortest((x, y), (goal_x, goal_y))):
        sys.exit(f"{ends}: we walk {ours}, the scenario has {given}, and the shortest is {true}")
print(agreeing, "of", len(trips))
EOF

# docs/scout.md says why bootybay's scenario does not always fit its map.
for expected in 'IceFloes: 1640 of 1640' 'bootybay: 1087 of 1280'; do
    map=$maps/${expected%:*}.map
    found=$(uphill play scout map="$map" scenario="$map.scen" --games "${expected##* }" --format csv |
        python3 agreeing.py "$map")
    [[ $found == "${expected#*: }" ]] || fail "$found trips agree, and not as in $expected"
    echo "$expected"

    cp "$map" renamed.map
    uphill play scout map=renamed.map scenario="$map.scen" >/dev/null || fail "a renamed $map is refused"

    for strategy in hierarchical frontier; do
        finished=$(uphill play scout map="$map" strategy=$strategy --games 10 --format csv | grep -c ,true,)
        ((finished == 10)) || fail "$strategy explored $map $finished times in 10"
    done
done
