#include "device/cores.h"

#include "mpi/partition.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* mpirun makes each rank, or the wrapper script round it, the leader of a process group. */
static pid_t find_mpirun(void)
{
    char path[64], line[256];
    pid_t parent = getppid();
    snprintf(path, sizeof path, "/proc/%d/status", (int)getpgrp());
    FILE *status = fopen(path, "r");
    if (!status) return parent;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "PPid:", 5) == 0) parent = (pid_t)strtol(line + 5, NULL, 10);
    fclose(status);
    return parent;
}

static bool user_chose_binding(void)
{
    return getenv("OMPI_MCA_hwloc_base_binding_policy") || getenv("OMPI_MCA_hwloc_base_cpu_set") ||
           getenv("OMPI_MCA_hwloc_base_cpu_list") || getenv("OMPI_MCA_orte_rankfile");
}

/* Cores that mpirun may use and no rank has. Under srun the binding is the allocation: none are spare. */
static cpu_set_t find_spare_cores(const cpu_set_t *bindings, int ranks)
{
    cpu_set_t spare;
    if (!getenv("OMPI_COMM_WORLD_SIZE") || sched_getaffinity(find_mpirun(), sizeof spare, &spare) != 0)
        CPU_ZERO(&spare);
    for (int rank = 0; rank < ranks; rank++) {
        cpu_set_t taken;
        CPU_AND(&taken, &spare, &bindings[rank]);
        CPU_XOR(&spare, &spare, &taken);
    }
    return spare;
}

static int count_own_threads(const cpu_set_t *bindings, int ranks, int own)
{
    int sharers = 1, place = 0;
    for (int rank = 0; rank < ranks; rank++) {
        cpu_set_t common;
        CPU_AND(&common, &bindings[rank], &bindings[own]);
        if (rank == own || CPU_COUNT(&common) == 0) continue;
        sharers++;
        place += rank < own;
    }
    return (int)shoal_max(1,
                          shoal_partition_share((uint64_t)CPU_COUNT(&bindings[own]), place, sharers).count);
}

shoal_status shoal_cores_share(const shoal_team *team, shoal_cores *cores, shoal_error *err)
{
    *cores = (shoal_cores){0};
    sched_getaffinity(0, sizeof cores->at_launch, &cores->at_launch);
    void *gathered;
    const shoal_status status =
        shoal_team_gather_node(team, &cores->at_launch, sizeof cores->at_launch, &gathered, err);
    if (status) return status;

    cpu_set_t *bindings = gathered;
    cpu_set_t usable = find_spare_cores(bindings, team->node_size);
    if (user_chose_binding()) {
        cores->idle = CPU_COUNT(&usable);
    } else if (CPU_COUNT(&usable) > 0) {
        for (int rank = 0; rank < team->node_size; rank++) CPU_OR(&usable, &usable, &bindings[rank]);
        for (int rank = 0; rank < team->node_size; rank++) bindings[rank] = usable;
        sched_setaffinity(0, sizeof usable, &usable);
    }
    const int share = count_own_threads(bindings, team->node_size, team->node_rank);
    free(bindings);

    char threads[16];
    snprintf(threads, sizeof threads, "%d", share);
    setenv("POCL_MAX_PTHREAD_COUNT", threads, 0);
    const char *chosen = getenv("POCL_MAX_PTHREAD_COUNT");
    if (chosen) setenv("POCL_CPU_MAX_CU_COUNT", chosen, 0); /* its name from PoCL 4 on */
    return SHOAL_OK;
}

void shoal_cores_restore(const shoal_cores *cores)
{
    sched_setaffinity(0, sizeof cores->at_launch, &cores->at_launch);
}
