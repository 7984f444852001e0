/* Cholesky as a factorisation: what is done with L once it is there. */
#include "algorithms/cholesky/cholesky.h"
#include "algorithms/product.h"
#include "algorithms/triangular.h"

/* The inverse of L is multiplied by its adjoint in so many bands of rows. More would skip more of its zeros, but make
 * shallower products. */
enum { BANDS = 8, BAND_STEP = 256 };

static factored shapes(queue *q, view a)
{
    (void)q;
    return (factored){&cholesky_factorization,
                      padded(shaped_like(a)),
                      nothing(),
                      nothing(),
                      shaped(CROUT_I32, 1, 1, a.count, false),
                      nothing()};
}

static void examine(queue *q, factored f, inspection kind)
{
    fill(q, f.findings, FOUND_NOTHING);
    inspect(q, f.packed, kind, f.findings);
}

static void factor(queue *q, factored f, view a, factor_use use)
{
    (void)use;
    factor_definite(q, f.packed, a);
    examine(q, f, INSPECT_NEW_CHOLESKY);
}

/* A's transpose is its conjugate, and its adjoint is itself. */
static void substitute_both(queue *q, factored f, unsigned flags, view b)
{
    view l = !(flags & CROUT_TRANSPOSE) == !(flags & CROUT_CONJUGATE) ? f.packed : conjugated(f.packed);
    substitute(q, CROUT_LOWER, l, b);
    substitute(q, CROUT_UPPER, adjoint(l), b);
}

/* The lower triangle of C = W^H W, for a lower triangle W, as LAPACK's lauum. */
static void multiply_by_own_adjoint(queue *q, view c, view w)
{
    int64_t height = round_up(divide_up(w.rows, BANDS), block_size(q, BAND_STEP));
    for (int64_t end = w.rows; end > 0; end = (end - 1) / height * height) {
        view band = col_range(row_range(w, (end - 1) / height * height, end), 0, end);
        add_lower_gram(q, block(c, 0, 0, end, end), 1, adjoint(band), end < w.rows);
    }
}

/* As in LAPACK's potri, inv(L)^H inv(L) takes 2/3 n^3 operations. X holds inv(L) meanwhile, in L's own direction. */
static void invert(queue *q, factored f, view x, view spare)
{
    view w = runs_along_rows(x) == runs_along_rows(f.packed) ? x : transposed(x);
    if (!has_work(q, x))
        return;
    q->product_bytes = product_bytes_for_inverse(x);
    invert_by_substitution(q, CROUT_LOWER, f.packed, w);
    multiply_by_own_adjoint(q, spare, w);
    q->product_bytes = 0;
    copy_lower(q, x, spare, UPPER_MIRRORED);
}

static void factor_and_invert(queue *q, factored f, view a, view x)
{
    factor(q, f, a, FOR_ANY_USE);
    invert(q, f, x, f.packed);
}

/* The product of the diagonals of L and of L^H. */
static void determinant(queue *q, factored f, view exponents, determinant_sink sink)
{
    int mark = scratch_mark(q);
    view roots = diagonal(f.packed), both = scratch_view(q, shaped(roots.type, 2 * roots.rows, 1, roots.count, false));
    copy(q, row_range(both, 0, roots.rows), roots);
    copy(q, row_range(both, roots.rows, both.rows), conjugated(roots));
    if (has_work(q, f.findings))
        q->backend->checks->determinant(q, both, nothing(), exponents, f.findings, sink);
    scratch_release(q, mark);
}

static const fused_operations *fused(const backend *table)
{
    return &table->cholesky->fused;
}

const factorization cholesky_factorization = {
    .scaling = SCALED_SYMMETRICALLY,
    .is_hermitian = true,
    .shapes = shapes,
    .factor = factor,
    .note_growth = NULL,
    .substitute = substitute_both,
    .invert = invert,
    .factor_and_invert = factor_and_invert,
    .determinant = determinant,
    .fused = fused,
};

factored borrow_cholesky(queue *q, view l)
{
    factored f = {&cholesky_factorization, l, nothing(), nothing(), scratch_integers(q, 1, 1, l.count), nothing()};
    examine(q, f, INSPECT_LOWER);
    return f;
}

factored copy_cholesky(queue *q, view l, inspection kind, allocator from)
{
    factored f = allocate_factors(q, &cholesky_factorization, l, from);
    copy_lower(q, f.packed, l, UPPER_ZEROS);
    examine(q, f, kind);
    return f;
}
