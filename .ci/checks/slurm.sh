# `uphill launch slurm` and deploy/slurm/study.sbatch, on a Slurm cluster of one node.
source "$(dirname "$0")/../lib.sh"
source "$ROOT/.ci/cluster.sh"
need_debian munge slurmctld slurmd slurm-client
isolate

mkdir /run/munge state spool
mungekey --create --keyfile munge.key
munged --foreground --force --key-file munge.key --seed-file munge.seed 2>munged.log &
await munge --no-input
export SLURM_CONF=$PWD/slurm.conf
cat >slurm.conf <<END
ClusterName=check
SlurmctldHost=here
SlurmUser=root
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
ProctrackType=proctrack/linuxproc
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=here CPUs=8
PartitionName=all Nodes=here Default=YES
END
slurmctld -D 2>slurmctld.log &
await scontrol ping
slurmd -D 2>slurmd.log &
node_is_idle() { [[ $(sinfo --noheader --format=%t) == idle && -z $(squeue --noheader) ]]; }
await node_is_idle

echo "A loopback ticket is refused, and the command that it prints is followed"
out="it's 100%j"
start_coordinator "$out"
not uphill launch slurm "$out/ticket" --workers 2 2>refusal
kill "$coordinator"
expect_exit 130 "$coordinator"
eval "$(tail -n 1 refusal) >resumed.out 2>resumed.log &"
coordinator=$!

echo "A job array, with one task cancelled"
await status_is "$out" '.state == "running"'
job=$(env "$SLOW" uphill launch slurm "$out/ticket" --workers 2 -- --time=10)
await status_is "$out" '[.workers[].threads] == [1, 1]'
scancel "${job}_1"
expect_no_token "$out" state spool
uphill launch slurm "$out/ticket" --workers 1 --threads 3
expect_exit 0 "$coordinator"
await node_is_idle
grep -q 'joined: 3 ' resumed.log
grep -q 'the study is done' "uphill-${job}_2.log"
expect_undisturbed_tables "$out"

echo "A study inside an allocation: cancelled, resumed, and grown"
sed 's/starts = 30/starts = 20/' study.toml >smaller.toml
submit() { sbatch --parsable --ntasks=2 "$@"; }
script=$ROOT/deploy/slurm/study.sbatch
job=$(submit --export="ALL,$SLOW" "$script" smaller.toml inside)
await status_is inside '.workers != [] and .games_done > 0'
scancel "$job"
await node_is_idle
job_ended() { scontrol show job "$job" | grep "JobState=$1"; }
for study in smaller.toml study.toml; do
    job=$(submit "$script" "$study" inside)
    await job_ended COMPLETED
done
expect_undisturbed_tables inside

echo "An allocation whose workers all fail is given back"
job=$(submit "$script" study.toml failing --no-such-option)
await job_ended '\(FAILED\|CANCELLED\)'
pass slurm
