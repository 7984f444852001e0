#include "streaming/chunked_copy.h"

enum { MIN_DIRECT_LINE_BYTES = 512 }; /* the GPU's copy engines are slow on shorter lines */

piece step_within(view a, int64_t entries)
{
    if (runs_along_rows(a)) {
        piece across = step_within(transposed(a), entries);
        return (piece){.rows = across.cols, .cols = across.rows, .count = across.count};
    }
    piece step = {.rows = larger(1, smaller(a.rows, entries))};
    step.cols = larger(1, smaller(a.cols, entries / step.rows));
    step.count = larger(1, smaller(a.count, entries / step.rows / step.cols));
    return step;
}

static int64_t line_count(view a)
{
    return a.cols * a.count;
}

/* The bytes from one column to the next, with the columns of all the members taken as one series. */
static int64_t pitch_of(view a)
{
    return entry_bytes(a.type) * (a.cols > 1 ? a.col_stride : a.count > 1 ? a.batch_stride : a.rows);
}

bool is_lines(view a)
{
    return (a.rows == 1 || a.row_stride == 1) && pitch_of(a) >= a.rows * entry_bytes(a.type) &&
           (a.cols == 1 || a.count == 1 || a.batch_stride == a.cols * a.col_stride);
}

pitched_copy lines_between(view to, view from)
{
    int64_t length = to.rows * entry_bytes(to.type);
    if (pitch_of(to) == length && pitch_of(from) == length)
        return (pitched_copy){to.data, from.data, (size_t)packed_bytes(to), 1, 0, 0};
    return (pitched_copy){
        to.data, from.data, (size_t)length, (size_t)line_count(to), (size_t)pitch_of(to), (size_t)pitch_of(from)};
}

static bool goes_directly(const transfer_primitives *table, view host, view device)
{
    int64_t length = host.rows * entry_bytes(host.type);
    const char *last = entry_address(host, host.rows - 1, host.cols - 1, host.count - 1);
    bool contiguous = pitch_of(host) == length && pitch_of(device) == length;
    return is_lines(host) && (contiguous || length >= MIN_DIRECT_LINE_BYTES) && table->is_pinned(host.data) &&
           table->is_pinned(last + entry_bytes(host.type) - 1);
}

static void change_both(chunked_copy *s, view (*change)(view))
{
    s->host = change(s->host);
    s->device = change(s->device);
}

chunked_copy plan_chunked_copy(const transfer_primitives *table, view host, view device, int64_t chunk_bytes)
{
    chunked_copy s = {.host = host, .device = device};
    if (device.row_stride < 0)
        change_both(&s, rows_reversed);
    if (device.col_stride < 0)
        change_both(&s, cols_reversed);
    if (s.device.row_stride != 1 || (s.device.rows == 1 && s.device.col_stride == 1))
        change_both(&s, transposed);
    s.direct = goes_directly(table, s.host, s.device);

    int64_t entries = packed_bytes(host) / entry_bytes(host.type),
            most = larger(1, chunk_bytes / entry_bytes(host.type));
    s.step = step_within(s.device, s.direct ? entries : most);
    s.chunks = piece_count(whole_of(s.device), s.step);
    return s;
}
