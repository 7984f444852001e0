/* The GPU's primitives for exact determinants. */
#include "cuda/primitives.h"
#include "cuda/exact/launchers.h"
#include "cuda/runtime/stream.h"

/* A leaf takes one block for each problem, so a group should have hundreds, but it shouldn't crowd the card. */
enum { MAX_GROUP_MEGABYTES = 4096, CARD_SHARE = 4 };

static void bound(queue *q, view a, view bounds)
{
    cuda_check(q, launch_hadamard_bounds(cuda_target(q), a, bounds), "bounding determinants");
}

static exact_tuning tune(queue *q, view a)
{
    (void)a;
    return (exact_tuning){MODULAR_LEAF_COLUMNS,
                          smaller(MAX_GROUP_MEGABYTES, cuda_target(q)->memory_megabytes / CARD_SHARE) << 20};
}

static void take_residues(queue *q, view out, view a, modular_group group)
{
    cuda_check(q, launch_take_residues(cuda_target(q), out, a, group), "taking residues");
}

static void reduce(queue *q, view a, modular_group group)
{
    cuda_check(q, launch_reduce_modulo(cuda_target(q), a, group), "taking residues");
}

static void invert_leaf(queue *q, view a, int64_t first, int64_t width, modular_group group)
{
    cuda_check(q, launch_invert_leaf_modulo(cuda_target(q), a, first, width, group), "inverting modulo primes");
}

static void solve_leaf(queue *q, view inverse, view b, modular_group group)
{
    cuda_check(q, launch_solve_leaf_modulo(cuda_target(q), inverse, b, group), "solving modulo primes");
}

static bool fast_residues(queue *q, view a, modular_group group, int64_t count)
{
    if (a.rows <= MAX_FUSED_MODULAR_ORDER)
        cuda_check(q, launch_small_residues(cuda_target(q), a, group, count), "taking determinants modulo primes");
    return a.rows <= MAX_FUSED_MODULAR_ORDER;
}

const exact_primitives cuda_exact = {bound, tune, take_residues, reduce, invert_leaf, solve_leaf, fast_residues};
