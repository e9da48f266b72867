# Workers on other hosts: behind 200 ms of delay, cut off by a partition that drops packets, and
# sixteen that share 2 Mbit/s.
source "$(dirname "$0")/../lib.sh"
source "$ROOT/.ci/cluster.sh"
need_debian nftables
isolate

there() { ip netns exec there "$@"; }

echo "Sixteen workers fetch a file over one slow link, for longer than a connection may be silent"
ip netns add far
ip link add thin type veth peer name thin netns far
ip address add 10.77.2.1/24 dev thin
ip link set thin up
ip -n far address add 10.77.2.2/24 dev thin
ip -n far link set thin up
tc qdisc add dev thin root tbf rate 2mbit burst 16kb latency 400ms
head -c 512K /dev/urandom >program/data/large
# The first to have the file must not end the study before the last has.
sed 's/budget = 40/budget = 100000/' program/study.toml >program/long.toml
sed '1a sleep 1' -i program/sim
study=program/long.toml start_coordinator fetched --listen 10.77.2.1
fetchers=("$coordinator")
for _ in {1..16}; do
    ip netns exec far uphill worker fetched/ticket --allow-commands --threads 2 2>>fetchers.log &
    fetchers+=($!)
done

echo "Meanwhile, a silent partition, until both sides have noticed"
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

echo "Meanwhile, yet another study with 200 ms of delay each way"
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

await status_is fetched '.workers | length == 16'
not grep 'lost the coordinator' fetchers.log
kill "${fetchers[@]}"
pass network
