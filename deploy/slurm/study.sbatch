#!/bin/bash
# A whole study inside one allocation, with nothing on the login node. See docs/slurm.md.
#
#   sbatch [options] study.sbatch STUDY DIR [worker options]
#
#SBATCH --job-name=uphill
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

# Whoever submits a study has chosen to run its program.
[[ " $* " == *" --allow-commands "* ]] || set -- "$@" --allow-commands

# Each node has one worker on all the job's CPUs and GPUs there, however the job was cut into tasks.
run_workers() {
    if [[ -n ${SLURM_GPUS_PER_TASK-} ]]; then
        export SLURM_GPUS=$((${SLURM_GPUS_PER_TASK##*:} * ${SLURM_NTASKS:-$SLURM_JOB_NUM_NODES}))
    fi
    unset SLURM_{CPUS,GPUS,TRES}_PER_TASK SRUN_CPUS_PER_TASK SLURM_NTASKS_PER_{CORE,GPU,NODE,SOCKET}
    srun --nodes="$SLURM_JOB_NUM_NODES" --ntasks="$SLURM_JOB_NUM_NODES" --ntasks-per-node=1 \
        --whole --cpu-bind=none --kill-on-bad-exit=0 --wait=0 \
        sh -c 'exec "$@" --threads "$SLURM_CPUS_ON_NODE"' sh "$uphill" worker "$dir/ticket" "$@"
}

# The workers wait for the ticket. If all of them fail, the coordinator must not idle on.
{ run_workers "$@" || is_done || kill $$; } &

# Slurm stores a job's environment, so secrets come in a file of NAME=value lines.
if [[ -n ${SECRETS-} ]]; then
    set -a
    source "$(realpath -- "$SECRETS")"
fi

# The job ends with the coordinator, and has its exit code.
exec "$uphill" coordinator "$study" --out "$dir" --listen "${LISTEN:-0.0.0.0}"
