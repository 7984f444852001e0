/* The GPU's primitives for checks. */
#include "cuda/primitives.h"
#include "cuda/checks/checks.h"
#include "cuda/runtime/stream.h"

static void inspect(queue *q, view a, inspection kind, view findings)
{
    cuda_check(q, launch_inspect(cuda_target(q), a, kind, findings), "looking for zeros, NaN and Inf");
}

static void conclude(queue *q, view findings, view result, verdict_sink sink)
{
    cuda_check(q, launch_conclude(cuda_target(q), findings, result, sink), "writing reports");
}

static void determinant(queue *q, view diagonal, view pivots, view exponents, view findings, determinant_sink sink)
{
    cuda_check(q, launch_determinant(cuda_target(q), diagonal, pivots, exponents, findings, sink),
               "multiplying the pivots");
}

static void measure_runs(queue *q, view out, crout_norm_kind kind, view a)
{
    cuda_check(q, launch_measure_runs(cuda_target(q), out, kind, a), "taking norms");
}

static void reduce_rows(queue *q, view out, row_reduction kind, view a, scale_exponents s)
{
    cuda_check(q, launch_reduce_rows(cuda_target(q), out, kind, a, s, q->skip), "measuring a matrix");
}

static void rescale(queue *q, view out, view in, scale_exponents s, bool sizes)
{
    cuda_check(q, launch_rescale(cuda_target(q), out, in, s, sizes, q->skip), "scaling a matrix");
}

static void residual(queue *q, view a, scale_exponents s, residual_views v)
{
    cuda_check(q, launch_residual(cuda_target(q), a, s, v, q->skip), "finding a residual");
}

static void run(queue *q, const task *t)
{
    cuda_check(q, launch_task(cuda_target(q), t, q->skip), "checking a result");
}

const check_primitives cuda_checks = {
    .inspect = inspect,
    .conclude = conclude,
    .determinant = determinant,
    .measure_runs = measure_runs,
    .reduce_rows = reduce_rows,
    .rescale = rescale,
    .residual = residual,
    .run = run,
};
