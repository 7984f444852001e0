#include "machine.h"

#include "crout_lapack.h"
#include "request.h"

#include <omp.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

extern void openblas_set_num_threads(int threads) __attribute__((weak));

static void share_cores(int neighbours)
{
    int threads = (int)sysconf(_SC_NPROCESSORS_ONLN) / neighbours;
    if (threads >= omp_get_num_procs() || getenv("OMP_NUM_THREADS"))
        return;
    threads = threads > 1 ? threads : 1;
    omp_set_num_threads(threads);
    if (openblas_set_num_threads && !getenv("OPENBLAS_NUM_THREADS"))
        openblas_set_num_threads(threads);
}

bool share_machine(team *t, int device)
{
    int place = 0, neighbours = 1;
    MPI_Comm_rank(t->machine, &place);
    MPI_Comm_size(t->machine, &neighbours);
    share_cores(neighbours);

    int gpus = device == CROUT_AUTO || device == EACH_RANKS_GPU ? crout_gpu_count() : 0;
    if (gpus > 0)
        device = place % gpus;
    else if (device == EACH_RANKS_GPU)
        device = 0;
    if (crout_lapack_set_device(device) != CROUT_OK)
        fail(t, EXIT_NO_RESOURCE, "%s", crout_last_error());
    return all_well(t);
}

bool require_memory(team *t, double bytes)
{
    double present = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_SUM, t->machine);
    if (bytes > present)
        fail(t, EXIT_NO_RESOURCE, "the ranks of one machine need %.1f GB, but it has %.1f; use more machines",
             bytes / 1e9, present / 1e9);
    return all_well(t);
}

double peak_memory(void)
{
    struct rusage usage = {0};
    (void)getrusage(RUSAGE_SELF, &usage);
    double bytes = 1024.0 * (double)usage.ru_maxrss;
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return bytes;
}
