#include "algorithms/folding.h"

enum {
    MAX_UNFOLDED_ORDER = 32, /* the kernels for small batches are as fast as memory up to here */
    MAX_FOLDED_COLUMNS = 256,
    /* A folded product can't take the int8 product, whose bits depend on all of its columns. Where that is this many
     * times faster than plain arithmetic, only the thinnest members are folded. */
    MAX_LOST_SPEEDUP = 8,
    MAX_THIN_COLUMNS = 8,
    /* Copying the members together pays if they are this many times taller than wide, and no wider than the second. */
    MIN_COPIED_ASPECT = 8,
    MAX_COPIED_COLUMNS = 32
};

static bool input_folds(view x)
{
    return x.cols == 1 || x.batch_stride == x.cols * x.col_stride;
}

/* The products can keep columns apart only if those are contiguous. */
static bool output_folds(view x)
{
    return input_folds(x) && (x.rows == 1 || distance(x.row_stride) == 1);
}

bool is_worth_folding(const queue *q, view shared, view in, view out)
{
    if (shared.count == 1 || shared.batch_stride != 0 || in.batch_stride == 0 ||
        larger(shared.rows, shared.cols) <= block_size(q, MAX_UNFOLDED_ORDER))
        return false;
    bool loses_int8 =
        !is_single(out.type) && q->speeds.products.in_double > MAX_LOST_SPEEDUP * q->speeds.plain.in_double;
    if (out.cols > (loses_int8 ? MAX_THIN_COLUMNS : MAX_FOLDED_COLUMNS))
        return false;
    return (input_folds(in) && output_folds(out)) ||
           (out.cols <= MAX_COPIED_COLUMNS && MIN_COPIED_ASPECT * out.cols <= smaller(shared.rows, shared.cols));
}

static view scratch_by_columns(queue *q, view like)
{
    view made = shaped(like.type, like.rows, like.cols, like.count, false);
    made.device = q->device;
    made.data = scratch_try(q, (size_t)packed_bytes(made));
    return made;
}

view foldable_input(queue *q, view in)
{
    return input_folds(in) ? in : scratch_by_columns(q, in);
}

view foldable_output(queue *q, view out)
{
    return output_folds(out) ? out : scratch_by_columns(q, out);
}
