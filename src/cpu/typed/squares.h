/* A plain sum of squares in double precision, of contiguous floats or doubles. */
#pragma once

#include "cpu/typed/vector.h"

typedef float narrow_vector __attribute__((vector_size(VECTOR_BYTES / 2)));

INLINE vector load_widened(const void *reals, bool single, int64_t i)
{
    if (!single)
        return load((const double *)reals + i);
    narrow_vector narrow;
    memcpy(&narrow, (const float *)reals + i, sizeof narrow);
    return __builtin_convertvector(narrow, vector);
}

INLINE double sum_squares_of(const void *reals, bool single, int64_t length)
{
    enum { SUMS = 4 };
    vector sums[SUMS] = {0};
    int64_t i = 0;
    for (; i + (int64_t)SUMS * LANES <= length; i += (int64_t)SUMS * LANES) {
        UNROLLED
        for (int64_t k = 0; k < SUMS; k++) {
            vector x = load_widened(reals, single, i + k * LANES);
            sums[k] = multiply_add(sums[k], x, x);
        }
    }
    for (; i + LANES <= length; i += LANES) {
        vector x = load_widened(reals, single, i);
        sums[0] = multiply_add(sums[0], x, x);
    }
    double rest = 0;
    for (; i < length; i++) {
        double x = single ? ((const float *)reals)[i] : ((const double *)reals)[i];
        rest += x * x;
    }
    return rest + sum_of_lanes((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

static double sum_squares(const void *reals, bool single, int64_t length)
{
    return single ? sum_squares_of(reals, true, length) : sum_squares_of(reals, false, length);
}
