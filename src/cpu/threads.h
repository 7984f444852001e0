/* How work is spread over the cores. No result may depend on which thread does what, or when. */
#ifndef CROUT_CPU_THREADS_H
#define CROUT_CPU_THREADS_H

#include "base/queue.h"

/* 1 inside a parallel region, and in a forked child, where OpenMP's threads are gone. */
int available_threads(void);
/* As many as pay off for work that would take one core about this long. */
int threads_for(double nanoseconds);

/* `thread` is below the number of threads asked for, and no two running tasks share it. */
typedef void task_body(const void *job, int64_t task, int thread);
/* Starts the tasks in order, and returns when all are done. With one thread it never enters OpenMP. */
void run_tasks(int threads, int64_t count, task_body *body, const void *job);

/* Scratch memory for each thread, until the next scratch_release. */
typedef struct workspaces {
    char *memory;
    size_t bytes;
} workspaces;

workspaces take_workspaces(queue *q, int threads, size_t bytes);

static inline void *workspace_of(workspaces spaces, int thread)
{
    return spaces.memory ? spaces.memory + (size_t)thread * spaces.bytes : NULL;
}

typedef struct piece {
    int64_t row, col, member, rows, cols, count;
    void *workspace;
} piece;

static inline view piece_of(view a, piece p)
{
    return members(block(a, p.row, p.col, p.rows, p.cols), p.member, p.count);
}

static inline view members_of(view a, piece p)
{
    return members(a, p.member, p.count);
}

/* How a member may be cut, if there are too few to go round. */
typedef enum cut { CUT_NOWHERE, CUT_COLUMNS, CUT_COLUMNS_THEN_ROWS, CUT_SQUARES } cut;

typedef struct piece_work {
    void (*body)(const void *job, piece p);
    cut cut;
    double nanoseconds_an_entry;
    size_t workspace_bytes;
} piece_work;

/* Covers `shape` with pieces, on as many threads as pay off. */
void run_pieces(queue *q, view shape, piece_work work, const void *job);

#endif
