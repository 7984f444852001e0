/* How work is spread over the cores. No result may depend on which thread does what, or when. */
#ifndef CROUT_CPU_THREADS_H
#define CROUT_CPU_THREADS_H

#include "backend/queue.h"
#include "cpu/pool.h"

/* As many as pay off for work that would take one core about this long. */
int threads_for(double nanoseconds);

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

static inline piece whole_of(view a)
{
    return (piece){.rows = a.rows, .cols = a.cols, .count = a.count};
}

/* Of the pieces, none larger than `step`, that cover `whole`: down first, then across, then through the members. */
int64_t piece_count(piece whole, piece step);
piece nth_piece(piece whole, piece step, int64_t index);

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
