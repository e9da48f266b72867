# `uphill launch slurm` and deploy/slurm/study.sbatch, on a Slurm cluster of two nodes.
source "$(dirname "$0")/../lib.sh"
source "$ROOT/.ci/cluster.sh"
need_debian munge slurmctld slurmd slurm-client
isolate

mkdir /run/munge state spool
echo "$THERE there" >>hosts
mungekey --create --keyfile munge.key
munged --foreground --force --key-file munge.key --seed-file munge.seed 2>munged.log &
await munge --no-input
export SLURM_CONF=$PWD/slurm.conf
cat >slurm.conf <<END
ClusterName=check
SlurmctldHost=here
SlurmUser=root
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool/%n
SlurmdPidFile=/run/slurmd-%n.pid
MaxArraySize=3
GresTypes=gpu
ProctrackType=proctrack/linuxproc
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=here CPUs=6 Gres=gpu:2
NodeName=there CPUs=4 Gres=gpu:2
PartitionName=all Nodes=here,there Default=YES
END
# Slurm shares out any device that it is told is a GPU, and these are copies of /dev/null.
for device in gpu{0,1}; do mknod $device c 1 3; done
echo "Name=gpu File=$PWD/gpu[0-1]" >gres.conf
slurmctld -D 2>slurmctld.log &
await scontrol ping
slurmd -D 2>slurmd.log &
nsenter --net=/run/netns/there unshare --uts sh -c 'hostname there && exec slurmd -D' 2>there.log &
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
submit() { sbatch --parsable "$@"; }
script=$ROOT/deploy/slurm/study.sbatch
job=$(submit --export="ALL,$SLOW" "$script" smaller.toml inside)
await status_is inside '.workers != [] and .games_done > 0'
scancel "$job"
await node_is_idle
job_ended() { scontrol show job "$job" | grep "JobState=$1"; }
for study in smaller.toml study.toml; do
    job=$(submit --ntasks=2 "$script" "$study" inside)
    await job_ended COMPLETED
done
expect_undisturbed_tables inside

echo "An allocation whose workers all fail is given back"
job=$(submit "$script" study.toml failing --no-such-option)
await job_ended '\(FAILED\|CANCELLED\)'
await node_is_idle

echo "$SECRET" >secrets
export SECRETS=secrets

# An outside program whose games last until they are ended.
cp -r program idle
echo 'exec sleep 1000' >>idle/sim

echo "An allocation is filled, however it was asked for"
# The options before the last must give workers that can play that many games at once.
expect_filled() {
    job=$(submit "${@:1:$#-1}" "$script" "$study" filled)
    await status_is filled "[.workers[].threads] | add == ${*: -1}"
    scancel "$job"
    await node_is_idle
}
study=idle/study.toml
expect_filled --nodes=2 --exclusive 5
expect_filled --ntasks=10 5
expect_filled --ntasks=3 --cpus-per-task=2 3
cat idle/study.toml - <<<'gpus = 1' >idle/gpus.toml
study=idle/gpus.toml expect_filled --ntasks=3 --cpus-per-task=2 --gpus-per-task=1 3

echo "More workers than an array may hold, each with the study's cpus"
start_coordinator arrays --listen 0.0.0.0
jobs=$(uphill launch slurm arrays/ticket --workers 5)
await status_is arrays '.workers | length == 5'
scancel $jobs
kill "$coordinator"
await node_is_idle

echo "An outside program, through both ways"
study=program/study.toml
start_coordinator launched --listen 0.0.0.0
env "$SECRET" uphill launch slurm launched/ticket --workers 2
not grep -rF "$SECRET" state
expect_exit 0 "$coordinator"
expect_undisturbed_tables launched
job=$(submit --nodes=2 --ntasks-per-node=2 "$script" "$study" submitted --allow-commands)
await job_ended COMPLETED
expect_undisturbed_tables submitted
await node_is_idle

echo "A program that prints its best so far when its job is cancelled"
cp -r program anytime
mkdir marks
sed -i '/^cpus/d' anytime/study.toml
cat - program/sim >anytime/sim <<END
#!/bin/sh
if [ -n "\$ENDLESS" ]; then
    trap 'echo -1; : >$PWD/marks/cut.\$\$; exit 0' TERM
    : >$PWD/marks/playing.\$\$
    while :; do sleep 1000 & wait; done
fi
END
study=anytime/study.toml
marks_are() { (($(find marks -name "$1.*" | wc -l) == $2)); }
# Cancels the jobs $@ once all ten CPUs play. The signal must reach some of the games.
cut_short() {
    await marks_are playing 10
    scancel "$@"
    await node_is_idle
    not marks_are cut 0
    rm marks/*
}
for _ in 1 2 3; do
    cut_short "$(ENDLESS=1 submit --nodes=2 --exclusive "$script" "$study" cut)"
done
start_coordinator cut --listen 0.0.0.0
for _ in 1 2 3; do
    cut_short $(ENDLESS=1 uphill launch slurm cut/ticket --workers 5 --threads 2)
done
status_is cut '.games_done == 0' || fail "a game that was cut short has a score"
uphill launch slurm cut/ticket --workers 1
expect_exit 0 "$coordinator"
expect_undisturbed_tables cut
pass slurm
