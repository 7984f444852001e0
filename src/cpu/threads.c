#include "cpu/threads.h"

#include <omp.h>
#include <pthread.h>

enum { NANOSECONDS_A_THREAD = 25000, PIECES_A_THREAD = 4, PIECE_EDGE = 16 };

static bool forked;

static void note_fork(void)
{
    forked = true;
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    (void)pthread_atfork(NULL, NULL, note_fork);
}

int available_threads(void)
{
    return forked || omp_in_parallel() ? 1 : omp_get_max_threads();
}

int threads_for(double nanoseconds)
{
    /* All or one: a team that changes its size makes OpenMP end threads and start them again. */
    if (nanoseconds < 2 * NANOSECONDS_A_THREAD)
        return 1;
    int threads = available_threads();
    return 4 * nanoseconds < (double)threads * NANOSECONDS_A_THREAD ? 1 : threads;
}

void run_tasks(int threads, int64_t count, task_body *body, const void *job)
{
    if (threads == 1 || count == 1) {
        for (int64_t task = 0; task < count; task++)
            body(job, task, 0);
        return;
    }
#pragma omp parallel for num_threads(threads) schedule(monotonic : dynamic)
    for (int64_t task = 0; task < count; task++)
        body(job, task, omp_get_thread_num());
}

typedef struct tiling {
    piece whole, step;
    piece_body *body;
    const void *job;
} tiling;

static void run_piece(const void *job, int64_t task, int thread)
{
    (void)thread;
    const tiling *t = job;
    int64_t down = divide_up(t->whole.rows, t->step.rows), across = divide_up(t->whole.cols, t->step.cols);
    piece p = {.row = task % down * t->step.rows,
               .col = task / down % across * t->step.cols,
               .member = task / down / across * t->step.count};
    p.rows = smaller(t->step.rows, t->whole.rows - p.row);
    p.cols = smaller(t->step.cols, t->whole.cols - p.col);
    p.count = smaller(t->step.count, t->whole.count - p.member);
    t->body(t->job, p);
}

void run_pieces(view shape, cut finest, double nanoseconds_an_entry, piece_body *body, const void *job)
{
    piece whole = {0, 0, 0, shape.rows, shape.cols, shape.count};
    int threads = threads_for((double)shape.rows * (double)shape.cols * (double)shape.count * nanoseconds_an_entry);
    if (threads == 1) {
        body(job, whole);
        return;
    }

    tiling t = {whole, whole, body, job};
    int64_t wanted = (int64_t)threads * PIECES_A_THREAD;
    t.step.count = divide_up(shape.count, wanted);
    int64_t pieces = divide_up(shape.count, t.step.count);
    if (finest >= CUT_COLUMNS)
        t.step.cols = round_up(divide_up(shape.cols, larger(1, wanted / pieces)), PIECE_EDGE);
    pieces *= divide_up(shape.cols, t.step.cols);
    if (finest >= CUT_ANYWHERE)
        t.step.rows = round_up(divide_up(shape.rows, larger(1, wanted / pieces)), PIECE_EDGE);
    run_tasks(threads, pieces * divide_up(shape.rows, t.step.rows), run_piece, &t);
}
