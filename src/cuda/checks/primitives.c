/* The GPU's second table. */
#include "cuda/checks/checks.h"
#include "cuda/cuda.h"
#include "cuda/runtime/stream.h"

static void read_back(queue *q, void *to, const void *from, size_t bytes)
{
    cuda_transfer(q, to, from, bytes);
    q->backend->finish(q);
}

static void survey(queue *q, view out, measure kind, view a, line_shifts s)
{
    cuda_check(q, launch_survey(cuda_target(q), out, kind, a, s), "measuring a matrix");
}

static void rescale(queue *q, view out, view in, line_shifts s, bool sizes)
{
    cuda_check(q, launch_rescale(cuda_target(q), out, in, s, sizes, q->skip), "scaling a matrix");
}

static void residual(queue *q, view a, line_shifts s, residual_views v)
{
    cuda_check(q, launch_residual(cuda_target(q), a, s, v, q->skip), "finding a residual");
}

static void run(queue *q, const task *t)
{
    cuda_check(q, launch_task(cuda_target(q), t), "checking a result");
}

const check_primitives cuda_checks = {
    .read_back = read_back,
    .survey = survey,
    .rescale = rescale,
    .residual = residual,
    .run = run,
};
