/* The GPU's primitives that visit each entry once. */
#include "cuda/primitives.h"
#include "cuda/elementwise/launchers.h"
#include "cuda/runtime/stream.h"

static void fill(queue *q, view out, scalar value)
{
    combination sum = {.inputs = 0, .alpha = value};
    cuda_check(q, launch_entrywise(cuda_target(q), out, sum, out, out), "filling a matrix");
}

static void copy(queue *q, view out, view in)
{
    combination sum = {.inputs = 1, .alpha = {1, 0}};
    cuda_check(q, launch_entrywise(cuda_target(q), out, sum, in, in), "copying a matrix");
}

static void copy_lower(queue *q, view out, view in, upper_part upper)
{
    cuda_check(q, launch_copy_lower(cuda_target(q), out, in, upper), "copying a triangle");
}

static void add(queue *q, view out, scalar alpha, view a, scalar beta, view b)
{
    combination sum = {scalar_equals(beta, 0) ? 1 : 2, alpha, beta};
    cuda_check(q, launch_entrywise(cuda_target(q), out, sum, a, sum.inputs == 2 ? b : a), "adding");
}

static void transpose(queue *q, view a, int64_t lines)
{
    cuda_check(q, launch_transpose(cuda_target(q), a, lines), "transposing");
}

const elementwise_primitives cuda_elementwise = {
    .fill = fill,
    .copy = copy,
    .copy_lower = copy_lower,
    .add = add,
    .transpose = transpose,
};
