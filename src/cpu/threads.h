/* How work is spread over the cores. No result may depend on which thread does what, or when. */
#ifndef CROUT_CPU_THREADS_H
#define CROUT_CPU_THREADS_H

#include "backend/queue.h"
#include "base/piece.h"
#include "cpu/pool.h"
#include "cpu/watch.h"

/* The number of threads that pay off for work that would take one core about this long. */
int threads_for(double nanoseconds);

/* A task is planned to take no longer than this, so that a listener is still heard if it takes 30 times as long. */
enum { MAX_TASK_NANOSECONDS = 1000000 };
/* Shorter work than this is done at once on the calling thread, with no tasks and no watch. */
enum { MIN_WATCHED_NANOSECONDS = 20000 };

/* run_tasks, under a watch. It starts none if the queue has failed. */
void run_watched_tasks(queue *q, int threads, int64_t count, task_body *body, const void *data);

/* Memory for each thread, until the next scratch_release. Workers use their own if it is large enough. */
typedef struct workspaces {
    char *memory;
    size_t bytes;
} workspaces;

workspaces take_workspaces(queue *q, int threads, size_t bytes);

static inline void *workspace_of(workspaces spaces, int thread)
{
    if (thread == 0)
        return spaces.memory;
    return spaces.bytes <= WORKER_BYTES ? worker_memory() : spaces.memory + (size_t)thread * spaces.bytes;
}

/* How a member may be cut, if there are too few to go round or one would take too long. Separate columns have no
 * operand in common. The last two are for kernels that lose speed on small pieces and ask should_stop themselves, so
 * those cuts are made only to share the work. */
typedef enum cut {
    CUT_NOWHERE,
    CUT_SEPARATE_COLUMNS,
    CUT_COLUMNS,
    CUT_COLUMNS_THEN_ROWS,
    CUT_WIDE_COLUMNS,
    CUT_SQUARES
} cut;

typedef struct piece_work {
    void (*body)(const void *job, piece p);
    cut cut;
    double nanoseconds_an_entry;
    size_t workspace_bytes;
} piece_work;

/* Covers `shape` with pieces, on as many threads as pay off. If the listener cancels, some pieces are left out. */
void run_pieces(queue *q, view shape, piece_work work, const void *job);

#endif
