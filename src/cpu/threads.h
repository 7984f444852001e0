/* How work is spread over the cores. No result may depend on the number of threads. */
#ifndef CROUT_CPU_THREADS_H
#define CROUT_CPU_THREADS_H

#include "base/view.h"

/* 1 inside a parallel region, and in a forked child, where OpenMP's threads are gone. */
int available_threads(void);
/* As many as pay off for work that would take one core about this long. */
int threads_for(double nanoseconds);

/* `thread` is below the number of threads asked for, and no two running tasks share it. */
typedef void task_body(const void *job, int64_t task, int thread);
/* Starts the tasks in order, and returns when all are done. With one thread it never enters OpenMP. */
void run_tasks(int threads, int64_t count, task_body *body, const void *job);

typedef struct piece {
    int64_t row, col, member, rows, cols, count;
} piece;

static inline view piece_of(view a, piece p)
{
    return members(block(a, p.row, p.col, p.rows, p.cols), p.member, p.count);
}

static inline view members_of(view a, piece p)
{
    return members(a, p.member, p.count);
}

typedef enum cut { CUT_MEMBERS, CUT_COLUMNS, CUT_ANYWHERE } cut;

typedef void piece_body(const void *job, piece p);
/* Covers `shape` with pieces, cut no finer than `finest`, on as many threads as pay off. */
void run_pieces(view shape, cut finest, double nanoseconds_an_entry, piece_body *body, const void *job);

#endif
