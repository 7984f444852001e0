/* The slots of cpu_checks, and the strips through which they read a matrix of any type. */
#ifndef CROUT_CPU_CHECKS_CHECKS_H
#define CROUT_CPU_CHECKS_CHECKS_H

#include "backend/checks.h"
#include "checking/device/column.h"
#include "cpu/threads.h"

void cpu_inspect(queue *q, view a, inspection kind, view findings);
void cpu_conclude(queue *q, view findings, view result, verdict_sink sink);
void cpu_determinant(queue *q, view diagonal, view pivots, view exponents, view findings, determinant_sink sink);
void cpu_measure_runs(queue *q, view out, crout_norm_kind kind, view a);
void cpu_reduce_rows(queue *q, view out, row_reduction kind, view a, scale_exponents s);
void cpu_rescale(queue *q, view out, view in, scale_exponents s, bool sizes);
void cpu_residual(queue *q, view a, scale_exponents s, residual_views v);

enum { STRIP = 512 };

/* One member, turned so that memory runs down its columns. Scales that are all zero have no data. */
typedef struct strip_source {
    view a;
    column row_scales, col_scales;
    bool turned;
} strip_source;

strip_source strip_source_of(view a, scale_exponents s, int64_t member);

static inline bool has_scales(const strip_source *source)
{
    return source->row_scales.data || source->col_scales.data;
}

/* Returns up to STRIP scaled entries of a column as doubles, with the parts of a complex one side by side. They are
 * converted into `buffer`, unless they can be read where they lie. */
const double *read_strip(const strip_source *source, int64_t row, int64_t col, int64_t length,
                         double buffer[2 * STRIP]);

/* Asks for the same strip of a later column, since the processor doesn't foresee a walk across columns. */
void prefetch_later_strip(const strip_source *source, int64_t row, int64_t col, int64_t length);

#endif
