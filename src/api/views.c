/* The public view helpers. Their arguments are unchecked, so sizes may wrap here; the operation refuses them later. */
#include "base/view.h"

static int64_t times(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static bool covers(int64_t size, int64_t first, int64_t count)
{
    return first >= 0 && count >= 0 && first <= size && count <= size - first;
}

static view advanced(view a, int64_t steps, int64_t stride)
{
    if (a.data && !is_empty(a))
        a.data = (char *)a.data + times(times(steps, stride), entry_bytes(a.type));
    return a;
}

static view flagged(view a, uint64_t flag)
{
    a.flags |= flag;
    return a;
}

size_t crout_type_size(crout_type type)
{
    return type >= CROUT_F32 && type <= CROUT_I64 ? (size_t)entry_bytes(type) : 0;
}

const char *crout_type_name(crout_type type)
{
    static const char *const names[] = {"f32", "f64", "c64", "c128", "i32", "i64"};
    return crout_type_size(type) ? names[type - CROUT_F32] : "unknown";
}

crout_scalar crout_real(double value)
{
    return real_scalar(value);
}

crout_view crout_view_by_rows(const void *data, crout_type type, uint64_t flags, int64_t rows, int64_t cols)
{
    return (view){(void *)data, (int32_t)type, CROUT_CPU, flags, rows, cols, 1, cols, 1, times(rows, cols), {0}};
}

crout_view crout_view_by_cols(const void *data, crout_type type, uint64_t flags, int64_t rows, int64_t cols)
{
    return (view){(void *)data, (int32_t)type, CROUT_CPU, flags, rows, cols, 1, 1, rows, times(rows, cols), {0}};
}

crout_view crout_block(crout_view a, int64_t row, int64_t col, int64_t rows, int64_t cols)
{
    if (!covers(a.rows, row, rows) || !covers(a.cols, col, cols))
        return flagged(a, CROUT_VIEW_OUT_OF_RANGE);
    a.rows = rows;
    a.cols = cols;
    return advanced(advanced(a, row, a.row_stride), col, a.col_stride);
}

crout_view crout_transposed(crout_view a)
{
    return transposed(a);
}

crout_view crout_conjugated(crout_view a)
{
    return conjugated(a);
}

crout_view crout_adjoint(crout_view a)
{
    return conjugated(transposed(a));
}

crout_view crout_read_only(crout_view a)
{
    return flagged(a, CROUT_VIEW_READ_ONLY);
}

crout_view crout_batch(crout_view first, int64_t count)
{
    first.count = count;
    return first;
}

crout_view crout_members(crout_view batch, int64_t first, int64_t count)
{
    if (!covers(batch.count, first, count))
        return flagged(batch, CROUT_VIEW_OUT_OF_RANGE);
    batch.count = count;
    return advanced(batch, first, batch.batch_stride);
}

crout_view crout_with_strides(crout_view a, int64_t row_stride, int64_t col_stride, int64_t batch_stride)
{
    a.row_stride = row_stride;
    a.col_stride = col_stride;
    a.batch_stride = batch_stride;
    return a;
}

crout_view crout_on_device(crout_view a, int device)
{
    a.device = device;
    return a;
}
