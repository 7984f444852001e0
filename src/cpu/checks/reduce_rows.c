/* A reduction of each row. Threads share out whole rows, so no sum depends on their number. */
#include "cpu/checks/checks.h"
#include "cpu/watch.h"

/* An entry takes about as long here as 16 operations of a product. */
enum { STRIP_OPERATIONS = 16 * STRIP };
/* Strips of no more entries than this cost more to set up than to read. */
enum { MAX_SHORT_STRIP = 12 };
enum { FOLDED_RUN = STRIP / 2 };

typedef struct reducing {
    view out, a;
    row_reduction kind;
    scale_exponents scales;
} reducing;

static bool takes_largest(row_reduction kind)
{
    return kind != REDUCE_SUM;
}

/* A scaled entry may be out of range, so scales are added to its exponent instead. */
static void measure_exponents(const strip_source *source, int64_t row, int64_t col, int64_t length, double *values)
{
    column entries = column_of(&source->a, col, 0);
    int scale = scale_at(source->col_scales, col);
    for (int64_t i = 0; i < length; i++) {
        double size = larger_part(get(entries, row + i));
        values[i] = size == 0 ? NO_EXPONENT : exponent_of(size) + scale + scale_at(source->row_scales, row + i);
    }
}

/* With `of_sizes`, the values lose their signs first. */
static inline void accumulate(row_reduction kind, double *totals, const double *values, int64_t length, bool of_sizes)
{
    if (kind == REDUCE_EXPONENT) {
#pragma omp simd
        for (int64_t i = 0; i < length; i++) {
            double value = of_sizes ? fabs(values[i]) : values[i];
            totals[i] = value > totals[i] ? value : totals[i];
        }
    } else if (takes_largest(kind)) {
#pragma omp simd
        for (int64_t i = 0; i < length; i++)
            totals[i] = worse(totals[i], fabs(values[i]));
    } else {
#pragma omp simd
        for (int64_t i = 0; i < length; i++)
            totals[i] += fabs(values[i]);
    }
}

/* Without scales, REDUCE_EXPONENT takes sizes, since the exponent of the largest will do. */
static void accumulate_strip(const strip_source *source, row_reduction kind, int64_t row, int64_t col, int64_t length,
                             double *totals)
{
    double values[STRIP], buffer[2 * STRIP];
    if (kind == REDUCE_EXPONENT && has_scales(source)) {
        measure_exponents(source, row, col, length, values);
        accumulate(kind, totals, values, length, false);
        return;
    }
    const double *x = read_strip(source, row, col, length, buffer);
    bool complex = is_complex(source->a.type);
    if (complex && kind == REDUCE_EXPONENT) {
#pragma omp simd
        for (int64_t i = 0; i < length; i++)
            values[i] = fabs(x[2 * i]) > fabs(x[2 * i + 1]) ? x[2 * i] : x[2 * i + 1];
    } else if (complex) {
        for (int64_t i = 0; i < length; i++)
            values[i] = modulus((scalar){x[2 * i], x[2 * i + 1]});
    }
    accumulate(kind, totals, complex ? values : x, length, true);
}

/* Reduces a row that is a column of the source, into short runs of totals that are then folded in halves. */
static void measure_along(const strip_source *source, row_reduction kind, int64_t line, double *total)
{
    double totals[FOLDED_RUN];
    int64_t end = kind == REDUCE_LARGEST_LOWER ? line + 1 : source->a.rows, length = smaller(FOLDED_RUN, end);
    for (int64_t i = 0; i < length; i++)
        totals[i] = kind == REDUCE_EXPONENT ? *total : 0;
    for (int64_t first = 0; first < end && (first == 0 || first % STRIP || !should_stop_after(STRIP_OPERATIONS));
         first += FOLDED_RUN)
        accumulate_strip(source, kind, first, line, smaller(FOLDED_RUN, end - first), totals);
    for (; length > 1; length -= length / 2)
        accumulate(kind, totals, totals + length - length / 2, length / 2, false);
    accumulate(kind, total, totals, length, false);
}

static void measure_across(const strip_source *source, row_reduction kind, int64_t first, int64_t length,
                           double *totals)
{
    for (int64_t j = 0; j < source->a.cols; j++) {
        int64_t above = kind == REDUCE_LARGEST_LOWER ? larger(j - first, 0) : 0;
        if (above >= length || (j % STRIP == STRIP - 1 && should_stop_after(STRIP_OPERATIONS * length)))
            break;
        prefetch_later_strip(source, first, j, length);
        accumulate_strip(source, kind, first + above, j, length - above, totals + above);
    }
}

/* The piece's columns are rows of the matrix. */
static void reduce_piece(const void *data, piece p)
{
    const reducing *job = data;
    int64_t end = p.col + p.cols;
    for (int64_t member = p.member; member < p.member + p.count; member++) {
        strip_source source = strip_source_of(job->a, job->scales, member);
        bool of_sizes = job->kind == REDUCE_EXPONENT && !has_scales(&source);
        double *totals = entry_address(job->out, 0, 0, member);
        for (int64_t i = p.col; i < end; i++)
            totals[i] = takes_largest(job->kind) && !of_sizes ? NO_EXPONENT : 0;
        for (int64_t i = p.col; i < end; i += source.turned ? 1 : STRIP) {
            if (source.turned)
                measure_along(&source, job->kind, i, totals + i);
            else
                measure_across(&source, job->kind, i, smaller(STRIP, end - i), totals + i);
        }
        for (int64_t i = p.col; of_sizes && i < end; i++)
            totals[i] = exponent_of(totals[i]);
    }
}

/* The same entry by entry, for a matrix that is short in the direction of its memory. */
static void reduce_piece_directly(const void *data, piece p)
{
    const reducing *job = data;
    row_reduction kind = job->kind;
    view turned = transposed(job->a);
    for (int64_t member = p.member; member < p.member + p.count; member++) {
        column rows = column_of(&job->scales.rows, 0, member), cols = column_of(&job->scales.cols, 0, member);
        double *totals = entry_address(job->out, 0, 0, member);
        for (int64_t i = p.col; i < p.col + p.cols; i++) {
            column row = column_of(&turned, i, member);
            int64_t end = kind == REDUCE_LARGEST_LOWER ? i + 1 : turned.rows;
            double total = kind == REDUCE_EXPONENT ? NO_EXPONENT : 0;
            for (int64_t j = 0; j < end; j++) {
                scalar x = get(row, j);
                int scale = scale_at(rows, i) + scale_at(cols, j);
                if (kind != REDUCE_EXPONENT) {
                    double size = modulus(scale ? scalar_ldexp(x, scale) : x);
                    total = kind == REDUCE_SUM ? total + size : worse(total, size);
                } else if (larger_part(x) != 0) {
                    total = worse(total, exponent_of(larger_part(x)) + scale);
                }
            }
            totals[i] = total;
        }
    }
}

void cpu_reduce_rows(queue *q, view out, row_reduction kind, view a, scale_exponents s)
{
    reducing job = {out, a, kind, s};
    bool is_short = (runs_along_rows(a) ? a.cols : a.rows) <= MAX_SHORT_STRIP;
    piece_work work = {is_short ? reduce_piece_directly : reduce_piece, CUT_COLUMNS, is_short ? 2 : 1, 0};
    run_pieces(q, transposed(a), work, &job);
}
