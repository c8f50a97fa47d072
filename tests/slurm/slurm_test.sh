#!/usr/bin/env bash
# Runs sweeps on a real one-node Slurm, and compares them with a local one. It needs root or sudo.
# The daemons get namespaces of their own, so they see only loopback and end with this script.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)

if [[ ${1:-} != --inside || $$ != 1 ]]; then
  "$root/scripts/dependencies" build slurm
  "$root/scripts/build" release attnsim
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  exec "${as_root[@]}" unshare --net --uts --pid --fork --kill-child --mount-proc "$0" --inside
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'echo "failed at line $LINENO: $BASH_COMMAND" >&2; tail -n 5 "$work"/*.log >&2' ERR
cd "$work"

eventually() {
  for _ in $(seq 1200); do
    if "$@"; then return; fi
    sleep 0.1
  done
  return 1
}
node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

start_slurm() {
  hostname localhost
  ip link set lo up
  # With 127.0.0.1 alone, the C library takes it that there is no IPv4.
  ip address add 127.0.0.2/8 dev lo
  chmod 755 "$work"
  mkdir state spool
  mungekey --create --keyfile "$work/munge.key"
  munged --force --key-file "$work/munge.key" --socket "$work/munge.socket" --pid-file "$work/munge.pid" \
    --log-file "$work/munge.log" --seed-file "$work/munge.seed"
  export SLURM_CONF=$work/slurm.conf
  cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
SlurmctldLogFile=$work/slurmctld.log
SlurmdLogFile=$work/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES
CONF
  slurmctld
  slurmd
  eventually node_is_idle
}

start_slurm
mkdir "100% of it's"
cd "100% of it's"
sweep=("$root/build/attnsim" sweep --timing-only --vary 'kv_len=256,[100,300],1k' --vary 'block_tiles=1..128*2' --vary "cb_blocks=1,2")
on_slurm=(--slurm --task-points 8 --sbatch=--time=10)
"${sweep[@]}" --out local.csv >local.txt
grep -q ,invalid, local.csv

echo "The array gives the local table and summary"
"${sweep[@]}" "${on_slurm[@]}" --out whole.csv >whole.txt 2>said.txt
cmp local.csv whole.csv
cmp <(tail -n +2 local.txt) <(tail -n +2 whole.txt)
grep -q "submitted 48 points in 6 tasks" said.txt
[[ ! -e whole.csv.slurm ]]

echo "After tasks are cancelled, resuming submits only theirs"
"${sweep[@]}" "${on_slurm[@]}" --sbatch=--hold --out part.csv 2>said.txt &
eventually grep -q submitted said.txt
job=$(sed -n 's/.*as Slurm job //p' said.txt)
scancel "${job}_1" "${job}_4"
scontrol release "$job"
status=0
wait $! || status=$?
((status == 2))
grep -q "16 points still lack rows" said.txt
"${sweep[@]}" "${on_slurm[@]}" --out part.csv --resume >/dev/null 2>said.txt
grep -q "submitted 16 points in 2 tasks" said.txt
cmp local.csv part.csv

echo "A larger time limit submits only the point that reached the earlier one"
sed -E '3s/,ok,.*,(v[0-9]+-)/,invalid,,,,stopped at the time limit of 1 s,,,,,,,,1,\1/' local.csv >late.csv
"${sweep[@]}" "${on_slurm[@]}" --out late.csv --resume --timeout 100 >/dev/null 2>said.txt
grep -q "submitted 1 point in 1 task" said.txt
cmp local.csv late.csv

echo "After the submitter is killed, resuming takes over its array"
"${sweep[@]}" "${on_slurm[@]}" --out killed.csv 2>killed.txt &
eventually grep -q submitted killed.txt
kill -KILL $!
wait $! || true
"${sweep[@]}" "${on_slurm[@]}" --out killed.csv --resume >/dev/null 2>said.txt
[[ $(<said.txt) != *submitted* ]]
cmp local.csv killed.csv

echo "Stopping the submitter cancels its array"
"${sweep[@]}" "${on_slurm[@]}" --sbatch=--hold --out stopped.csv 2>stopped.txt &
eventually grep -q submitted stopped.txt
kill -TERM $!
wait $! || true
eventually queue_is_empty

echo "What sbatch refuses is said"
"${sweep[@]}" --slurm --sbatch=--partition=absent --out refused.csv 2>said.txt || true
grep -q "sbatch failed: .*invalid partition" said.txt
echo "Every case passed"
