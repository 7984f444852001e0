#include "algorithms/qr/reflectors.h"

#include "algorithms/product.h"
#include "algorithms/qr/qr.h"
#include "algorithms/triangular.h"

enum { BLOCK_STEP = 32 };
/* The share of a large matrix that V and the products with it may take. */
static const double SCRATCH_SHARE = 0.18;

static int64_t max_block(view a, int64_t steps, int copies_of_v)
{
    double entries = SCRATCH_SHARE * (double)a.rows * (double)steps;
    int64_t fitting = (int64_t)(entries / (double)(copies_of_v * a.rows + 2 * a.cols + 1));
    return smaller(larger(fitting / BLOCK_STEP, 1) * BLOCK_STEP, steps);
}

qr_tuning qr_tuning_for(queue *q, view a, int64_t steps)
{
    qr_tuning tuning = q->backend->qr->tune(q, a);
    if (q->settings.shrunk_block)
        tuning = (qr_tuning){2 * q->settings.shrunk_block, a.count == 1, tuning.by_rows};
    tuning.outer_block = smaller(tuning.outer_block, max_block(a, steps, tuning.looks_ahead ? 2 : 1));
    return tuning;
}

size_t qr_scratch_bytes(view a, int64_t columns)
{
    enum { PADDING = 32 };
    int64_t width = max_block(a, smaller(a.rows, a.cols), 1);
    int64_t lines = 2 * (a.rows + PADDING) + 2 * (columns + PADDING) + 6 * (width + PADDING);
    return (size_t)(a.count * lines * (width > 128 ? width + PADDING : width) * entry_bytes(a.type));
}

block_reflector scratch_reflector(queue *q, view a, qr_tuning tuning)
{
    int64_t width = tuning.outer_block;
    return (block_reflector){scratch_view(q, padded(shaped(a.type, a.rows, width, a.count, tuning.by_rows))),
                             scratch_view(q, shaped(a.type, width, width, a.count, tuning.by_rows))};
}

/* With D = diag(tau) and U the part of V^H V above its diagonal, (I + D U) T = D. That also holds where tau is 0. */
void form_t(queue *q, block_reflector h, view tau)
{
    int mark = scratch_mark(q);
    view inner = scratch_view(q, shaped_like(h.t)), scaled = scratch_view(q, shaped_like(h.t));
    fill(q, h.t, 0);
    copy(q, diagonal(h.t), tau);
    multiply(q, inner, real_scalar(1), adjoint(h.v), h.v, real_scalar(0));
    multiply(q, scaled, real_scalar(1), h.t, inner, real_scalar(0));
    substitute(q, CROUT_UPPER | CROUT_UNIT, scaled, h.t);
    scratch_release(q, mark);
}

void reflect(queue *q, block_reflector h, bool by_adjoint, view c)
{
    if (!has_work(q, c))
        return;
    int mark = scratch_mark(q);
    view shape = padded(shaped(c.type, h.v.cols, c.cols, c.count, runs_along_rows(c)));
    view dots = scratch_view(q, shape), steps = scratch_view(q, shape);
    multiply(q, dots, real_scalar(1), adjoint(h.v), c, real_scalar(0));
    multiply(q, steps, real_scalar(1), by_adjoint ? adjoint(h.t) : h.t, dots, real_scalar(0));
    subtract_product(q, c, h.v, steps);
    scratch_release(q, mark);
}

static block_reflector unpacked(queue *q, block_reflector room, view columns, view tau)
{
    block_reflector h = part_of_reflector(room, 0, columns.rows, columns.cols);
    copy_lower(q, h.v, columns, UPPER_ZEROS);
    fill(q, diagonal(h.v), 1);
    form_t(q, h, tau);
    return h;
}

/* Q is the product of the blocks from first to last. A C that starts as the identity has zeros left of each block. */
static void reflect_by_blocks(queue *q, view packed, view tau, bool by_adjoint, view c, bool is_identity)
{
    enum { MIN_GPU_BLOCK = 128 }; /* forming T takes many launches */
    if (!has_work(q, c) || is_empty(tau))
        return;
    int mark = scratch_mark(q);
    qr_tuning tuning = qr_tuning_for(q, packed, tau.rows);
    if (q->device != CROUT_CPU && !q->settings.shrunk_block)
        tuning.outer_block = larger(tuning.outer_block, smaller(MIN_GPU_BLOCK, max_block(packed, tau.rows, 1)));
    block_reflector room = scratch_reflector(q, packed, tuning);
    int64_t blocks = divide_up(tau.rows, tuning.outer_block);
    for (int64_t i = 0; i < blocks && queue_ok(q); i++) {
        int64_t first = (by_adjoint ? i : blocks - 1 - i) * tuning.outer_block;
        int64_t end = smaller(first + tuning.outer_block, tau.rows), skipped = is_identity ? first : 0;
        view columns = block(packed, first, first, packed.rows - first, end - first);
        reflect(q, unpacked(q, room, columns, row_range(tau, first, end)), by_adjoint,
                block(c, first, skipped, c.rows - first, c.cols - skipped));
    }
    scratch_release(q, mark);
}

void apply_q(queue *q, unsigned flags, view packed, view tau, view b, view x)
{
    if (flags & CROUT_RIGHT) {
        apply_q(q, flags ^ (CROUT_RIGHT | CROUT_TRANSPOSE), packed, tau, transposed(b), transposed(x));
        return;
    }
    bool by_adjoint = flags & CROUT_TRANSPOSE;
    if (by_adjoint != ((flags & CROUT_CONJUGATE) != 0))
        packed = conjugated(packed), tau = conjugated(tau);
    if (may_take_fast_path(q, x) && !is_empty(tau) && q->backend->qr->fast_apply(q, packed, tau, by_adjoint, b, x))
        return;
    copy(q, x, b);
    reflect_by_blocks(q, packed, tau, by_adjoint, x, false);
}

void form_q(queue *q, view packed, view tau, view unitary)
{
    tau = row_range(tau, 0, smaller(tau.rows, unitary.cols));
    if (may_take_fast_path(q, unitary) && !is_empty(tau) &&
        q->backend->qr->fast_apply(q, packed, tau, false, shaped_like(unitary), unitary))
        return;
    fill_identity(q, unitary);
    reflect_by_blocks(q, packed, tau, false, unitary, true);
}
