/* The rules of scaling. A checked operation works on S = R A C, where R and C are diagonal and hold powers of two.
 * A scale is the exponent of such a power, a line is a row or a column, and an entry's size is its larger part's. */
#ifndef CROUT_CHECKING_DEVICE_SCALING_RULES_H
#define CROUT_CHECKING_DEVICE_SCALING_RULES_H

#include "base/verdict.h"
#include "checking/device/thresholds.h"
#include "common/equilibration.h"

#include <string.h>

enum { NO_EXPONENT = -8192 };

/* floor(log2(size)), also of a subnormal; NO_EXPONENT for 0, and 1024 for Inf and NaN. */
HOST_AND_DEVICE int exponent_of(double size)
{
    bool tiny = size < 0x1p-1022;
    double normal = tiny ? size * 0x1p64 : size;
    uint64_t bits = 0;
    memcpy(&bits, &normal, sizeof bits);
    return size == 0 ? NO_EXPONENT : (int)(bits >> 52 & 2047) - (tiny ? 1023 + 64 : 1023);
}

/* ldexp, but quick for the usual exponents. */
HOST_AND_DEVICE double fast_ldexp(double x, int scale)
{
    if (scale < -1022 || scale > 1023)
        return ldexp(x, scale);
    uint64_t bits = (uint64_t)(scale + 1023) << 52;
    double power = 0;
    memcpy(&power, &bits, sizeof power);
    return x * power;
}

HOST_AND_DEVICE int safe_exponent(int type)
{
    return is_single(type) ? SAFE_SINGLE_EXPONENT : SAFE_DOUBLE_EXPONENT;
}

/* Takes the least and the greatest exponent of the lines' largest entries. Lines of zeros don't count. */
HOST_AND_DEVICE bool lines_need_scaling(int type, int least, int greatest)
{
    return greatest - least > MAX_UNSCALED_SPREAD || greatest > safe_exponent(type) || least < -safe_exponent(type);
}

/* The scale that brings a line's largest entry into [1, 2). An entry gets its row's and its column's in one step, so
 * that it can't leave the range in between. */
HOST_AND_DEVICE int line_scale(int exponent)
{
    return exponent == NO_EXPONENT ? 0 : -exponent;
}

/* The scale that brings an entry of the diagonal into [1, 4), once both its row and its column have it. */
HOST_AND_DEVICE int symmetric_scale(int exponent)
{
    return line_scale(exponent - (exponent & 1)) / 2;
}

/* The scale that lifts a column of R B clear of underflow, from the exponent of its largest entry. A column is never
 * lowered, which could lose its small entries. */
HOST_AND_DEVICE int rhs_scale(int type, int exponent)
{
    return exponent < -safe_exponent(type) ? line_scale(exponent) : 0;
}

/* Whether the matrix is surely not singular. */
HOST_AND_DEVICE bool is_clear(int type, double rcond)
{
    return rcond >= CLEAR_RCOND_ROUNDOFFS * unit_roundoff(type);
}

/* Rows are scaled first, then the columns of the result. But a huge column that has zeros makes its other rows look
 * alike, so a matrix that is in doubt gets a second try, in which its columns are scaled before those two steps. */
typedef enum scaling_order { ROWS_FIRST, COLUMNS_FIRST, ROWS_FIRST_AFTER_ALL } scaling_order;

/* Starts as all zeros. */
typedef struct scaling_search {
    double first_rcond;
    int32_t order;
} scaling_search;

/* Takes the outcome of one try, and returns whether the matrix is to be scaled and factored again, in s->order. */
HOST_AND_DEVICE bool changes_scaling_order(scaling_search *s, int type, bool rows_scaled, int32_t finding, double rcond)
{
    bool changes = !is_clear(type, rcond);
    if (s->order == ROWS_FIRST) {
        changes = changes && rows_scaled && finding != FOUND_NOT_FINITE;
        s->first_rcond = rcond;
    } else {
        bool gained = s->first_rcond > 0 && rcond > MIN_RCOND_GAIN * s->first_rcond;
        changes = changes && s->order == COLUMNS_FIRST && !gained;
    }
    s->order += changes;
    return changes;
}

#endif
