#include "job.h"

#include "scalapack.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

job start_job(void)
{
    job world = {.grid = -1};
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &world.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &world.size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &world.machine);
    return world;
}

void form_grid(job *world, int rows, int cols)
{
    Cblacs_get(-1, 0, &world->grid);
    Cblacs_gridinit(&world->grid, "Row", rows, cols);
    Cblacs_gridinfo(world->grid, &world->rows, &world->cols, &world->row, &world->col);
}

void end_job(job *world)
{
    if (world->grid >= 0)
        Cblacs_exit(1);
    MPI_Comm_free(&world->machine);
    /* The launcher kills all ranks once one ends badly, so the message must be out by then. */
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}

bool fail(job *world, int exit_code, const char *format, ...)
{
    if (world->exit_code)
        return false;
    world->exit_code = exit_code;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(world->message, sizeof world->message, format, arguments);
    va_end(arguments);
    return false;
}

bool mpi_succeeded(job *world, int error, int exit_code, const char *path)
{
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    if (error == MPI_SUCCESS)
        return true;
    MPI_Error_string(error, text, &length);
    return fail(world, exit_code, "%s: %s", path, text);
}

bool all_well(job *world)
{
    if (world->stopped)
        return false;
    int first = world->exit_code ? world->rank : world->size;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == world->size)
        return true;
    if (first == world->rank && first == 0)
        note(world, "%s", world->message);
    else if (first == world->rank)
        (void)fprintf(stderr, "crout-mpi: on rank %d, %s\n", first, world->message);
    MPI_Bcast(&world->exit_code, 1, MPI_INT, first, MPI_COMM_WORLD);
    world->stopped = true;
    return false;
}

void note(const job *world, const char *format, ...)
{
    char line[sizeof world->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (world->rank == 0)
        (void)fprintf(stderr, "crout-mpi: %s\n", line);
}

void *allocate(job *world, size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        fail(world, EXIT_NO_RESOURCE, "not enough memory for %zu more bytes; use more machines", count * size);
    return memory;
}
