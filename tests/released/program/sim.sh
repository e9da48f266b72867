#!/bin/sh
# Usage: sim.sh SEED INSTANCE MODE SPEED [DEPTH]. The reply depends on the arguments alone.
seed=$1 instance=$2 mode=$3 speed=$4 depth=${5:-}

if [ -n "${PLAYED_LOG:-}" ]; then
    echo "mode=$mode speed=$speed depth=$depth seed=$seed instance=$instance" >>"$PLAYED_LOG"
fi

hash=$(echo "$*" | cksum)
hash=${hash%%[!0-9]*}
if [ $((hash % 23)) -eq 0 ]; then
    echo "this game always fails" >&2
    exit 1
fi

# The best settings are a tree of depth 6 at a speed from 7 to 8.
off=$((${speed%%.*} - 7))
short=$((${depth:-0} - 6))
score=$((100 - off * off - short * short + ${#instance} + hash % 20))
echo "{\"score\": $score.$((hash / 20 % 10)), \"steps\": $((hash % 50 + 10))}"
