#!/usr/bin/env bash
# A job array of any long command, with %a standing for each task's index. Near the time limit a task stops at a
# checkpoint and queues itself again.
#
#   sbatch --array=1-60 jobs/sweep.sbatch track seed%a.json --particles beam.csv --turns 1e6 -o run%a.h5
#
# Set SHOAL to the program's path if it is not on the PATH, and add your site's partition and account.
#SBATCH --job-name=shoal-sweep
#SBATCH --ntasks=1
#SBATCH --gpus-per-task=1
#SBATCH --time=24:00:00
#SBATCH --signal=USR2@180
#SBATCH --requeue
#SBATCH --open-mode=append

srun --mpi=pmix "${SHOAL:-shoal}" "${@//\%a/${SLURM_ARRAY_TASK_ID:?give sbatch --array}}"
status=$?
# The last task of an array has the array's own id, which would requeue every task.
if [ "$status" = 75 ]; then scontrol requeue "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}"; fi
exit "$status"
