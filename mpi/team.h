/* The ranks, their grid, and how they stop together. */
#ifndef CROUT_MPI_TEAM_H
#define CROUT_MPI_TEAM_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

enum { EXIT_BAD_MATRIX = 1, EXIT_BAD_INPUT = 2, EXIT_NO_RESOURCE = 3 };

typedef struct team {
    int rank, size;
    MPI_Comm machine; /* the ranks that share this one's memory */
    int grid;         /* BLACS's context, or -1 */
    int rows, cols, row, col;
    int exit_code;
    bool stopped; /* all ranks know of the failure */
    char message[1024];
} team;

team join_team(void);
void form_grid(team *t, int rows, int cols);
void leave_team(team *t);

/* Keeps this rank's first failure for the next all_well. Returns false. */
bool fail(team *t, int exit_code, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool mpi_succeeded(team *t, int error, int exit_code, const char *path);

/* Every rank calls this. If any has failed, the first of those prints its message and all take its exit code. */
bool all_well(team *t);

/* A line on standard error, from rank 0 alone. */
void note(const team *t, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Zeroed. After a failure, NULL. */
void *allocate(team *t, size_t count, size_t size);

#endif
