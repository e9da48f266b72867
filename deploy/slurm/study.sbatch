#!/bin/bash
# A whole study inside one allocation, with nothing on the login node. See docs/slurm.md.
#
#   sbatch [options] study.sbatch STUDY DIR [worker options]
#
#SBATCH --job-name=uphill
#SBATCH --ntasks=4
#SBATCH --cpus-per-task=1
#SBATCH --requeue
#SBATCH --output=uphill-%j.log
#SBATCH --open-mode=append
set -euo pipefail

study=${1:?give a study file and a folder for its results}
dir=${2:?give a folder for the results}
shift 2
uphill=${UPHILL:-uphill}

is_done() { grep -qsx 'done = true' "$dir/ticket"; }

# If a finished study is to grow, its old ticket would send the workers home.
if is_done; then
    rm "$dir/ticket"
fi

# The workers wait for the ticket. If all of them fail, the coordinator must not idle on.
cpus=${SLURM_CPUS_PER_TASK:-1}
{
    srun --cpus-per-task="$cpus" --kill-on-bad-exit=0 --wait=0 \
        "$uphill" worker "$dir/ticket" --threads "$cpus" "$@" || is_done || kill $$
} &

# The job ends with the coordinator, and has its exit code.
exec "$uphill" coordinator "$study" --out "$dir" --listen "${LISTEN:-0.0.0.0}"
