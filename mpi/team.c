#include "mpi/team.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool has_launcher(void)
{
    return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMIX_RANK") || getenv("PMI_RANK") ||
           getenv("SLURM_STEP_ID");
}

/* Defaults only: what the user or the site has set stays. */
static void configure_open_mpi(void)
{
    /* hwloc would start the OpenCL drivers before the device layer has set them up. */
    setenv("HWLOC_COMPONENTS", "-opencl", 0);
    /* Shared file pointers are unused here, and leave semaphores and lock files behind after a kill. */
    setenv("OMPI_MCA_sharedfp", "^sm,lockedfile", 0);
    if (has_launcher()) return;
    /* A lone process needs neither a daemon nor a network, which take half a second to start. */
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
}

void shoal_team_start(shoal_team *team)
{
    int threading;
    configure_open_mpi();
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading);
    team->world = MPI_COMM_WORLD;
    MPI_Comm_rank(team->world, &team->rank);
    MPI_Comm_size(team->world, &team->size);
    MPI_Comm_split_type(team->world, MPI_COMM_TYPE_SHARED, team->rank, MPI_INFO_NULL, &team->node);
    MPI_Comm_rank(team->node, &team->node_rank);
    MPI_Comm_size(team->node, &team->node_size);
}

void shoal_team_finish(shoal_team *team)
{
    MPI_Comm_free(&team->node);
    MPI_Finalize();
}

shoal_team shoal_team_alone(void)
{
    return (shoal_team){MPI_COMM_SELF, MPI_COMM_SELF, .size = 1, .node_size = 1};
}

void shoal_team_abort(const shoal_team *team, const shoal_error *err)
{
    fprintf(stderr, "shoal: %s\n", err->message);
    if (team->size > 1) MPI_Abort(team->world, SHOAL_ESYSTEM);
    _exit(SHOAL_ESYSTEM);
}

shoal_status shoal_team_first_failure(const shoal_team *team, shoal_status status, shoal_error *err)
{
    struct {
        int rank, status;
    } first = {status ? team->rank : team->size, (int)status};
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_2INT, MPI_MINLOC, team->world);
    if (first.status) MPI_Bcast(err->message, sizeof err->message, MPI_CHAR, first.rank, team->world);
    return (shoal_status)first.status;
}

void shoal_team_broadcast(const shoal_team *team, void *bytes, size_t size)
{
    for (size_t sent = 0; sent < size; sent += SHOAL_LARGEST_MESSAGE)
        MPI_Bcast((char *)bytes + sent, (int)shoal_min(size - sent, SHOAL_LARGEST_MESSAGE), MPI_BYTE, 0,
                  team->world);
}

uint64_t shoal_team_sum(const shoal_team *team, uint64_t value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_SUM, team->world);
    return value;
}

void shoal_team_sum_each(const shoal_team *team, uint64_t *values, size_t count)
{
    const size_t most = SHOAL_LARGEST_MESSAGE / sizeof *values;
    for (size_t done = 0; done < count; done += most)
        MPI_Allreduce(MPI_IN_PLACE, values + done, (int)shoal_min(count - done, most), MPI_UINT64_T, MPI_SUM,
                      team->world);
}

shoal_range shoal_team_place(const shoal_team *team, uint64_t count)
{
    uint64_t end;
    MPI_Scan(&count, &end, 1, MPI_UINT64_T, MPI_SUM, team->world);
    return (shoal_range){end - count, count};
}

bool shoal_team_any(const shoal_team *team, bool value)
{
    return shoal_team_sum(team, value) > 0;
}

void shoal_team_max(const shoal_team *team, double *values, int count)
{
    MPI_Allreduce(MPI_IN_PLACE, values, count, MPI_DOUBLE, MPI_MAX, team->world);
}

static shoal_status gather_among(const shoal_team *team, MPI_Comm group, const void *own, size_t size,
                                 void **all, shoal_error *err)
{
    int members;
    MPI_Comm_size(group, &members);
    *all = calloc((size_t)members, size);
    const shoal_status status =
        shoal_team_agree(team, *all ? SHOAL_OK : SHOAL_NO_MEMORY(err, "a value from each rank"), err);
    if (status) {
        free(*all);
        *all = NULL;
        return status;
    }
    MPI_Allgather(own, (int)size, MPI_BYTE, *all, (int)size, MPI_BYTE, group);
    return SHOAL_OK;
}

shoal_status shoal_team_gather(const shoal_team *team, const void *own, size_t size, void **all,
                               shoal_error *err)
{
    return gather_among(team, team->world, own, size, all, err);
}

shoal_status shoal_team_gather_node(const shoal_team *team, const void *own, size_t size, void **all,
                                    shoal_error *err)
{
    return gather_among(team, team->node, own, size, all, err);
}
