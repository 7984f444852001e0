/* The primitives behind verdicts, determinants, norms, condition estimates and refinement.
 * backend.h's conventions hold. */
#ifndef CROUT_BACKEND_CHECKS_H
#define CROUT_BACKEND_CHECKS_H

#include "backend/queue.h"
#include "base/determinant.h"
#include "base/verdict.h"

/* What `inspect` looks at, and what a NaN or Inf there means. */
typedef enum inspection {
    INSPECT_FACTORS, /* every entry, and the diagonal for zeros */
    /* As above, for factors just made. Where no update is skipped for a zero, NaN and Inf have reached the diagonal. */
    INSPECT_NEW_FACTORS,
    INSPECT_NEW_CHOLESKY, /* the diagonal of a Cholesky factor just made, which any fault has reached */
    INSPECT_LOWER,        /* the lower triangle, and the diagonal for zeros */
    INSPECT_UNIT_LOWER,   /* what is below the diagonal */
    INSPECT_RESULT        /* every entry; a bad one is FOUND_BAD_RESULT */
} inspection;

/* Entry (i, j) counts as multiplied by 2^(rows(i) + cols(j)). Each is a column of CROUT_I32, or nothing(). */
typedef struct scale_exponents {
    view rows, cols;
} scale_exponents;

/* For scales in host memory. */
static inline bool are_all_zero(view scales)
{
    int32_t any = 0;
    for (int64_t member = 0; scales.data && member < distinct_members(scales).count; member++) {
        const int32_t *each = (const int32_t *)entry_address(scales, 0, 0, member);
        for (int64_t i = 0; i < scales.rows; i++)
            any |= each[i];
    }
    return any == 0;
}

static inline scale_exponents exchanged(scale_exponents s)
{
    scale_exponents other = {s.cols, s.rows};
    return other;
}

/* What a row is reduced to. NaN comes through all but the first. */
typedef enum row_reduction {
    REDUCE_EXPONENT,      /* the exponent_of its largest real or imaginary part */
    REDUCE_LARGEST_LOWER, /* its largest modulus up to the diagonal */
    REDUCE_SUM            /* the sum of its moduli */
} row_reduction;

/* A member's entries, taken column by column, are cut into runs of this length, which is whole 16-byte pieces. */
static inline int64_t run_length(view a, int64_t runs)
{
    return round_up(divide_up(a.rows * a.cols, runs), 4);
}

enum { MAX_RESIDUAL_COLUMNS = 8 };

/* R = B - A X and W = |B| + |A| |X|, with |re| + |im| for an entry's size. All but A are in double precision and
 * packed by columns. */
typedef struct residual_views {
    view b, x, r, w;
    view wanted; /* a row of CROUT_I32, or no data; a column whose entry is 0 may be left out */
} residual_views;

/* checking/device/task.h defines it. */
struct task;

typedef struct check_primitives {
    /* Lowers each member's finding, a 1 x 1 view, to what `a` shows. */
    void (*inspect)(queue *q, view a, inspection kind, view findings);
    /* Delivers each member's report and, where the finding spoils it, sets `result` to NaN. That may be empty. */
    void (*conclude)(queue *q, view findings, view result, verdict_sink sink);
    /* Delivers the product of `diagonal`, negated for each pivot that swaps, and times 2^exponent. It is NaN where
     * spoils_determinant says so. `diagonal` and `pivots` may have no rows; `exponents`, 1 x 1 of CROUT_I32, may be
     * empty. */
    void (*determinant)(queue *q, view diagonal, view pivots, view exponents, view findings, determinant_sink sink);
    /* The Frobenius norm or the largest modulus of each run. `out` is a column of either real type, with an entry for
     * each run. */
    void (*measure_runs)(queue *q, view out, crout_norm_kind kind, view a);

    /* The rest may do nothing while the flag at q->skip is set. */

    /* `out` is a column of CROUT_F64, with an entry for each row. */
    void (*reduce_rows)(queue *q, view out, row_reduction kind, view a, scale_exponents s);
    /* Changes precision as it scales, rounding once. With `sizes`, an f64 `out` gets |re| + |im|. `out` may be `in`. */
    void (*rescale)(queue *q, view out, view in, scale_exponents s, bool sizes);
    /* For up to MAX_RESIDUAL_COLUMNS columns. */
    void (*residual)(queue *q, view a, scale_exponents s, residual_views v);
    /* Calls perform_task for each column of each member of t->extent. */
    void (*run)(queue *q, const struct task *t);
} check_primitives;

#endif
