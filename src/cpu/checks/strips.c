/* Reading a matrix through its scales, and copying it that way. */
#include "cpu/checks/checks.h"
#include "cpu/primitives.h"

static column scales_unless_zero(view scales, int64_t member)
{
    return are_all_zero(members(scales, member, 1)) ? (column){0} : column_of(&scales, 0, member);
}

strip_source strip_source_of(view a, scale_exponents s, int64_t member)
{
    bool turned = runs_along_rows(a);
    s = turned ? exchanged(s) : s;
    return (strip_source){members(turned ? transposed(a) : a, member, 1), scales_unless_zero(s.rows, member),
                          scales_unless_zero(s.cols, member), turned};
}

const double *read_strip(const strip_source *source, int64_t row, int64_t col, int64_t length, double buffer[2 * STRIP])
{
    const view *a = &source->a;
    int64_t parts = is_complex(a->type) ? 2 : 1;
    if (a->row_stride == 1 && !is_conjugated(*a) && !has_scales(source)) {
        const void *first = entry_address(*a, row, col, 0);
        if (!is_single(a->type))
            return first;
#pragma omp simd
        for (int64_t i = 0; i < length * parts; i++)
            buffer[i] = ((const float *)first)[i];
        return buffer;
    }
    column entries = column_of(a, col, 0);
    int scale = scale_at(source->col_scales, col);
    for (int64_t i = 0; i < length; i++) {
        scalar x = scalar_ldexp(get(entries, row + i), scale + scale_at(source->row_scales, row + i));
        buffer[i * parts + parts - 1] = x.im;
        buffer[i * parts] = x.re;
    }
    return buffer;
}

void prefetch_later_strip(const strip_source *source, int64_t row, int64_t col, int64_t length)
{
    enum { AHEAD = 2, LINE_BYTES = 64, CACHED_ENTRIES = 1 << 20 };
    const view *a = &source->a;
    if (a->row_stride != 1 || col + AHEAD >= a->cols || a->rows * a->cols <= CACHED_ENTRIES)
        return;
    const char *first = entry_address(*a, row, col + AHEAD, 0);
    for (int64_t done = 0, bytes = length * entry_bytes(a->type); done < bytes; done += LINE_BYTES)
        __builtin_prefetch(first + done, 0, 2);
}

typedef struct rescaling {
    view out, in;
    scale_exponents scales;
    bool sizes;
} rescaling;

/* Bands of rows keep a transposing copy within the cache. */
static void rescale_piece(const void *data, piece p)
{
    const rescaling *job = data;
    int64_t band = runs_along_rows(job->in) ? 32 : p.rows;
    for (int64_t member = p.member; member < p.member + p.count; member++) {
        column rows = column_of(&job->scales.rows, 0, member), cols = column_of(&job->scales.cols, 0, member);
        for (int64_t top = p.row; top < p.row + p.rows; top += band)
            for (int64_t j = p.col; j < p.col + p.cols; j++) {
                column from = column_of(&job->in, j, member), to = column_of(&job->out, j, member);
                int scale = scale_at(cols, j);
                for (int64_t i = top; i < smaller(top + band, p.row + p.rows); i++) {
                    scalar x = scalar_ldexp(get(from, i), scale + scale_at(rows, i));
                    put(to, i, job->sizes ? real_scalar(size_of_parts(x)) : x);
                }
            }
    }
}

/* The same into real doubles, where both matrices run down their columns. */
static void widen_piece(const void *data, piece p)
{
    const rescaling *job = data;
    double buffer[2 * STRIP];
    for (int64_t member = p.member; member < p.member + p.count; member++) {
        strip_source source = strip_source_of(job->in, job->scales, member);
        for (int64_t j = p.col; j < p.col + p.cols; j++)
            for (int64_t top = p.row; top < p.row + p.rows; top += STRIP) {
                int64_t length = smaller(STRIP, p.row + p.rows - top);
                const double *from = read_strip(&source, top, j, length, buffer);
                double *to = entry_address(job->out, top, j, member);
                bool sizes = job->sizes;
#pragma omp simd
                for (int64_t i = 0; i < length; i++)
                    to[i] = sizes ? fabs(from[i]) : from[i];
            }
    }
}

void cpu_rescale(queue *q, view out, view in, scale_exponents s, bool sizes)
{
    if (!sizes && (out.type == in.type || out.type != CROUT_F64) && are_all_zero(s.rows) && are_all_zero(s.cols)) {
        if (is_conjugated(in) || !same_entries(out, in))
            cpu_copy(q, out, in);
        return;
    }
    rescaling job = {out, in, s, sizes};
    if (runs_along_rows(out))
        job = (rescaling){transposed(out), transposed(in), exchanged(s), sizes};
    bool widens = out.type == CROUT_F64 && !is_complex(in.type) && job.out.row_stride == 1 && !runs_along_rows(job.in);
    run_pieces(q, job.out, (piece_work){widens ? widen_piece : rescale_piece, CUT_COLUMNS_THEN_ROWS, widens ? 1 : 2, 0},
               &job);
}
