#include "streaming/shipment.h"

#include "cpu/cpu.h"

#include <string.h>

enum {
    LEAST_CHUNK_BYTES = 1 << 20,
    MOST_CHUNK_BYTES = 8 << 20,
    FEWEST_CHUNKS = 4,
    SHORTEST_DIRECT_LINE = 512, /* bytes; the copy engines crawl on shorter ones */
    TASK_BYTES = 64 << 10
};

piece step_within(view a, int64_t entries)
{
    if (runs_along_rows(a)) {
        piece turned = step_within(transposed(a), entries);
        return (piece){.rows = turned.cols, .cols = turned.rows, .count = turned.count};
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

/* In bytes, with the members' columns taken as one series. */
static int64_t pitch_of(view a)
{
    return entry_bytes(a.type) * (a.cols > 1 ? a.col_stride : a.count > 1 ? a.batch_stride : a.rows);
}

static bool is_lines(view a)
{
    return (a.rows == 1 || a.row_stride == 1) && pitch_of(a) >= a.rows * entry_bytes(a.type) &&
           (a.cols == 1 || a.count == 1 || a.batch_stride == a.cols * a.col_stride);
}

byte_lines lines_between(view to, view from)
{
    int64_t length = to.rows * entry_bytes(to.type);
    if (pitch_of(to) == length && pitch_of(from) == length)
        return (byte_lines){to.data, from.data, (size_t)packed_bytes(to), 1, 0, 0};
    return (byte_lines){
        to.data, from.data, (size_t)length, (size_t)line_count(to), (size_t)pitch_of(to), (size_t)pitch_of(from)};
}

static bool goes_directly(const link_primitives *wire, view host, view device)
{
    int64_t length = host.rows * entry_bytes(host.type);
    const char *last = entry_address(host, host.rows - 1, host.cols - 1, host.count - 1);
    bool contiguous = pitch_of(host) == length && pitch_of(device) == length;
    return is_lines(host) && (contiguous || length >= SHORTEST_DIRECT_LINE) && wire->is_pinned(host.data) &&
           wire->is_pinned(last + entry_bytes(host.type) - 1);
}

static void turn(shipment *s, view (*change)(view))
{
    s->host = change(s->host);
    s->device = change(s->device);
}

shipment plan_shipment(const queue *gpu, const link_primitives *wire, view host, view device)
{
    shipment s = {.host = host, .device = device};
    if (device.row_stride < 0)
        turn(&s, rows_reversed);
    if (device.col_stride < 0)
        turn(&s, cols_reversed);
    if (s.device.row_stride != 1 || (s.device.rows == 1 && s.device.col_stride == 1))
        turn(&s, transposed);
    s.direct = goes_directly(wire, s.host, s.device);

    int64_t bytes = packed_bytes(host), shrunk = gpu->settings.shrunk_block;
    int64_t chunk = smaller(larger(bytes / FEWEST_CHUNKS, LEAST_CHUNK_BYTES), MOST_CHUNK_BYTES);
    int64_t entries = (s.direct ? bytes : chunk) / entry_bytes(host.type);
    s.step = step_within(s.device, shrunk && !s.direct ? smaller(entries, 4 * shrunk * shrunk) : entries);
    s.chunks = piece_count(whole_of(s.device), s.step);
    return s;
}

static void carry_bytes(const void *data, int64_t task, int thread)
{
    (void)thread;
    const byte_lines *l = data;
    int64_t length = (int64_t)l->length, end = smaller((task + 1) * TASK_BYTES, length * (int64_t)l->count);
    for (int64_t at = task * TASK_BYTES, bytes = 0; at < end; at += bytes) {
        size_t line = (size_t)(at / length), offset = (size_t)(at % length);
        bytes = smaller(length - (int64_t)offset, end - at);
        memcpy((char *)l->to + line * l->to_pitch + offset, (const char *)l->from + line * l->from_pitch + offset,
               (size_t)bytes);
    }
}

void carry(queue *cpu, view to, view from, route way)
{
    to.flags = from.flags = 0;
    if (runs_along_rows(to)) {
        to = transposed(to);
        from = transposed(from);
    }
    if (!is_lines(to) || !is_lines(from)) {
        cpu_backend.copy(cpu, to, from);
        return;
    }
    (void)way;
    byte_lines lines = lines_between(to, from);
    int64_t tasks = divide_up(packed_bytes(to), TASK_BYTES);
    run_tasks((int)smaller(available_threads(), tasks / 2), tasks, carry_bytes, &lines);
}
