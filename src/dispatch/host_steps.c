#include "dispatch/host_steps.h"

#include "cpu/kernels.h"
#include "cpu/threads.h"

#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    LINE_BYTES = 64,
    PAGE_BYTES = 4096,
    PAGES_AT_ONCE = 8,
    TASK_BYTES = PAGES_AT_ONCE * PAGE_BYTES,
    PREFETCH_BYTES = 8 * LINE_BYTES,
    BYTES_PER_THREAD = 128 << 10,
    MAX_CACHED_BYTES = 256 << 10, /* a copy this small is soon read again, so it is better left in the cache */
    MIN_STREAMED_LINE_BYTES = 1024
};

/* A run of bytes to copy. Those that stream_runs takes cover whole cache lines of the destination. */
typedef struct run {
    char *to;
    const char *from;
    int64_t bytes;
} run;

static void stream_line(char *to, const char *from)
{
#ifdef __SSE2__
    for (int i = 0; i < LINE_BYTES / 16; i++)
        _mm_stream_si128((__m128i *)to + i, _mm_loadu_si128((const __m128i *)from + i));
#else
    memcpy(to, from, LINE_BYTES);
#endif
}

static void finish_streaming(void)
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}

static void stream_runs(const run *runs, int count)
{
    for (int64_t at = 0; at < PAGE_BYTES; at += LINE_BYTES)
        for (int i = 0; i < count; i++)
            if (at < runs[i].bytes) {
                __builtin_prefetch(runs[i].from + at + PREFETCH_BYTES);
                stream_line(runs[i].to + at, runs[i].from + at);
            }
}

/* Copies the partial cache lines at both ends of a run, and returns what lies between them. */
static run trim_to_lines(run r)
{
    int64_t head = smaller((int64_t)(-(uintptr_t)r.to % LINE_BYTES), r.bytes), tail = (r.bytes - head) % LINE_BYTES;
    memcpy(r.to, r.from, (size_t)head);
    memcpy(r.to + r.bytes - tail, r.from + r.bytes - tail, (size_t)tail);
    return (run){r.to + head, r.from + head, r.bytes - head - tail};
}

static void copy_task(const void *data, int64_t task, int thread)
{
    (void)thread;
    const pitched_copy *l = data;
    int64_t length = (int64_t)l->length, total = length * (int64_t)l->count,
            end = smaller((task + 1) * TASK_BYTES, total);
    bool streams = total > MAX_CACHED_BYTES && length >= MIN_STREAMED_LINE_BYTES;
    run runs[PAGES_AT_ONCE];
    int count = 0;
    for (int64_t at = task * TASK_BYTES; at < end;) {
        size_t line = (size_t)(at / length), offset = (size_t)(at % length);
        run r = {(char *)l->to + line * l->to_pitch + offset, (const char *)l->from + line * l->from_pitch + offset,
                 smaller(length - (int64_t)offset, end - at)};
        if (streams) {
            r.bytes = smaller(r.bytes, PAGE_BYTES + (int64_t)(-(uintptr_t)r.to % LINE_BYTES));
            runs[count++] = trim_to_lines(r);
        } else {
            memcpy(r.to, r.from, (size_t)r.bytes);
        }
        at += r.bytes;
        if (count == PAGES_AT_ONCE || (count > 0 && at == end)) {
            stream_runs(runs, count);
            count = 0;
        }
    }
    finish_streaming();
}

/* PCIe is faster than memcpy on all the cores. So this copy uses non-temporal stores, which spare reading each cache
 * line before it is overwritten. It also reads several pages at once, since a core's prefetcher stops at the end of
 * each. */
static void pinned_copy(queue *cpu, view to, view from)
{
    to.flags = from.flags = 0;
    if (runs_along_rows(to)) {
        to = transposed(to);
        from = transposed(from);
    }
    if (!is_lines(to) || !is_lines(from)) {
        cpu->backend->elementwise->copy(cpu, to, from);
        return;
    }
    pitched_copy lines = lines_between(to, from);
    int64_t bytes = packed_bytes(to);
    run_tasks((int)smaller(available_threads(), bytes / BYTES_PER_THREAD), divide_up(bytes, TASK_BYTES), copy_task,
              &lines);
}

typedef struct swapping {
    view columns, pivots;
    int64_t offset;
} swapping;

/* Swaps leap about, so a contiguous column is first fetched into the cache, in order. */
static void swap_piece(const void *data, piece p)
{
    const swapping *job = data;
    int64_t width = job->columns.row_stride == 1 ? 1 : p.cols;
    for (int64_t first = p.col; first < p.col + p.cols; first += width) {
        view columns = col_range(job->columns, first, first + width);
        for (int64_t at = 0; columns.row_stride == 1 && at < packed_bytes(columns); at += LINE_BYTES)
            __builtin_prefetch((const char *)columns.data + at, 0, 2);
        kernels_for(columns.type)->swap_rows(columns, job->pivots, job->offset);
    }
}

static void swap_rows(queue *cpu, view a, view pivots, int64_t offset)
{
    swapping job = {a, pivots, offset};
    run_pieces(cpu, a, (piece_work){swap_piece, CUT_COLUMNS, 2, 0}, &job);
}

static int32_t first_zero(view a)
{
    return kernels_for(a.type)->first_zero(a);
}

const host_steps cpu_host_steps = {.pinned_copy = pinned_copy, .swap_rows = swap_rows, .first_zero = first_zero};
