#!/usr/bin/env bash
# Spreads an experiment over a Slurm job array, and merges the shards into DIR/merged.
#
#   ./slurm.sh FILE [SHARDS [DIR [SBATCH OPTION...]]]
#   ./slurm.sh plane.toml 32 cluster/plane --cpus-per-task=4 --time=2:00:00 --array=%8
#
# If a task fails or runs out of time, give the same command again: it continues from saved work.
# DIR and repro must be on a file system that the nodes share. Set REPRO if repro is not on PATH.
set -euo pipefail

fail() {
  echo "error: $1" >&2
  exit 2
}

file=${1:?usage: slurm.sh FILE [SHARDS [DIR [SBATCH OPTION...]]]}
name=$(basename -- "$file" .toml)
shards=${2:-8}
out=$(realpath -m -- "${3:-cluster/$name}")
[[ $shards =~ ^[1-9][0-9]*$ ]] || fail "SHARDS must be a number, such as 8, and not $shards"
[[ ${3:-} != -* ]] || fail "give DIR before the options for sbatch"
[[ $out != *\\* ]] || fail "Slurm cannot name logs in $out; choose a DIR without a backslash"
repro=$(command -v "${REPRO:-repro}") || fail "cannot find repro; set REPRO"
repro=$(realpath -- "$repro")

# Both jobs get the user's options, except --array: of that, only the limit %N counts.
options=(--parsable --chdir="$out")
range=${SBATCH_ARRAY_INX:-}
unset SBATCH_ARRAY_INX
set -- "${@:4}"
while (($# > 0)); do
  case $1 in
    -a | --array) range=${2:?$1 needs a value, such as %8} && shift ;;
    --array=*) range=${1#--array=} ;;
    -a*) range=${1#-a} ;;
    *) options+=("$1") ;;
  esac
  shift
done
indices=${range%%%*}
limit=${range#"$indices"}
[[ ${indices:-1-$shards} == "1-$shards" ]] ||
  echo "warning: all $shards shards are submitted, so the range $indices of --array is not used" >&2

estimate=$("$repro" run --dry-run --shard "1/$shards" -- "$file")
echo "The first of $shards shards: $estimate"

# Where the cluster allows fewer tasks than there are shards, each task takes several in turn.
settings=$(scontrol show config 2>/dev/null) || true
tasks=$shards
if [[ $settings =~ MaxArraySize\ *=\ *([0-9]+) ]] && ((BASH_REMATCH[1] <= tasks)); then
  tasks=$((BASH_REMATCH[1] - 1))
fi
if [[ $settings =~ max_array_tasks=([0-9]+) ]] && ((BASH_REMATCH[1] < tasks)); then
  tasks=${BASH_REMATCH[1]}
fi
((tasks > 0)) || fail "this cluster allows no job arrays"
((tasks == shards)) || echo "An array here has at most $tasks tasks, so they share the $shards shards."

# The jobs read a copy, so that editing FILE while they wait in the queue is safe.
mkdir -p "$out/logs"
copy=$(mktemp -d "$out/logs/submitted-XXXXXX")/$name.toml
cp -- "$file" "$copy"
# Slurm takes % in a log's path as the start of a pattern.
logs=${out//%/%%}/logs

array=$(sbatch "${options[@]}" --job-name="$name" --array="1-$tasks$limit" \
  --output="$logs/shard-%a.log" /dev/stdin "$repro" "$copy" "$shards" "$tasks" <<'JOB'
#!/bin/sh
for shard in $(seq "$SLURM_ARRAY_TASK_ID" "$4" "$3"); do
  "$1" run "$2" --shard "$shard/$3" --out "shard-$shard" --threads "$SLURM_CPUS_ON_NODE" || exit
done
JOB
)

# The merge runs even after a failure, so that its log names the shards that are missing.
merge=$(sbatch "${options[@]}" --job-name="$name-merge" --dependency="afterany:${array%%;*}" \
  --output="$logs/merge.log" /dev/stdin "$repro" "$copy" "$shards" <<'JOB'
#!/bin/sh
exec "$1" merge $(seq -f shard-%.0f "$3") --experiment "$2" --out merged --threads "$SLURM_CPUS_ON_NODE"
JOB
)

echo "Submitted the array $array and the merge $merge."
echo "Results will be in $out/merged, and logs in $out/logs."
