/* The CPU's primitives for QR. Threads take whole members, or the leaves of a tall matrix, and factor each in memory of
 * their own. A large matrix takes the blocked algorithm, whose products are threaded. */
#include "cpu/kernels.h"
#include "cpu/primitives.h"
#include "cpu/threads.h"

enum {
    QR_WORKSPACE_BYTES = WORKSPACE_BYTES + QR_SPARE_BYTES,
    MAX_ENTRIES_ON_ONE_THREAD = 200 * 200,
    MAX_MEMBER_BYTES = 4 << 20, /* beyond this, a thread's copy of a member no longer stays in the cache */
    MIN_LEAF_BYTES = 128 << 10,
    LEAF_SQUARES = 12, /* each leaf shrinks so many times, which keeps the stack and the work on it small */
    MIN_LEAVES = 3
};

typedef struct qr_work {
    view a, b, out, tau, t;
    int64_t leaf_rows;
    verdict_sink sink;
} qr_work;

static double nanoseconds_an_entry(view a)
{
    return 2 + 2 * (double)smaller(a.rows, a.cols) * nanoseconds_a_multiply_add(a.type);
}

/* A thread's copy of a matrix, with a further column for tau. */
static view own_shape(int type, int64_t rows, int64_t cols)
{
    view own = padded(shaped(type, rows, cols + 1, 1, false));
    /* Columns that are a multiple of a page apart would share cache sets. */
    own.col_stride += own.col_stride * entry_bytes(type) % 2048 == 0 ? 128 / entry_bytes(type) : 0;
    return own;
}

static size_t workspace_bytes(view own)
{
    return QR_WORKSPACE_BYTES + (size_t)round_up(own.col_stride * own.cols * entry_bytes(own.type), 64);
}

static view in_workspace(view own, void *workspace)
{
    own.data = (char *)workspace + QR_WORKSPACE_BYTES;
    return own;
}

static void factor_members(const void *data, piece p)
{
    const qr_work *w = data;
    const kernels *k = kernels_for(w->a.type);
    view own = in_workspace(own_shape(w->a.type, w->a.rows, w->a.cols), p.workspace);
    view packed = col_range(own, 0, w->a.cols), tau = block(own, 0, packed.cols, w->tau.rows, 1);
    for (int64_t member = p.member; member < p.member + p.count; member++) {
        k->copy(packed, member_of(w->a, member));
        k->factor_qr(packed, tau, member_of(w->t, member), p.workspace);
        k->copy(member_of(w->out, member), packed);
        k->copy(member_of(w->tau, member), tau);
        if (w->sink.first)
            deliver_report(w->sink, member, report_of(k->all_finite(packed) ? FOUND_NOTHING : FOUND_NOT_FINITE));
    }
}

static void run_on_members(queue *q, const qr_work *w)
{
    size_t bytes = workspace_bytes(own_shape(w->a.type, w->a.rows, w->a.cols));
    run_pieces(q, w->a, (piece_work){factor_members, CUT_NOWHERE, nanoseconds_an_entry(w->a), bytes}, w);
}

static void factor_panel(queue *q, view panel, view tau, block_reflector h)
{
    run_on_members(q, &(qr_work){.a = panel, .out = panel, .tau = tau, .t = h.t});
    if (queue_ok(q))
        cpu_copy_lower(q, h.v, panel, UPPER_ZEROS);
    if (queue_ok(q))
        cpu_fill(q, diagonal(h.v), real_scalar(1));
}

static bool factor_one_by_one(queue *q, view a, view packed, view tau, verdict_sink sink)
{
    if (qr_in_lanes(q, a, packed, tau, sink))
        return true;
    bool is_small = a.rows * a.cols <= MAX_ENTRIES_ON_ONE_THREAD;
    if (!is_small && (packed_bytes(member_of(a, 0)) > MAX_MEMBER_BYTES || 2 * a.count < available_threads()))
        return false;
    run_on_members(q, &(qr_work){.a = a, .out = packed, .tau = tau, .sink = sink});
    return true;
}

/* Many right-hand sides would cost more to factor than to update. */
static int64_t leaf_rows(queue *q, view a, view b)
{
    int64_t cols = a.cols + b.cols, rows = LEAF_SQUARES * cols;
    if (!q->settings.shrunk_block)
        rows = larger(rows, MIN_LEAF_BYTES / (cols * entry_bytes(a.type)));
    return a.rows >= MIN_LEAVES * rows && b.cols <= a.cols + QR_PANEL ? rows : 0;
}

/* The members of the piece are leaves. A short last leaf is filled up with zeros. */
static void reduce_some_leaves(const void *data, piece p)
{
    const qr_work *w = data;
    const kernels *k = kernels_for(w->a.type);
    int64_t cols = w->out.cols, leaves = w->out.rows / cols;
    view own = in_workspace(own_shape(w->a.type, w->leaf_rows, cols), p.workspace);
    for (int64_t leaf = p.member; leaf < p.member + p.count; leaf++) {
        int64_t first = leaf % leaves * w->leaf_rows, rows = smaller(w->leaf_rows, w->a.rows - first);
        view both = block(own, 0, 0, larger(rows, cols), cols);
        view r = block(member_of(w->out, leaf / leaves), leaf % leaves * cols, 0, cols, cols);
        if (rows < cols)
            k->fill(both, real_scalar(0));
        k->copy(block(both, 0, 0, rows, w->a.cols), block(member_of(w->a, leaf / leaves), first, 0, rows, w->a.cols));
        if (w->b.cols > 0)
            k->copy(block(both, 0, w->a.cols, rows, w->b.cols),
                    block(member_of(w->b, leaf / leaves), first, 0, rows, w->b.cols));
        k->factor_qr(both, block(own, 0, cols, cols, 1), (view){0}, p.workspace);
        k->copy_lower(transposed(r), transposed(row_range(both, 0, cols)), UPPER_ZEROS);
    }
}

static void reduce_leaves(queue *q, view stack, view a, view b)
{
    qr_work w = {a, b, stack, .leaf_rows = leaf_rows(q, a, b)};
    view leaves = shaped(a.type, w.leaf_rows, stack.cols, stack.rows / stack.cols * a.count, false);
    size_t bytes = workspace_bytes(own_shape(a.type, leaves.rows, leaves.cols));
    run_pieces(q, leaves, (piece_work){reduce_some_leaves, CUT_NOWHERE, nanoseconds_an_entry(leaves), bytes}, &w);
}

static qr_tuning tune(queue *q, view a)
{
    (void)q;
    return (qr_tuning){.outer_block = smaller(a.rows, a.cols) > 1024 ? 4 * QR_PANEL : QR_PANEL};
}

static int64_t panel_width(queue *q, view a)
{
    (void)q, (void)a;
    return QR_PANEL;
}

/* In a small batch, factoring and substitution have lanes of their own. */
static bool decline_least_squares(queue *q, const least_squares *problem, view states, verdict_sink sink)
{
    (void)q, (void)problem, (void)states, (void)sink;
    return false;
}

const qr_primitives cpu_qr = {
    .tune = tune,
    .panel_width = panel_width,
    .factor_panel = factor_panel,
    .leaf_rows = leaf_rows,
    .reduce_leaves = reduce_leaves,
    .fast_qr = factor_one_by_one,
    .fast_apply = apply_q_in_lanes,
    .fast_least_squares = decline_least_squares,
};
