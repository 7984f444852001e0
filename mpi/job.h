/* The MPI job: its ranks, their process grid, and how they stop together. */
#ifndef CROUT_MPI_JOB_H
#define CROUT_MPI_JOB_H

#include <mpi.h>
#include <stdbool.h>
#include <stddef.h>

enum { EXIT_BAD_MATRIX = 1, EXIT_BAD_INPUT = 2, EXIT_NO_RESOURCE = 3 };
enum { MESSAGE_BYTES = 1024 };

typedef struct job {
    int rank, size;
    MPI_Comm machine; /* the ranks that share this one's memory */
    int grid;         /* BLACS's context, or -1 */
    int rows, cols, row, col;
    int exit_code;
    bool stopped; /* all ranks know of the failure */
    char message[MESSAGE_BYTES];
} job;

job start_job(void);
void form_grid(job *world, int rows, int cols);
void end_job(job *world);

/* Keeps this rank's first failure for the next all_well. Returns false. */
bool fail(job *world, int exit_code, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool mpi_succeeded(job *world, int error, int exit_code, const char *path);

/* Every rank calls this. If any has failed, the first of those prints its message and all take its exit code. */
bool all_well(job *world);

/* Prints a line on standard error, from rank 0 alone. */
void note(const job *world, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Returns zeroed memory, or records a failure and returns NULL. */
void *allocate(job *world, size_t count, size_t size);

#endif
