#!/usr/bin/env bash
# Tracks on one rank a GPU. Near the time limit the run stops at a checkpoint and the job queues itself again.
#
#   sbatch jobs/track.sbatch line.json --particles beam.csv --turns 1e6 -o run.h5
#
# Set SHOAL to the program's path if it is not on the PATH, and add your site's partition and account.
#SBATCH --job-name=shoal-track
#SBATCH --ntasks=2
#SBATCH --gpus-per-task=1
#SBATCH --time=24:00:00
#SBATCH --signal=USR2@180
#SBATCH --requeue
#SBATCH --open-mode=append

srun --mpi=pmix "${SHOAL:-shoal}" track "$@"
status=$?
# The last task of an array has the array's own id, which would requeue every task.
if [ "$status" = 75 ]; then scontrol requeue "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}"; fi
exit "$status"
