#!/usr/bin/env bash
# Processes images on one rank a GPU. Near the time limit the run stops at a checkpoint and the job queues itself again.
#
#   sbatch jobs/image.sbatch mosaic.tif gaussian=2 downsample=2 equalize -o even.tif
#
# Set SHOAL to the program's path if it is not on the PATH, and add your site's partition and account.
#SBATCH --job-name=shoal-image
#SBATCH --ntasks=2
#SBATCH --gpus-per-task=1
#SBATCH --cpus-per-task=8
#SBATCH --time=24:00:00
#SBATCH --signal=USR2@180
#SBATCH --requeue
#SBATCH --open-mode=append

srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_PER_TASK" "${SHOAL:-shoal}" image "$@"
status=$?
# The last task of an array has the array's own id, which would requeue every task.
if [ "$status" = 75 ]; then scontrol requeue "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}"; fi
exit "$status"
