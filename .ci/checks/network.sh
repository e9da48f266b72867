# A worker on a second host: behind 200 ms of delay, and cut off by a partition that drops packets.
source "$(dirname "$0")/../lib.sh"
source "$ROOT/.ci/cluster.sh"
need_debian nftables
isolate

there() { ip netns exec there "$@"; }

echo "A silent partition, until both sides have noticed"
start_coordinator parted --listen 0.0.0.0
parted=$coordinator
there env "$SLOW" uphill worker parted/ticket --threads 1 2>worker.log &
worker=$!
await_workers parted 1
nft -f - <<END
table inet partition {
    chain in { type filter hook input priority 0; iifname wire tcp dport != 7070 drop; }
    chain out { type filter hook output priority 0; oifname wire tcp sport != 7070 drop; }
}
END

echo "Meanwhile, another study with 200 ms of delay each way"
python3 "$ROOT/tests/checks/delay.py" "$HERE" 7070 7071 0.2 2>delay.log &
start_coordinator delayed --listen 127.0.0.1:7071 --advertise "$HERE:7070"
there uphill worker delayed/ticket
expect_exit 0 "$coordinator"
expect_undisturbed_tables delayed

await grep 'lost the coordinator' worker.log
await_workers parted 0
nft delete table inet partition
await_workers parted 1
uphill worker parted/ticket
expect_exit 0 "$parted"
expect_exit 0 "$worker"
expect_undisturbed_tables parted
pass network
