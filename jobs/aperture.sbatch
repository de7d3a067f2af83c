#!/usr/bin/env bash
# A million-turn dynamic aperture scan over a ring's error seeds, on one rank a GPU. Near the time limit the run
# stops at a checkpoint and the job queues itself again. Options after the files replace those given here.
#
#   sbatch jobs/aperture.sbatch seeds/*.json --emittance 2.5e-6,2.5e-6 --delta 2.7e-4
#
# Set SHOAL to the program's path if it is not on the PATH, and add your site's partition and account.
#SBATCH --job-name=shoal-aperture
#SBATCH --ntasks=2
#SBATCH --gpus-per-task=1
#SBATCH --time=24:00:00
#SBATCH --signal=USR2@180
#SBATCH --requeue
#SBATCH --open-mode=append

srun --mpi=pmix "${SHOAL:-shoal}" track --turns 1e6 --grid 180x11 --radius 2,20 -o aperture.h5 "$@"
status=$?
# The last task of an array has the array's own id, which would requeue every task.
if [ "$status" = 75 ]; then scontrol requeue "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}"; fi
exit "$status"
