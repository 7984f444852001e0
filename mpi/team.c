#include "team.h"

#include "scalapack.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

team join_team(void)
{
    team t = {.grid = -1};
    int provided = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &t.rank);
    MPI_Comm_size(MPI_COMM_WORLD, &t.size);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &t.machine);
    return t;
}

void form_grid(team *t, int rows, int cols)
{
    Cblacs_get(-1, 0, &t->grid);
    Cblacs_gridinit(&t->grid, "Row", rows, cols);
    Cblacs_gridinfo(t->grid, &t->rows, &t->cols, &t->row, &t->col);
}

void leave_team(team *t)
{
    if (t->grid >= 0)
        Cblacs_exit(1);
    MPI_Comm_free(&t->machine);
    /* The launcher kills all ranks once one ends badly, so the message must be out by then. */
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}

bool fail(team *t, int exit_code, const char *format, ...)
{
    if (t->exit_code)
        return false;
    t->exit_code = exit_code;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(t->message, sizeof t->message, format, arguments);
    va_end(arguments);
    return false;
}

bool mpi_succeeded(team *t, int error, int exit_code, const char *path)
{
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    if (error == MPI_SUCCESS)
        return true;
    MPI_Error_string(error, text, &length);
    return fail(t, exit_code, "%s: %s", path, text);
}

bool all_well(team *t)
{
    if (t->stopped)
        return false;
    int first = t->exit_code ? t->rank : t->size;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first == t->size)
        return true;
    if (first == t->rank && first == 0)
        note(t, "%s", t->message);
    else if (first == t->rank)
        (void)fprintf(stderr, "crout-mpi: on rank %d, %s\n", first, t->message);
    MPI_Bcast(&t->exit_code, 1, MPI_INT, first, MPI_COMM_WORLD);
    t->stopped = true;
    return false;
}

void note(const team *t, const char *format, ...)
{
    char line[sizeof t->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (t->rank == 0)
        (void)fprintf(stderr, "crout-mpi: %s\n", line);
}

void *allocate(team *t, size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        fail(t, EXIT_NO_RESOURCE, "not enough memory for %zu more bytes; use more machines", count * size);
    return memory;
}
