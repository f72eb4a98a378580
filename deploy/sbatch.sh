#!/bin/sh
#SBATCH --job-name=airgauge
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=2
#
# Runs one plan on every node and merges the shards, from a shared folder:
#
#   sbatch sbatch.sh --bundle llama.tar.zst -u http://llm:8000 --concurrency 4000 --benchmark-duration 120
set -eu

results=results/$SLURM_JOB_ID
# Enough for every node to verify the bundle and pass the preflight.
start=$(($(date +%s) + ${AIRGAUGE_LEAD_SECONDS:-60}))

# An invalid shard still has records, and the merged verdict says what went wrong.
srun airgauge-run "$@" --shard auto --cache-salt "$SLURM_JOB_ID-$start" --start-at "$start" \
	--artifact-dir "$results" >/dev/null || true
airgauge-run merge "$results" --artifact-dir "$results"
