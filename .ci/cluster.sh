# What the checks of clusters share. Source it after lib.sh.

# Workers with this in their environment give the same results some ten times more slowly. A study
# on them alone lasts long enough for faults to be dealt; an ordinary worker then finishes it.
SLOW=UPHILL_ENGINE=plain

study=study.toml
cat >study.toml <<'END'
game = "pacman"
seed = 3
compare.metric = ["path", "manhattan"]
tune.power = { min = 1, max = 400, integer = true }
tune.pill = { min = 1, max = 40 }
search = { methods = ["climb", "random"], starts = 30, games = 4, budget = 40 }
validate = { holdout_games = 5, final_games = 200 }
END

# The study of an outside program, in the folder `program`. It takes two CPUs and a secret, and has
# a file that must stay executable and one in a folder of its own.
SECRET=KEY=only-the-coordinator-is-told
mkdir -p program/data
echo 37 >program/data/target
cat >program/sim <<'END'
#!/bin/sh
read -r target <data/target
echo $((($1 - target) * ($1 - target) + $2 % ${#KEY}))
END
chmod +x program/sim
cat >program/study.toml <<'END'
game = "command"
minimize = "error"
tune.x = { min = 0, max = 100, integer = true }
search = { methods = ["random"], starts = 1, games = 2, budget = 40 }
validate = { holdout_games = 2, final_games = 10 }

[command]
run = ["./sim", "{x}", "{seed}"]
files = ["data"]
cpus = 2
secrets = ["KEY"]
END

# Shows the ends of the logs when a check fails.
show_logs() { [[ -e passed ]] || tail -n 25 -- *.log; }
pass() { touch passed && echo "ok: $*"; }
at_exit show_logs

# Runs the script again with a network, mounts, host name and processes of its own. So it can reach
# nothing else, and whatever it starts ends with it. Install things first.
isolate() {
    need_debian iproute2 jq procps
    if [[ -z ${ISOLATED-} ]]; then
        touch passed
        ISOLATED=1 TMPDIR=/tmp unshare --net --mount --uts --pid --kill-child --mount-proc \
            bash "$ROOT/.ci/checks/$(basename "$0")"
        exit
    fi
    mount -t tmpfs tmpfs /run
    unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY
    ip link set lo up
    hostname here
    printf '127.0.0.1 localhost\n%s here\n' "$HERE" >hosts
    mount --bind hosts /etc/hosts

    # A second host. `ip netns exec there` runs a command on it.
    ip netns add there
    ip link add wire type veth peer name wire netns there
    ip address add "$HERE/24" dev wire
    ip link set wire up
    ip -n there address add "$THERE/24" dev wire
    ip -n there link set wire up
    ip -n there link set lo up
}
HERE=10.77.0.1
THERE=10.77.0.2

# Waits until a command succeeds.
await() {
    local deadline=$((SECONDS + 180))
    until "$@" >/dev/null 2>&1; do
        ((SECONDS < deadline)) || fail "gave up waiting for: $*"
        sleep 0.1
    done
}

not() { ! "$@"; }

# Waits for the process $2, which must end with the code $1.
expect_exit() {
    local code=0
    await not kill -0 "$2"
    wait "$2" || code=$?
    ((code == $1)) || fail "a process ended with $code, not $1"
}

# Starts a coordinator for $study with the folder $1, and waits until it answers. Its process is
# $coordinator.
start_coordinator() {
    env "$SECRET" uphill coordinator "$study" --out "$@" >"$1.out" 2>>"$1.log" &
    coordinator=$!
    await status_is "$1" '.state == "running"'
}

# Whether the status of the study in $1 satisfies the jq filter $2.
status_is() {
    # With a copy of the ticket, `status` cannot take the folder's lock from a starting coordinator.
    cp "$1/ticket" polled && uphill status polled --json >status.json && jq -e "$2" status.json
}

# Waits until the study in $1 has $2 workers, and they have played.
await_workers() {
    await status_is "$1" "(.workers | length) == $2 and all(.workers[]; .games_per_second > 0)"
}

token_of() { sed -n 's/^token = "\(.*\)"$/\1/p' "$1/ticket" | grep .; }

# Fails if the token of the study in $1 is in the arguments or environment of a process, in a log,
# or under any further path.
expect_no_token() {
    token_of "$1" >token
    shift
    local found
    found=$(grep -rlasFf token /proc/[0-9]*/{cmdline,environ} ./*.log "$@" || true)
    [[ -z $found ]] || fail "the token is in $found"
}

# The tables in $1 must be those that $study gives on this machine alone.
expect_undisturbed_tables() {
    local undisturbed=undisturbed/$study
    [[ -d $undisturbed ]] ||
        env "$SECRET" uphill run "$study" --out "$undisturbed" --threads 2 >/dev/null 2>&1
    for file in {starts,evaluations,playoff,games}.parquet summary.json; do
        cmp "$undisturbed/$file" "$1/$file"
    done
}

# Fills the folder $1 with the named programs of this machine, and the libraries that they and
# uphill need.
make_base() {
    local root=$1 programs
    shift
    mapfile -t programs < <(type -P "$@")
    install -D -t "$root/bin" "${programs[@]}"
    ldd "${programs[@]}" "$(command -v uphill)" | grep -oP '/\S+(?= \(0x)' | sort -u |
        xargs cp --dereference --parents -t "$root"
}
