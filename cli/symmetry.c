/* The commands for positive definite matrices read one triangle. Unless they are told which, the other must agree. */
#include "session.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* A sum of products rounds differently in the two triangles, by a few roundoffs of the diagonal beside it. */
enum { ASYMMETRY_ROUNDOFFS = 64, BAND = 64 };

typedef struct mismatch {
    int64_t row, col; /* the row is -1 if there is none */
    bool finite;
} mismatch;

static double size_of(crout_scalar x)
{
    return fabs(x.re) + fabs(x.im);
}

/* Goes by bands of columns, so that both triangles are read in runs. */
static mismatch find_mismatch(crout_view a, int64_t member, double tolerance)
{
    for (int64_t left = 0; left < a.cols; left += BAND) {
        double roots[BAND];
        for (int64_t row = left; row < a.rows; row++) {
            double own_root = sqrt(size_of(entry_of(a, row, row, member)));
            if (row < left + BAND)
                roots[row - left] = own_root;
            for (int64_t col = left; col <= row && col < left + BAND; col++) {
                crout_scalar below = entry_of(a, row, col, member), above = entry_of(a, col, row, member);
                double apart = size_of((crout_scalar){below.re - above.re, below.im + above.im});
                if (isfinite(size_of(below)) &&
                    !(apart <= tolerance * fmax(size_of(below), own_root * roots[col - left])))
                    return (mismatch){row, col, isfinite(size_of(above))};
            }
        }
    }
    return (mismatch){-1, -1, true};
}

bool require_symmetric(session *s)
{
    crout_view a = s->operands[0].view;
    double tolerance =
        (ASYMMETRY_ROUNDOFFS + sqrt((double)a.rows)) * (is_single(a.type) ? FLT_EPSILON : DBL_EPSILON) / 2;
    for (int64_t member = 0; member < a.count && !s->request.triangle; member++) {
        mismatch found = find_mismatch(a, member, tolerance);
        char where[48] = "";
        if (found.row < 0)
            continue;
        /* NaN or Inf above the diagonal must get the verdict that it would get below. */
        if (!found.finite) {
            set_entry(a, found.row, found.col, member, crout_real(NAN));
            continue;
        }
        if (is_batch(s))
            (void)snprintf(where, sizeof where, " in member %" PRId64, member);
        return stop(s, CROUT_BAD_ARGUMENT,
                    "%.200s is not symmetric%s%s: entry (%" PRId64 ", %" PRId64 "), counted from 0, %s "
                    "(%" PRId64 ", %" PRId64 "); pass --lower or --upper to use one triangle",
                    s->operands[0].name ? s->operands[0].name : "A", is_complex(a.type) ? " (Hermitian)" : "", where,
                    found.row, found.col, is_complex(a.type) ? "is not the conjugate of" : "differs from", found.col,
                    found.row);
    }
    return true;
}

unsigned given_triangle(const session *s)
{
    return s->request.triangle ? s->request.triangle : CROUT_LOWER;
}

void fill_other_triangle(const session *s)
{
    crout_view a = s->request.triangle == CROUT_UPPER ? crout_transposed(s->operands[0].view) : s->operands[0].view;
    for (int64_t member = 0; member < a.count && s->request.triangle; member++)
        for (int64_t row = 0; row < a.rows; row++)
            for (int64_t col = 0; col <= row; col++) {
                crout_scalar given = entry_of(a, row, col, member);
                set_entry(a, col, row, member, (crout_scalar){given.re, col < row ? -given.im : 0});
            }
}
