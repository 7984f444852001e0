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
    /* The library's own count respects a container's quota, and setting one would override it. */
    crout_device_info cpu;
    if (crout_describe_device(CROUT_CPU, &cpu) == CROUT_OK && cpu.processors < threads)
        threads = cpu.processors;
    threads = threads > 1 ? threads : 1;
    omp_set_num_threads(threads);
    if (openblas_set_num_threads && !getenv("OPENBLAS_NUM_THREADS"))
        openblas_set_num_threads(threads);
}

/* Asking starts CUDA on that GPU, which takes some of its memory. */
static bool is_usable(int gpu)
{
    crout_device_info info;
    return crout_describe_device(gpu, &info) == CROUT_OK;
}

/* Gives a machine's ranks its usable GPUs in turn, or returns `fallback` if it has none. */
static int gpu_for(const job *world, int local_rank, int fallback)
{
    /* A rank tries the other ranks' GPUs only if one has proved unusable. */
    int count = crout_gpu_count(), usable = 0;
    int all_usable = count > 0 && is_usable(local_rank % count);
    MPI_Allreduce(MPI_IN_PLACE, &all_usable, 1, MPI_INT, MPI_MIN, world->machine);
    if (all_usable)
        return local_rank % count;

    for (int gpu = 0; gpu < count; gpu++)
        usable += is_usable(gpu);
    for (int gpu = 0, seen = 0; usable > 0 && gpu < count; gpu++)
        if (is_usable(gpu) && seen++ == local_rank % usable)
            return gpu;
    return fallback;
}

bool share_machine(job *world, int device)
{
    int local_rank = 0, neighbours = 1;
    MPI_Comm_rank(world->machine, &local_rank);
    MPI_Comm_size(world->machine, &neighbours);
    share_cores(neighbours);

    /* Without a usable GPU, asking for the default one fails with the reason. */
    if (device == CROUT_AUTO || device == EACH_RANKS_GPU)
        device = gpu_for(world, local_rank, device == CROUT_AUTO ? CROUT_AUTO : crout_default_gpu());
    if (crout_lapack_set_device(device) != CROUT_OK)
        fail(world, EXIT_NO_RESOURCE, "%s", crout_last_error());
    return all_well(world);
}

bool require_memory(job *world, double bytes)
{
    double present = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_SUM, world->machine);
    if (bytes > present)
        fail(world, EXIT_NO_RESOURCE, "the ranks of one machine need %.1f GB, but it has %.1f; use more machines",
             bytes / 1e9, present / 1e9);
    return all_well(world);
}

double peak_memory(void)
{
    struct rusage usage = {0};
    (void)getrusage(RUSAGE_SELF, &usage);
    double bytes = 1024.0 * (double)usage.ru_maxrss;
    MPI_Allreduce(MPI_IN_PLACE, &bytes, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return bytes;
}
