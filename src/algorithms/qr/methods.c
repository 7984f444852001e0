/* QR as a factorisation of square matrices: what is done with Q and R once they are there. */
#include "algorithms/check_steps.h"
#include "algorithms/qr/qr.h"
#include "algorithms/triangular.h"

static factored shapes(queue *q, view a)
{
    return (factored){&qr_factorization, qr_shape(q, a), nothing(), nothing(), shaped(CROUT_I32, 1, 1, a.count, false),
                      tau_shape(a)};
}

void examine_qr(queue *q, factored f)
{
    fill(q, f.findings, FOUND_NOTHING);
    inspect(q, f.packed, INSPECT_FACTORS, f.findings);
}

static void factor(queue *q, factored f, view a, factor_use use)
{
    (void)use;
    factor_qr(q, f.packed, f.tau, a);
    examine_qr(q, f);
}

static void substitute_both(queue *q, factored f, unsigned flags, view b)
{
    view r = flags & CROUT_CONJUGATE ? conjugated(f.packed) : f.packed;
    if (flags & CROUT_TRANSPOSE)
        substitute(q, CROUT_LOWER, transposed(r), b);
    /* Q's inverse is its adjoint. */
    apply_q(q, flags ^ (CROUT_TRANSPOSE | CROUT_CONJUGATE), f.packed, f.tau, b, b);
    if (!(flags & CROUT_TRANSPOSE))
        substitute(q, CROUT_UPPER, r, b);
}

static void invert(queue *q, factored f, view x, view spare)
{
    (void)spare;
    invert_by_substitution(q, CROUT_UPPER, f.packed, x);
    apply_q(q, CROUT_RIGHT | CROUT_TRANSPOSE | CROUT_CONJUGATE, f.packed, f.tau, x, x);
}

static void factor_and_invert(queue *q, factored f, view a, view x)
{
    factor(q, f, a, FOR_ANY_USE);
    invert(q, f, x, f.packed);
}

static void determinant(queue *q, factored f, view exponents, determinant_sink sink)
{
    int mark = scratch_mark(q);
    view signed_diagonal = scratch_view(q, tau_shape(f.packed));
    task t = {.extent = signed_diagonal, .rank = {.r = diagonal(f.packed), .c = f.tau, .x = signed_diagonal}};
    run_task(q, &t, TASK_SIGN_DIAGONAL);
    if (has_work(q, f.findings))
        q->backend->checks->determinant(q, signed_diagonal, nothing(), exponents, f.findings, sink);
    scratch_release(q, mark);
}

/* Square systems take QR only as kept factors or in LU's place, so they have no fast paths. */
const factorization qr_factorization = {
    .scaling = SCALED_BY_ROWS_AND_COLS,
    .is_hermitian = false,
    .report_flags = CROUT_REPORT_QR,
    .shapes = shapes,
    .factor = factor,
    .note_growth = NULL,
    .substitute = substitute_both,
    .invert = invert,
    .factor_and_invert = factor_and_invert,
    .determinant = determinant,
    .fused = NULL,
};
